package inbox

import (
	"context"
	"fmt"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/alert"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Remind raises one alert for each of a factory's entries that has waited longer than patience.
// The alert resolves when its entry settles.
func Remind(ctx context.Context, db *store.Store, factory string, patience time.Duration) error {
	overdue, err := db.Read.InboxEntry.Query().Where(
		inboxentry.Factory(factory), inboxentry.SettledAtIsNil(),
		sql.FieldIn(inboxentry.FieldReminded, false),                        // ent would write NOT, for which SQLite uses no index.
		inboxentry.KindNotIn(domain.InboxHeldQueue, domain.InboxCapReached), // These end by themselves.
		inboxentry.CreatedAtLTE(db.Now().Add(-patience)),
	).Order(ent.Asc(inboxentry.FieldCreatedAt)).All(ctx)
	return store.Sweep(overdue, err, func(seen *ent.InboxEntry) error {
		return db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			if err := tx.Lock(ctx, scopeOf(seen)); err != nil {
				return err
			}
			entry, err := store.One(ctx, tx, tx.InboxEntry.Query().Where(inboxentry.ID(seen.ID)))
			if err == nil && entry.SettledAt == nil && !entry.Reminded {
				remind(tx, entry, patience)
			}
			return err
		})
	})
}

// scopeOf returns the lock of the entry's subject. A run with no order stands where a piece would.
func scopeOf(entry *ent.InboxEntry) store.Scope {
	if entry.OrderID == "" {
		return store.Scope{Factory: entry.Factory, Piece: entry.RunID}
	}
	return store.Scope{Factory: entry.Factory, Order: entry.OrderID, Piece: entry.PieceID}
}

func remind(tx *store.Tx, entry *ent.InboxEntry, patience time.Duration) {
	entry.Reminded = true
	reminder := &ent.Alert{
		ID: domain.AlertID.New(), Factory: entry.Factory, Kind: domain.AlertPersonOverdue, SubjectID: entry.ID,
		Message: fmt.Sprintf("This has waited for a person for more than %s: %s", document.FormatDuration(patience), entry.Summary),
		OrderID: entry.OrderID, CardID: entry.CardID, DecisionID: entry.DecisionID, CreatedAt: tx.Now,
	}
	tx.Add(reminder)
	tx.Notify(entry, true)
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
