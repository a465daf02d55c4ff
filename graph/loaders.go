package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/ent/receipt"
	entreplan "github.com/andon/andon/ent/replan"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/supervisor"
)

// loaders follow the links between objects. A link never leaves its factory, so they check no
// access: that is done where an operation enters the graph.
type loaders struct {
	// onSQLite decides how a list is best read.
	onSQLite bool

	factories    batch[*factory.Current] // by name
	orders       batch[*ent.WorkOrder]
	items        batch[*ent.Item]
	pieces       batch[*ent.Piece]
	cards        batch[*ent.Card]
	runs         batch[*ent.Run]
	decisions    batch[*ent.Decision]
	alerts       batch[*ent.Alert]
	entries      batch[*ent.InboxEntry]
	replans      batch[*ent.Replan]
	attempts     batch[*ent.Attempt]
	observations batch[*ent.Observation]
	permits      batch[*ent.Permit]
	grants       batch[*ent.Grant]

	options      batch[[]domain.Option]    // by open decision
	dependencies batch[[]*work.Dependency] // by piece
	orderReplans batch[[]*ent.Replan]
	orderUsage   batch[domain.Usage]
	standings    batch[work.Standing]
	progress     batch[work.Progress]
	factoryUsage batch[domain.Usage]
	groupSizes   batch[int]            // by an inbox entry's group key
	receipts     batch[[]*ent.Receipt] // by permit
	runCalls     batch[[]*ent.ModelCall]
	people       batch[[]*ent.User]
	settlements  batch[*report.Settlement]      // by inbox entry
	controls     batch[supervisor.CardControls] // by card

	boards      batch[report.Board] // by order
	orderEffort batch[report.Effort]
	pieceEffort batch[map[string]report.Effort] // by order, and then by piece
}

type loadersKey struct{}

func loadersOf(ctx context.Context) *loaders {
	l, _ := ctx.Value(loadersKey{}).(*loaders)
	return l
}

func (r *resolver) withLoaders(ctx context.Context) context.Context {
	l, db := &loaders{onSQLite: r.Store.IsSQLite()}, r.Store.Read
	l.factories.fetch = func(ctx context.Context, names ...string) (map[string]*factory.Current, error) {
		return shareRows(ctx, names, func(names []string) (map[string]*factory.Current, error) { return r.Factories.Find(ctx, db, names...) })
	}
	l.orders.fetch = byID(l, db.WorkOrder.Query)
	l.items.fetch = byID(l, db.Item.Query)
	l.pieces.fetch = byID(l, db.Piece.Query)
	l.cards.fetch = byID(l, db.Card.Query)
	l.runs.fetch = byID(l, db.Run.Query)
	l.decisions.fetch = byID(l, db.Decision.Query)
	l.alerts.fetch = byID(l, db.Alert.Query)
	l.entries.fetch = byID(l, db.InboxEntry.Query)
	l.replans.fetch = byID(l, db.Replan.Query)
	l.attempts.fetch = byID(l, db.Attempt.Query)
	l.observations.fetch = byID(l, db.Observation.Query)
	l.permits.fetch = byID(l, db.Permit.Query)
	l.grants.fetch = byID(l, db.Grant.Query)

	l.options.fetch = r.Supervisor.OptionsNow
	l.dependencies.fetch = l.fetchDependencies(db)
	l.orderUsage.fetch = func(ctx context.Context, ids ...string) (map[string]domain.Usage, error) {
		return budget.ByOrder(ctx, db, ids...)
	}
	l.standings.fetch = func(ctx context.Context, ids ...string) (map[string]work.Standing, error) {
		return work.Standings(ctx, db, ids...)
	}
	l.progress.fetch = func(ctx context.Context, ids ...string) (map[string]work.Progress, error) {
		return work.ProgressOf(ctx, db, ids...)
	}
	l.factoryUsage.fetch = func(ctx context.Context, names ...string) (map[string]domain.Usage, error) {
		return budget.ByFactory(ctx, db, names...)
	}
	l.groupSizes.fetch = func(ctx context.Context, keys ...string) (map[string]int, error) {
		return inbox.GroupSizes(ctx, db, keys...)
	}
	l.orderReplans.fetch = byOwner(l, db.Replan.Query, entreplan.FieldOrderID, func(r *ent.Replan) string { return r.OrderID })
	l.receipts.fetch = byOwner(l, db.Receipt.Query, receipt.FieldPermitID, func(r *ent.Receipt) string { return r.PermitID })
	l.runCalls.fetch = byOwner(l, db.ModelCall.Query, modelcall.FieldRunID, func(c *ent.ModelCall) string { return c.RunID })
	l.people.fetch = fetchPeople(db)
	l.settlements.fetch = func(ctx context.Context, ids ...string) (map[string]*report.Settlement, error) {
		return report.Settlements(ctx, db, ids...)
	}
	l.controls.fetch = r.Supervisor.ControlsNow
	r.fetchReports(l)
	return context.WithValue(ctx, loadersKey{}, l)
}

