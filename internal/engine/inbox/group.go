package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/ent/predicate"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// foldFrom is the size from which a list shows a group as one entry.
	foldFrom = 3
	// budgetExhausted is a reason code of the package recovery, which stands on this one.
	budgetExhausted = "BUDGET_EXHAUSTED"
)

// groupKeyOf says which entries are alike: those with the same key. It is empty for one that stands alone.
// A group only shows entries together. Each is still settled by itself, with its own checks.
func groupKeyOf(ctx context.Context, tx *store.Tx, entry *ent.InboxEntry) (string, error) {
	var cause []string
	switch {
	case entry.Kind == domain.InboxPausedRun:
		run, err := store.Get(ctx, tx, entry.RunID, tx.Run.Get)
		if err != nil {
			return "", err
		}
		cause = causeOfPause(run)
	case (entry.Kind == domain.InboxDecision || entry.Kind == domain.InboxStaleDecision) && entry.CardID != "":
		card, err := store.Get(ctx, tx, entry.CardID, tx.Card.Get)
		if err != nil {
			return "", err
		}
		cause = causeOfDecision(card)
	}
	if cause == nil {
		return "", nil
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", entry.Factory, entry.Kind, cause))
	return fmt.Sprintf("group_%x", digest[:8]), nil
}

// causeOfPause leaves out the arguments of a held action, so that all the payments that one rule holds are alike.
func causeOfPause(run *ent.Run) []string {
	if run.Stop == nil || run.Unresolved > 0 {
		return nil // A person must find out about each unknown outcome by itself.
	}
	cause := []string{domain.Failure{Code: run.Stop.ReasonCode, Message: run.Stop.Message}.Essence()}
	if run.HeldProposal != nil {
		cause = append(cause, run.Policy, run.HeldProposal.Action)
	}
	return cause
}

func causeOfDecision(card *ent.Card) []string {
	if card.Cause == nil {
		return nil
	}
	cause := []string{card.Cause.Failure.Essence(card.Title)}
	if card.Cause.Failure.Code == budgetExhausted {
		cause = append(cause, card.OrderID) // Each order's budget is raised by itself.
	}
	return cause
}

// InGroup is the condition that an entry has a group's key. Entries that stand alone are no group.
func InGroup(key string) predicate.InboxEntry {
	return inboxentry.And(inboxentry.GroupKey(key), inboxentry.GroupKeyNEQ(""))
}

// Folded narrows a query of open entries, so that a large group is listed as its oldest entry alone.
// It reads a few entries of the index for each row, however large the group.
func Folded(s *sql.Selector) {
	key := s.C(inboxentry.FieldGroupKey)
	group := "SELECT alike.id FROM " + inboxentry.Table + " AS alike WHERE alike.group_key = " + key + " AND alike.settled_at IS NULL ORDER BY alike.id LIMIT 1"
	s.Where(sql.ExprP(fmt.Sprintf("(%s = '' OR %s = (%s) OR (%[3]s OFFSET %d) IS NULL)", key, s.C(inboxentry.FieldID), group, foldFrom-1)))
}

// GroupSizes counts the open entries of each group.
func GroupSizes(ctx context.Context, client *ent.Client, keys ...string) (map[string]int, error) {
	var groups []struct {
		Key  string `json:"group_key"`
		Size int    `json:"count"`
	}
	err := client.InboxEntry.Query().Where(inboxentry.GroupKeyIn(keys...), inboxentry.SettledAtIsNil()).
		GroupBy(inboxentry.FieldGroupKey).Aggregate(ent.Count()).Scan(ctx, &groups)
	sizes := make(map[string]int, len(groups))
	for _, group := range groups {
		sizes[group.Key] = group.Size
	}
	return sizes, err
}
