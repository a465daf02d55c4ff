// Package inbox keeps the list of everything that waits for a person.
//
// An entry opens and closes in the transaction that changes its subject, under the subject's lock.
package inbox

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// Kinds lists the kinds of entry.
func Kinds() []domain.InboxKind {
	return []domain.InboxKind{
		domain.InboxDecision, domain.InboxStaleDecision, domain.InboxPausedRun, domain.InboxSupersededCard, domain.InboxProposedItems,
		domain.InboxMergeConflict, domain.InboxDispatch, domain.InboxWorkOrder, domain.InboxHeldQueue, domain.InboxCapReached,
	}
}

// Open puts the entry's subject in the inbox. If it is there already, only its summary and its group change.
func Open(tx *store.Tx, entry *ent.InboxEntry) {
	tx.Defer(func(ctx context.Context) error {
		open, err := find(ctx, tx, entry.SubjectID)
		if err != nil {
			return err
		}
		entry.GroupKey, err = groupKeyOf(ctx, tx, entry)
		switch {
		case err != nil:
			return err
		case open == nil:
			entry.ID, entry.CreatedAt = domain.InboxEntryID.New(), tx.Now
			tx.Add(entry)
			tx.Notify(entry, false)
			feed.Publish(tx, domain.TopicInbox, domain.Opened, entry.Factory, entry.ID)
		case open.Summary != store.Storable(entry.Summary) || open.GroupKey != entry.GroupKey:
			open.Summary, open.GroupKey = entry.Summary, entry.GroupKey
			feed.Publish(tx, domain.TopicInbox, domain.Updated, open.Factory, open.ID)
		}
		return nil
	})
}

// Close takes a subject out of the inbox, if it is there.
func Close(tx *store.Tx, subjectID string) {
	tx.Defer(func(ctx context.Context) error {
		entry, err := find(ctx, tx, subjectID)
		if entry == nil {
			return err
		}
		entry.SettledAt, entry.GroupKey = new(tx.Now), ""
		feed.Publish(tx, domain.TopicInbox, domain.Settled, entry.Factory, entry.ID)
		return resolveReminder(ctx, tx, entry)
	})
}

// find returns the subject's open entry as the transaction now has it, or nil.
func find(ctx context.Context, tx *store.Tx, subjectID string) (*ent.InboxEntry, error) {
	if _, err := store.All(ctx, tx, tx.InboxEntry.Query().Where(inboxentry.SubjectID(subjectID), inboxentry.SettledAtIsNil())); err != nil {
		return nil, err
	}
	for _, entry := range store.Loaded[*ent.InboxEntry](tx) {
		if entry.SubjectID == subjectID && entry.SettledAt == nil {
			return entry, nil
		}
	}
	return nil, nil
}
