package supervisor

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// CardControls says why each thing that a person can do to a card would be refused now. "" means that it is open.
type CardControls struct {
	EditRefusal, RestartRefusal, EscalateRefusal, DropRefusal string
	// Signals are those that the card takes, starting with the one that its station waits for.
	Signals []string
}

// ControlsNow asks, for each card, the very checks that the operations make.
func (s *Service) ControlsNow(ctx context.Context, cardIDs ...string) (map[string]CardControls, error) {
	controls := map[string]CardControls{}
	return controls, s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		cards, err := tx.Card.Query().Where(entcard.IDIn(cardIDs...)).Select(entcard.FieldFactory, entcard.FieldOrderID, entcard.FieldPieceID).All(ctx)
		if err != nil {
			return err
		}
		scopes, orderIDs := make([]store.Scope, len(cards)), make([]string, len(cards))
		for i, card := range cards {
			scopes[i], orderIDs[i] = work.ScopeOf(card), card.OrderID
		}
		orders, err := s.Work.Load(ctx, tx, scopes)
		if err != nil {
			return err
		}
		decisions, err := tx.Decision.Query().Where(entdecision.OrderIDIn(orderIDs...), entdecision.SettledAtIsNil()).All(ctx)
		open := make(map[string]*ent.Decision, len(decisions))
		for _, d := range decisions {
			open[d.PieceID] = d
		}
		for _, card := range cards {
			piece := orders[card.OrderID].Piece(card.PieceID)
			controls[card.ID] = controlsOf(piece, piece.Card(card.ID), open[piece.ID])
		}
		return err
	})
}

func controlsOf(piece *work.Piece, card *ent.Card, open *ent.Decision) CardControls {
	controls := CardControls{
		EditRefusal:     refusalIn(piece.RequireWorkable(card)),
		RestartRefusal:  refusalIn(piece.RequireMovable(card)),
		EscalateRefusal: refusalIn(checkEscalate(piece, card, open)),
		DropRefusal:     refusalIn(work.RequireLive(card)),
	}
	if piece.RequireWorkable(card) != nil {
		return controls
	}
	controls.Signals = piece.Order.Definition.SignalsFrom(card.Workflow)
	if wait := piece.Station(card).Wait; wait != nil {
		others := slices.DeleteFunc(controls.Signals, func(name string) bool { return name == wait.Signal })
		controls.Signals = append([]string{wait.Signal}, others...)
	}
	return controls
}

// OrderControls is [CardControls] for a work order.
type OrderControls struct {
	PauseRefusal, ResumeRefusal, CancelRefusal string
}

// OrderControlsOf asks the very checks that the operations make.
func OrderControlsOf(order *ent.WorkOrder) *OrderControls {
	return &OrderControls{
		PauseRefusal:  refusalIn(work.CheckPause(order.Status)),
		ResumeRefusal: refusalIn(work.CheckResume(order.Status)),
		CancelRefusal: refusalIn(work.RequireLiveOrder(order.Status)),
	}
}

// RevokeRefusal says why a run cannot be revoked now, or "" if it can.
func RevokeRefusal(run *ent.Run) string { return refusalIn(recovery.CheckRevoke(run)) }

func refusalIn(err error) string {
	if refusal := fault.As(err); refusal != nil {
		return refusal.Message
	}
	return ""
}
