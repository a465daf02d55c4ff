package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
)

func readFactories(ctx context.Context, api *client.Client, name string) ([]client.Factory, error) {
	if name == "" {
		return client.Collect(api.Factories(ctx))
	}
	factory, err := api.Factory(ctx, name)
	return []client.Factory{{
		ID: factory.ID, Name: factory.Name, Version: factory.Version, Paused: factory.Paused, PausedItself: factory.PausedItself, CreatedAt: factory.CreatedAt,
	}}, err
}

// Run is a run with each step that its agent took and each input that a model was given.
type Run struct {
	client.Run
	Attempts       []client.Attempt       `json:"attempts"`
	PreparedInputs []client.PreparedInput `json:"preparedInputs"`
}

// ReadRun returns one run in full. A run credential may not read the steps and inputs, and gets nil for both.
func ReadRun(ctx context.Context, api *client.Client, id string) (run Run, err error) {
	if run.Run, err = api.Run(ctx, id); err != nil {
		return run, err
	}
	switch run.Attempts, err = client.Collect(api.Attempts(ctx, id)); {
	case client.CodeOf(err) == client.CodeForbidden:
		return run, nil
	case err != nil:
		return run, err
	}
	run.PreparedInputs, err = api.PreparedInputs(ctx, id)
	return run, err
}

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