// keepingRows has a worker's request answered from the rows that it commits, in place of reading them again.
func (r *resolver) keepingRows(ctx context.Context) context.Context {
	l := loadersOf(ctx)
	return store.OnCommitted(ctx, func(tx *store.Tx) {
		// Only the last commit's rows are fresh. A claim may have lost a race for a card, and then waited for its dependent.
		l.orders.loaded, l.cards.loaded, l.factories.loaded = nil, nil, nil
		keepRows(tx, &l.orders)
		keepRows(tx, &l.cards)
		for _, item := range store.Loaded[*ent.Item](tx) {
			if work.BuildsOnNothing(item) {
				l.dependencies.keep(item.CardID, nil)
			}
		}
		for _, row := range store.Loaded[*ent.Factory](tx) {
			if current := r.Factories.Known(row); current != nil {
				l.factories.keep(row.Name, current)
			}
		}
	})
}

func keepRows[Row ent.Row](tx *store.Tx, in *batch[Row]) {
	for _, row := range store.Loaded[Row](tx) {
		in.keep(row.RowID(), row)
	}
}

// expectLinks announces what a row's fields could go on to load. Nothing is fetched unless one does.
func (l *loaders) expectLinks(row ent.Row) {
	l.factories.expect(factoryOf(row))
	switch row := row.(type) {
	case *ent.WorkOrder:
		l.orderReplans.expect(row.ID)
		l.orderUsage.expect(row.ID)
		l.standings.expect(row.ID)
		l.progress.expect(row.ID)
		l.boards.expect(row.ID)
		l.orderEffort.expect(row.ID)
	case *ent.Item:
		l.cards.expect(row.CardID)
		l.items.expect(row.Covers...)
		l.items.expect(row.BuildsOn...)
		l.orders.expect(row.OrderID)
		l.boards.expect(row.OrderID)
		l.pieceEffort.expect(row.OrderID)
	case *ent.Piece:
		l.items.expect(row.ItemID)
	case *ent.Card:
		l.pieces.expect(row.PieceID)
		l.orders.expect(row.OrderID, row.ContinuedAsID)
		l.cards.expect(row.PieceID, row.ParentID)
		l.dependencies.expect(row.PieceID)
		l.controls.expect(row.ID)
	case *ent.Attempt:
		l.observations.expect(row.ObservationID)
		l.permits.expect(row.PermitID)
		l.runs.expect(row.RunID)
	case *ent.Permit:
		l.attempts.expect(row.AttemptID)
		l.receipts.expect(row.ID)
		l.runs.expect(row.RunID)
	case *ent.Grant:
		l.orders.expect(row.OrderID)
		l.runs.expect(row.RunID)
	case *ent.ModelCall:
		l.decisions.expect(row.DecisionID)
	case *ent.Run:
		l.runCalls.expect(row.ID)
		if row.Stop != nil {
			l.attempts.expect(row.Stop.AttemptID)
		}
		l.decisions.expect(decisionOf(row))
		l.cards.expect(row.CardID)
	case *ent.Decision:
		l.orders.expect(row.OrderID)
		l.cards.expect(row.CardID, row.PieceID)
		l.decisions.expect(row.ParentID)
		l.runs.expect(row.RunID)
		if row.Status.Open() {
			l.options.expect(row.ID)
		}
	case *ent.Alert:
		l.orders.expect(row.OrderID)
		l.cards.expect(row.CardID)
		l.decisions.expect(row.DecisionID)
	case *ent.InboxEntry:
		l.permits.expect(permitOf(row))
		l.groupSizes.expect(row.GroupKey)
		l.settlements.expect(row.ID)
		l.orders.expect(row.OrderID)
		l.cards.expect(row.CardID)
		l.runs.expect(row.RunID)
		l.decisions.expect(row.DecisionID)
	case *ent.Replan:
		l.runs.expect(row.RunID)
		l.decisions.expect(row.DecisionID)
	}
}
