package inbox

import (
	"context"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Touch tells those who follow the inbox that a subject has changed, though its entry says the same.
func Touch(tx *store.Tx, subjectID string) {
	tx.Defer(func(ctx context.Context) error {
		entry, err := find(ctx, tx, subjectID)
		if entry != nil {
			feed.Publish(tx, domain.TopicInbox, domain.Updated, entry.Factory, entry.ID)
		}
		return err
	})
}
