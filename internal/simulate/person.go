package simulate

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

// person plays someone who makes the scripted choices, strictly in order.
type person struct {
	// choosesAt is set while the inbox holds something for the next choice.
	choosesAt *time.Time
}

// choose makes the next choice, once the inbox has held something for it for long enough.
func (s *simulation) choose(ctx context.Context) (bool, error) {
	i := slices.IndexFunc(s.choices, func(c *choice) bool { return s.used.left(&c.scriptLine) })
	if i < 0 {
		return false, nil
	}
	next := s.choices[i]
	inbox, err := s.inbox(ctx)
	j := slices.IndexFunc(inbox, func(entry *ent.InboxEntry) bool {
		return next.appliesTo(entry.Kind) && (next.item == "" || (entry.CardID != "" && next.suits(s.cards[entry.CardID].item)))
	})
	if j < 0 || err != nil {
		s.choosesAt = nil
		return false, err
	}
	if s.choosesAt == nil {
		s.choosesAt = new(s.now().Add(next.after))
	}
	if !domain.Due(s.choosesAt, s.now()) {
		return false, nil
	}
	s.choosesAt = nil
	s.used[&next.scriptLine]++
	err = s.carryOut(ctx, next, inbox[j])
	refused := fault.As(err)
	if refused == nil {
		return true, err
	}
	s.tellf(inbox[j].CardID, Step{Kind: Unusable, Tier: domain.TierPerson}, "A person's choice was refused: %s.", refused.Message)
	s.used[&next.scriptLine] = next.times // Asking again would change nothing.
	return true, nil
}

func (c *choice) appliesTo(kind domain.InboxKind) bool {
	switch c.Action {
	case accept, reject:
		return kind == domain.InboxProposedItems
	case resume:
		return kind == domain.InboxWorkOrder || kind == domain.InboxHeldQueue
	case cancel:
		return true
	default:
		return kind == domain.InboxDecision || (c.Action == domain.ActionReplan && kind == domain.InboxWorkOrder)
	}
}

func (s *simulation) carryOut(ctx context.Context, c *choice, entry *ent.InboxEntry) error {
	ladder := s.engine.Supervisor
	switch {
	case c.Action == resume && entry.Kind == domain.InboxHeldQueue:
		return s.resumeQueue(ctx, entry.SubjectID)
	case c.Action == resume:
		return s.engine.Work.Resume(ctx, s.orderID)
	case c.Action == cancel:
		return s.engine.Work.Cancel(ctx, s.orderID)
	case entry.Kind == domain.InboxDecision:
		return ladder.Resolve(ctx, entry.DecisionID, c.Choice)
	case entry.Kind == domain.InboxWorkOrder:
		return ladder.Replan(ctx, s.orderID)
	}
	proposed, err := s.engine.Store.Read.Item.Query().
		Where(entitem.OrderID(s.orderID), entitem.StatusEQ(domain.ItemProposed)).Order(ent.Asc(entitem.FieldID)).IDs(ctx)
	if err != nil {
		return err
	}
	if c.Action == accept {
		return ladder.Accept(ctx, s.orderID, proposed)
	}
	return ladder.Reject(ctx, s.orderID, proposed)
}
