package inbox

import (
	"context"
	"fmt"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/alert"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/feed"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/store"
)

// Remind raises one alert for each of a factory's entries that has waited longer than patience.
// The alert resolves when its entry settles.
func Remind(ctx context.Context, db *store.Store, factory string, patience time.Duration) error {
	overdue, err := db.Read.InboxEntry.Query().Where(
		inboxentry.Factory(factory), inboxentry.SettledAtIsNil(), inboxentry.Reminded(false),
		inboxentry.CreatedAtLTE(db.Now().Add(-patience)),
	).Order(ent.Asc(inboxentry.FieldCreatedAt)).All(ctx)
	if err != nil {
		return err
	}
	for _, seen := range overdue {
		err := db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			scope := store.Scope{Factory: factory, Order: seen.OrderID, Piece: seen.PieceID}
			if seen.OrderID == "" {
				scope.Piece = seen.RunID
			}
			if err := tx.Lock(ctx, scope); err != nil {
				return err
			}
			entry, err := store.One(ctx, tx, tx.InboxEntry.Query().Where(inboxentry.ID(seen.ID)))
			if err == nil && entry.SettledAt == nil && !entry.Reminded {
				remind(tx, entry, patience)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func remind(tx *store.Tx, entry *ent.InboxEntry, patience time.Duration) {
	entry.Reminded = true
	reminder := &ent.Alert{
		ID: ids.Alert.New(), Factory: entry.Factory, Kind: domain.AlertPersonOverdue, SubjectID: entry.ID,
		Message: fmt.Sprintf("This has waited for a person for more than %s: %s", patience, entry.Summary),
		OrderID: entry.OrderID, CardID: entry.CardID, DecisionID: entry.DecisionID, CreatedAt: tx.Now,
	}
	tx.Add(reminder)
	tx.Announce(entry.ID, true)
	feed.Publish(tx, domain.TopicAlerts, domain.Opened, entry.Factory, reminder.ID)
}

func resolveReminder(ctx context.Context, tx *store.Tx, entry *ent.InboxEntry) error {
	if !entry.Reminded {
		return nil
	}
	reminder, err := store.One(ctx, tx, tx.Alert.Query().Where(alert.SubjectID(entry.ID), alert.ResolvedAtIsNil()))
	if reminder != nil {
		reminder.ResolvedAt = new(tx.Now)
		feed.Publish(tx, domain.TopicAlerts, domain.Settled, entry.Factory, reminder.ID)
	}
	return err
}
