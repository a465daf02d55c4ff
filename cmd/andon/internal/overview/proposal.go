package overview

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
)

// ProposedItems returns the IDs of an order's proposed items with these keys or, given none, of all.
func ProposedItems(ctx context.Context, api *client.Client, orderID string, keys []string) ([]string, error) {
	var proposed, ids []string
	for item, err := range api.WorkOrderItems(ctx, orderID) {
		if err != nil {
			return nil, err
		}
		if item.Status != client.WorkOrderItemStatusProposed {
			continue
		}
		proposed = append(proposed, item.Key)
		if len(keys) == 0 || slices.Contains(keys, item.Key) {
			ids = append(ids, item.ID)
		}
	}
	if len(proposed) == 0 {
		return nil, fmt.Errorf("%s has no proposed items", orderID)
	}
	for _, key := range keys {
		if !slices.Contains(proposed, key) {
			return nil, fmt.Errorf("no proposed item has the key %q%s", key, document.Suggest(key, proposed))
		}
	}
	return ids, nil
}
