package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entfactory "github.com/andon/andon/ent/factory"
	entpiece "github.com/andon/andon/ent/piece"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// Scan looks for trouble that no failure announces. It finds suspects through indexes, so it
// costs what is overdue, and then checks each under its lock.
func (s *Service) Scan(ctx context.Context, name string) error {
	current, err := s.Factories.Get(ctx, s.Store.Read, name)
	if err != nil {
		return err
	}
	return errors.Join(
		s.scanCalls(ctx, current), s.scanRefusals(ctx, current), s.scanOrders(ctx, current),
		inbox.Remind(ctx, s.Store, name, current.Definition.Scan.RemindAfter),
	)
}

// sweepScans enqueues each scan that is due, once across all replicas.
func (s *Service) sweepScans(ctx context.Context) error {
	due, err := s.Store.Read.Factory.Query().Where(entfactory.ScanDueAtLTE(s.Store.Now())).All(ctx)
	return store.Sweep(due, err, func(row *ent.Factory) error {
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			current, err := s.Factories.Resolve(ctx, tx.Client, row)
			if err != nil {
				return err
			}
			won, err := tx.Factory.Set(ctx, entfactory.FieldScanDueAt, tx.Now.Add(current.Definition.Scan.Every),
				entfactory.ID(row.ID), entfactory.ScanDueAtLTE(tx.Now))
			if won > 0 {
				tx.Enqueue(store.Job{Name: scanJob, Subject: row.Name})
			}
			return err
		})
	})
}

func (s *Service) scanCalls(ctx context.Context, current *factory.Current) error {
	overdue, err := s.Store.Read.Card.Query().
		Where(entcard.Factory(current.Name), entcard.AwaitsEQ(domain.AwaitChildren), entcard.DueAtLTE(s.Store.Now())).
		Order(ent.Asc(entcard.FieldDueAt, entcard.FieldID)).Select(entcard.FieldFactory, entcard.FieldOrderID, entcard.FieldPieceID).All(ctx)
	return store.Sweep(overdue, err, func(suspect *ent.Card) error {
		return s.change(ctx, work.ScopeOf(suspect), func(ctx context.Context, l *orderLadder) error {
			piece := l.order.Piece(suspect.PieceID)
			card := piece.Card(suspect.ID)
			if resting(piece) || card.Awaits != domain.AwaitChildren || !domain.Due(card.DueAt, l.tx.Now) {
				return nil
			}
			return l.alert(ctx, &ent.Alert{
				Kind: domain.AlertCallOverdue, SubjectID: card.ID, PieceID: piece.ID, CardID: card.ID,
				Message: fmt.Sprintf("%s has waited more than %s for the cards that it called.", describeCard(card), document.FormatDuration(piece.Station(card).Call.Within)),
			})
		})
	})
}

func (s *Service) scanRefusals(ctx context.Context, current *factory.Current) error {
	refused, err := s.Store.Read.Piece.Query().Where(
		entpiece.Factory(current.Name), entpiece.Ended(false), entpiece.RefusalsGTE(current.Definition.Scan.Refusals),
		entpiece.Held(false), entpiece.Covered(false),
	).Order(ent.Asc(entpiece.FieldID)).Select(entpiece.FieldOrderID).All(ctx)
	return store.Sweep(refused, err, func(suspect *ent.Piece) error {
		scope := store.Scope{Factory: current.Name, Order: suspect.OrderID, Piece: suspect.ID}
		return s.change(ctx, scope, func(ctx context.Context, l *orderLadder) error {
			piece := l.order.Piece(suspect.ID)
			if resting(piece) || piece.Refusals < l.order.Definition.Scan.Refusals {
				return nil
			}
			card := lastRefused(piece)
			return l.alert(ctx, &ent.Alert{
				Kind: domain.AlertHandoffsRefused, SubjectID: piece.ID, PieceID: piece.ID, CardID: card.ID,
				Message: fmt.Sprintf("The work on %s has been refused %d handoffs.", describeCard(card), piece.Refusals),
			})
		})
	})
}

