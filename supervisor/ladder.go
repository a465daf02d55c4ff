package supervisor

import (
	"context"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	entdecision "github.com/andon/andon/ent/decision"
	entreplan "github.com/andon/andon/ent/replan"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// wholeOrder stands where a piece's ID would, for what is about the order itself.
const wholeOrder = ""

// orderLadder is one order's decisions and alerts within a transaction, by piece.
type orderLadder struct {
	*Ladder
	order *work.Order
	tx    *store.Tx

	open map[string]*ent.Decision
	// unjudged decisions were made, and have no outcome yet.
	unjudged map[string][]*ent.Decision
	alerts   map[string][]*ent.Alert
	// standing is read at most once.
	standing *work.Standing
}

// load reads the ladder of the order's loaded pieces, and of the order itself if that is locked or ending.
func (s *Ladder) load(ctx context.Context, order *work.Order) (*orderLadder, error) {
	tx := order.Tx
	l := &orderLadder{
		Ladder: s, order: order, tx: tx,
		open: map[string]*ent.Decision{}, unjudged: map[string][]*ent.Decision{}, alerts: map[string][]*ent.Alert{},
	}
	var pieceIDs []string
	if l.holdsOrder() {
		pieceIDs = append(pieceIDs, wholeOrder)
	}
	for _, piece := range order.Pieces() {
		if piece.Supervised {
			pieceIDs = append(pieceIDs, piece.ID)
		}
	}
	if len(pieceIDs) == 0 {
		return l, nil
	}
	_, err := store.All(ctx, tx, tx.Decision.Query().Where(
		entdecision.OrderID(order.ID), entdecision.PieceIDIn(pieceIDs...), entdecision.OutcomeEQ(""),
		entdecision.StatusIn(domain.DecisionPending, domain.DecisionStale, domain.DecisionDecided)))
	if err != nil {
		return nil, err
	}
	_, err = store.All(ctx, tx, tx.Alert.Query().Where(
		entalert.OrderID(order.ID), entalert.PieceIDIn(pieceIDs...), entalert.ResolvedAtIsNil(), entalert.KindNEQ(domain.AlertPersonOverdue)))
	if err != nil {
		return nil, err
	}

	// What the transaction holds includes what it has changed and not yet written.
	for _, d := range store.Loaded[*ent.Decision](tx) {
		switch {
		case d.OrderID != order.ID:
		case d.Status.Open():
			l.open[d.PieceID] = d
		case d.Status == domain.DecisionDecided && d.Outcome == "":
			l.unjudged[d.PieceID] = append(l.unjudged[d.PieceID], d)
		}
	}
	for _, alert := range store.Loaded[*ent.Alert](tx) {
		if alert.OrderID == order.ID && alert.ResolvedAt == nil && alert.Kind != domain.AlertPersonOverdue {
			l.alerts[alert.PieceID] = append(l.alerts[alert.PieceID], alert)
		}
	}
	return l, nil
}

// holdsOrder reports whether the transaction may change what is about the whole order.
func (l *orderLadder) holdsOrder() bool { return l.order.Whole || !l.order.Status.Live() }

// change is [work.Service.Change], with the order's ladder loaded.
func (s *Service) change(ctx context.Context, scope store.Scope, change func(ctx context.Context, l *orderLadder) error) error {
	return s.Work.Change(ctx, scope, func(ctx context.Context, order *work.Order) error {
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		return change(ctx, l)
	})
}

// changeDecision locks what could be changed by settling a decision, which for a person is more, and loads it.
func (s *Service) changeDecision(ctx context.Context, id string, by domain.Decider, change func(ctx context.Context, l *orderLadder, d *ent.Decision) error) error {
	located, err := s.Store.Read.Decision.Get(ctx, id)
	if err := access.Visible(ctx, "decision", id, located, err); err != nil {
		return err
	}
	scope := store.Scope{Factory: located.Factory, Order: located.OrderID}
	if located.Tier == domain.TierWorkflow && by != domain.ByPerson {
		scope.Piece = located.PieceID // The higher rungs can pause or replan the whole order.
	}
	return s.Work.Change(ctx, scope, func(ctx context.Context, order *work.Order) error {
		if err := order.LoadPieces(ctx, located.PieceID); err != nil {
			return err
		}
		d, err := store.One(ctx, order.Tx, order.Tx.Decision.Query().Where(entdecision.ID(id)))
		if err != nil {
			return err
		}
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		return change(ctx, l, d)
	})
}

// changeReplan locks a replan's whole order, and loads it.
func (s *Service) changeReplan(ctx context.Context, id string, change func(ctx context.Context, l *orderLadder, r *ent.Replan) error) error {
	located, err := s.Store.Read.Replan.Get(ctx, id)
	if err != nil {
		return err
	}
	return s.Work.Change(ctx, store.Scope{Factory: located.Factory, Order: located.OrderID}, func(ctx context.Context, order *work.Order) error {
		if err := order.LoadLivePieces(ctx); err != nil {
			return err
		}
		r, err := store.One(ctx, order.Tx, order.Tx.Replan.Query().Where(entreplan.ID(id)))
		if err != nil {
			return err
		}
		l, err := s.load(ctx, order)
		if err != nil {
			return err
		}
		return change(ctx, l, r)
	})
}
