package graph

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entitem "github.com/andon/andon/ent/item"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/internal/engine/runs"
)

// fetchReports sets up the loaders of what an order means for its reader. All go by the order's ID.
func (r *resolver) fetchReports(l *loaders) {
	db := r.Store.Read
	l.boards.fetch = func(ctx context.Context, ids ...string) (map[string]report.Board, error) {
		boards, err := report.Boards(ctx, db, ids...)
		for _, board := range boards {
			l.entries.expect(board.Concerns...)
			for _, row := range board.Rows {
				l.entries.expect(row.EntryID)
			}
		}
		return boards, err
	}
	l.orderEffort.fetch = func(ctx context.Context, ids ...string) (map[string]report.Effort, error) {
		return report.OrderEffort(ctx, db, r.Store.Now(), ids...)
	}
	l.pieceEffort.fetch = func(ctx context.Context, ids ...string) (map[string]map[string]report.Effort, error) {
		byPiece, err := report.PieceEffort(ctx, db, r.Store.Now(), ids...)
		byOrder := make(map[string]map[string]report.Effort, len(ids))
		for _, id := range ids {
			byOrder[id] = byPiece
		}
		return byOrder, err
	}
}

// inStates narrows an order's items, unless the list is nil.
func inStates(ctx context.Context, order *ent.WorkOrder, states []report.State) filter {
	if states == nil {
		return filter{}
	}
	board, err := loadersOf(ctx).boards.load(ctx, order.ID)
	return filter{err: err}.and(entitem.IDIn(board.In(states...)...))
}

func (workOrderResolver) States(ctx context.Context, order *ent.WorkOrder) ([]*report.StateCount, error) {
	board, err := loadersOf(ctx).boards.load(ctx, order.ID)
	return board.Counts(), err
}

func (workOrderResolver) Landings(ctx context.Context, order *ent.WorkOrder) (*report.Landings, error) {
	board, err := loadersOf(ctx).boards.load(ctx, order.ID)
	return &board.Landings, err
}

func (workOrderResolver) Concerns(ctx context.Context, order *ent.WorkOrder) ([]*ent.InboxEntry, error) {
	board, err := loadersOf(ctx).boards.load(ctx, order.ID)
	if err != nil {
		return nil, err
	}
	return loadersOf(ctx).entries.loadAll(ctx, board.Concerns)
}

func (workOrderResolver) Effort(ctx context.Context, order *ent.WorkOrder) (*report.Effort, error) {
	effort, err := loadersOf(ctx).orderEffort.load(ctx, order.ID)
	return &effort, err
}

func (r workOrderResolver) BudgetUse(ctx context.Context, order *ent.WorkOrder) ([]*report.CapUse, error) {
	effort, err := r.Effort(ctx, order)
	return report.BudgetUse(order, *effort, r.Store.Now()), err
}

func rowOf(ctx context.Context, item *ent.Item) (report.Row, error) {
	board, err := loadersOf(ctx).boards.load(ctx, item.OrderID)
	row, found := board.Rows[item.ID]
	if !found { // The planner added it after the board was read.
		row.State = report.Waiting
	}
	return row, err
}

func (workOrderItemResolver) State(ctx context.Context, item *ent.Item) (report.State, error) {
	row, err := rowOf(ctx, item)
	return row.State, err
}

func (workOrderItemResolver) BlockedBy(ctx context.Context, item *ent.Item) ([]string, error) {
	row, err := rowOf(ctx, item)
	return row.BlockedBy, err
}

func (workOrderItemResolver) InboxEntry(ctx context.Context, item *ent.Item) (*ent.InboxEntry, error) {
	row, err := rowOf(ctx, item)
	if err != nil {
		return nil, err
	}
	return loadersOf(ctx).entries.load(ctx, row.EntryID)
}

func (r workOrderItemResolver) Gist(ctx context.Context, item *ent.Item) (*string, error) {
	row, err := rowOf(ctx, item)
	if err != nil || row.State != report.Done || row.Reason != "" {
		return orNull(row.Reason), err
	}
	card, err := r.Card(ctx, item)
	if card == nil {
		return nil, err
	}
	// It is masked whole, since the start of a secret would not be known for one.
	return orNull(domain.Excerpt(r.Store.Secrets.Text(report.Summary(card)))), nil
}

func (workOrderItemResolver) Effort(ctx context.Context, item *ent.Item) (*report.Effort, error) {
	if item.CardID == "" {
		return &report.Effort{}, nil
	}
	byPiece, err := loadersOf(ctx).pieceEffort.load(ctx, item.OrderID)
	return new(byPiece[item.CardID]), err
}

func (r factoryResolver) Overview(ctx context.Context, f *factory.Current) (*report.Overview, error) {
	return report.FactoryOverview(ctx, r.Store.Read, f.Name, r.Store.Now())
}

func (r factoryResolver) Activity(ctx context.Context, f *factory.Current, since time.Time) (*report.Activity, error) {
	activity, err := report.FactoryActivity(ctx, r.Store.Read, f.Name, since)
	if err != nil {
		return nil, err
	}
	for _, order := range activity.LastEndedOrders {
		loadersOf(ctx).expectLinks(order)
	}
	return activity, nil
}

func (r runResolver) WorkedSeconds(_ context.Context, run *ent.Run) (float64, error) {
	return runs.Worked(run, r.Store.Now()).Seconds(), nil
}
