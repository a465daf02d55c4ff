package supervisor

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	entreplan "github.com/andon/andon/ent/replan"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// ReplanSlots is how many replans an order may have.
const ReplanSlots = 3

// ReplanRefusal says why the chooser may not replan the order now, or "" if it may.
func (s *Ladder) ReplanRefusal(current *factory.Current, order *ent.WorkOrder, standing work.Standing, chooser domain.Tier) string {
	switch autonomy := s.autonomyOf(current.Definition, order.Autonomy); {
	case !order.Status.Live():
		return "only an open order can be replanned, and this one has ended"
	case order.Status == domain.OrderPaused:
		return "the order is paused; resume it first"
	case current.Paused:
		return "the factory is paused; resume it first"
	case autonomy == domain.AutonomyOff:
		return "the planner's autonomy is off for this order"
	case autonomy == domain.AutonomySuggest && chooser != domain.TierPerson:
		return "under the autonomy suggest, only a person may ask for a replan"
	case order.OpenReplanID != "":
		return "a replan is still running, or its items wait to be accepted or rejected"
	case order.ReplansUsed >= ReplanSlots:
		return fmt.Sprintf("the order has had its %d replans; order the rest as new work", ReplanSlots)
	case !standing.PartiallyMet:
		return "the order is not partially met: it needs both a finished item and an unmet one"
	case standing.Unresolved:
		return "an unmet item has an action whose outcome is not known; reconcile that first"
	}
	return ""
}

// ReplanFutility says why a replan that is allowed would be refunded before the planner was asked, or is "".
func (s *Ladder) ReplanFutility(file *definition.Factory, budgetSpent bool) string {
	switch planner := file.Agents[file.Planner.Agent]; {
	case planner == nil:
		return "the factory has no planner; name one in its definition"
	case !planner.Enabled:
		return "the planner's agent, " + file.Planner.Agent + ", is disabled"
	case budgetSpent && s.Inference.ModelsOf(file, planner)[0] != definition.RulesModel:
		return "the order's budget has no room for the planner's run; raise it first"
	}
	return ""
}

// Replan asks the planner, on a person's behalf, to cover what is unmet.
func (s *Service) Replan(ctx context.Context, orderID string) error {
	return s.Work.ChangeOrder(ctx, orderID, func(ctx context.Context, order *work.Order) error {
		l := &orderLadder{Ladder: s.Ladder, order: order, tx: order.Tx}
		situation, err := l.situation(ctx, &ent.Decision{PieceID: wholeOrder})
		if err != nil {
			return err
		}
		if why := situation.replanRefusal(domain.TierPerson); why != "" {
			return fault.New(fault.ReplanNotAllowed, "%s", why)
		}
		l.reserveReplan("")
		return nil
	})
}

// reserveReplan takes the order's next slot. The unique index on slots stands behind its lock.
func (l *orderLadder) reserveReplan(decisionID string) string {
	l.order.ReplansUsed++
	r := &ent.Replan{
		ID: domain.ReplanID.New(), Factory: l.order.Factory, OrderID: l.order.ID, DecisionID: decisionID,
		Slot: l.order.ReplansUsed, Status: domain.ReplanRunning, CreatedAt: l.tx.Now,
	}
	r.DueAt, l.order.OpenReplanID = l.enqueue(replanJob, r.ID, l.order.Definition.Planner.Agent, r.CreatedAt), r.ID
	l.tx.Add(r)
	l.tx.Record(l.order.ID, "replan.started", store.Data{"replanId": r.ID, "slot": r.Slot, "decisionId": decisionID})
	return r.ID
}

// finishReplan records how planning ended, and ends the supervision that waited for it.
func (l *orderLadder) finishReplan(r *ent.Replan, status domain.ReplanStatus, reason string, added []string) {
	r.Status, r.Reason, r.DueAt = status, reason, nil
	if status == domain.ReplanRefunded {
		r.Slot = 0
		l.order.ReplansUsed--
	}
	for _, piece := range l.order.Pieces() {
		if piece.Supervision != nil && piece.Supervision.ReplanID == r.ID {
			piece.Supervision.ReplanID = ""
		}
	}
	l.tx.Record(r.OrderID, "replan.ended", store.Data{"replanId": r.ID, "status": status, "itemIds": added, "reasonDigest": evidence.Digest(reason)})
}