// resting reports whether a piece is finished, paused or superseded: what is left of it, if
// anything, waits for a person already.
func resting(piece *work.Piece) bool {
	active := func(card *ent.Card) bool { return card.Awaits != domain.AwaitChildren && !piece.NeedsPerson(card) }
	return piece.Held || piece.Covered || !slices.ContainsFunc(piece.Live(), active)
}

// lastRefused returns the live card that was refused most recently, or else the root card.
func lastRefused(piece *work.Piece) *ent.Card {
	last, at := piece.Root(), time.Time{}
	for _, card := range piece.Live() {
		if n := len(card.Refusals); n > 0 && !card.Refusals[n-1].At.Before(at) {
			last, at = card, card.Refusals[n-1].At
		}
	}
	return last
}

// scanOrders looks at each order that is stuck in several workflows, or was when it was last raised.
func (s *Service) scanOrders(ctx context.Context, current *factory.Current) error {
	stuck, err := s.stuckInSeveralWorkflows(ctx, current.Name)
	if err != nil {
		return err
	}
	// "Open" is said twice: SQLite finds its index by the statuses, and PostgreSQL by the time.
	raised, err := s.Store.Read.Decision.Query().Where(
		entdecision.Factory(current.Name), entdecision.PieceID(wholeOrder),
		entdecision.StatusIn(domain.DecisionPending, domain.DecisionStale), entdecision.SettledAtIsNil(),
	).Select(entdecision.FieldOrderID).Strings(ctx)
	return store.Sweep(slices.Compact(slices.Sorted(slices.Values(slices.Concat(stuck, raised)))), err, func(id string) error {
		return s.change(ctx, store.Scope{Factory: current.Name, Order: id}, func(ctx context.Context, l *orderLadder) error {
			found, err := l.stuckWorkflows(ctx)
			if err != nil || l.order.Held() || !found.several() || found.newestCauseID <= l.order.SeenCauseID {
				return err
			}
			if len(l.alerts[wholeOrder]) == 0 {
				l.judgeOrder(domain.OutcomeStuckAgain)
			}
			return l.alert(ctx, &ent.Alert{
				Kind: domain.AlertOrderStuck, SubjectID: id,
				Message: fmt.Sprintf("%q has stuck cards in %s.", domain.Excerpt(l.order.Goal), strings.Join(found.workflows, " and ")),
			})
		})
	})
}

// stuckInSeveralWorkflows returns the IDs of such orders, some more than once. With a GROUP BY,
// PostgreSQL may read every card that there ever was, to have them sorted by order.
func (s *Service) stuckInSeveralWorkflows(ctx context.Context, factory string) (orderIDs []string, err error) {
	cards, err := s.Store.Read.Card.Query().Where(entcard.Factory(factory), entcard.StatusEQ(domain.CardStuck)).
		Select(entcard.FieldOrderID, entcard.FieldWorkflow).All(ctx)
	workflowOf := map[string]string{}
	for _, card := range cards {
		if other, seen := workflowOf[card.OrderID]; seen && other != card.Workflow {
			orderIDs = append(orderIDs, card.OrderID)
		}
		workflowOf[card.OrderID] = card.Workflow
	}
	return orderIDs, err
}

type stuckCards struct {
	workflows     []string
	newestCauseID string
}

func (s stuckCards) several() bool { return len(s.workflows) > 1 }

// stuckWorkflows finds where the order has stuck cards that nothing covers.
func (l *orderLadder) stuckWorkflows(ctx context.Context) (found stuckCards, err error) {
	if err := l.tx.Flush(ctx); err != nil {
		return found, err
	}
	// A card that this transaction has moved on keeps its status until the order has come to rest, but not its cause.
	cards, err := l.tx.Card.Query().Where(
		entcard.OrderID(l.order.ID), entcard.CauseIDNEQ(""), entcard.RunID(""), entcard.HasPieceWith(entpiece.Covered(false)),
	).Select(entcard.FieldWorkflow, entcard.FieldCauseID).All(ctx)
	for _, card := range cards {
		found.workflows, found.newestCauseID = append(found.workflows, card.Workflow), max(found.newestCauseID, card.CauseID)
	}
	slices.Sort(found.workflows)
	found.workflows = slices.Compact(found.workflows)
	return found, err
}