// endReplan finishes a replan that added nothing. If the factory's supervisor chose it, a person is asked.
func (l *orderLadder) endReplan(ctx context.Context, r *ent.Replan, status domain.ReplanStatus, reason string) error {
	l.finishReplan(r, status, reason, nil)
	if r.DecisionID == "" {
		return nil
	}
	d, err := l.tx.Decision.Get(ctx, r.DecisionID)
	if err != nil || d.DecidedBy == domain.ByPerson {
		return err
	}
	if d.PieceID != wholeOrder {
		piece := l.order.Piece(d.PieceID)
		if piece == nil || !piece.Card(d.CardID).Status.Live() || piece.Card(d.CardID).Moves != d.CardMoves {
			return nil // The work has moved on without it.
		}
	}
	if open := l.open[d.PieceID]; open != nil {
		if open.Tier == domain.TierPerson {
			return nil
		}
		l.cancel(open, "A replan added nothing, so a person is asked instead.")
	}
	child := childOf(d, domain.TierPerson, domain.TriggerEscalation)
	child.Origin, child.Situation = domain.TriggerEscalation, andThen(d.Situation, "A replan added nothing. "+reason)
	return l.raise(ctx, child)
}

// reviewReplan keeps a running replan some job's, and a finished one open for as long as its items are proposed.
func (l *orderLadder) reviewReplan(ctx context.Context) error {
	if l.order.OpenReplanID == "" {
		return nil
	}
	if err := l.tx.Flush(ctx); err != nil {
		return err
	}
	r, err := store.One(ctx, l.tx, l.tx.Replan.Query().Where(entreplan.ID(l.order.OpenReplanID)))
	if err != nil {
		return err
	}
	if r.Status == domain.ReplanRunning {
		if l.order.Status.Live() {
			if planningOf(r).unstarted() && r.DueAt == nil && !l.order.Stalled() {
				r.DueAt = l.enqueue(replanJob, r.ID, l.order.Definition.Planner.Agent, r.CreatedAt)
			}
			return nil
		}
		l.finishReplan(r, domain.ReplanRefunded, "The work order ended first.", nil)
	}
	proposed, err := l.tx.Item.Query().Where(entitem.OrderID(r.OrderID), entitem.Met(false), entitem.StatusEQ(domain.ItemProposed)).Count(ctx)
	if proposed == 0 {
		l.order.OpenReplanID = ""
		inbox.Close(l.tx, r.ID)
		return err
	}
	inbox.Open(l.tx, &ent.InboxEntry{
		Factory: r.Factory, Kind: domain.InboxProposedItems, SubjectID: r.ID, OrderID: r.OrderID, RunID: r.RunID,
		Summary: fmt.Sprintf("The planner proposes new items for %q (%d to accept or reject).", domain.Excerpt(l.order.Goal), proposed),
	})
	return nil
}

// Accept starts proposed items.
func (s *Service) Accept(ctx context.Context, orderID string, itemIDs []string) error {
	return s.changeItems(ctx, orderID, func(_ context.Context, items *work.Items) error { return items.Accept(itemIDs) })
}

// Reject discards proposed items. The cards that they would have covered are raised again.
func (s *Service) Reject(ctx context.Context, orderID string, itemIDs []string) error {
	return s.changeItems(ctx, orderID, func(ctx context.Context, items *work.Items) error { return items.Reject(ctx, itemIDs) })
}

func (s *Service) changeItems(ctx context.Context, orderID string, change func(context.Context, *work.Items) error) error {
	return s.Work.ChangeOrder(ctx, orderID, func(ctx context.Context, order *work.Order) error {
		items, err := order.LoadItems(ctx)
		if err != nil {
			return err
		}
		return change(ctx, items)
	})
}
