package graph

import (
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/report"
	"github.com/andon/andon/recovery"
	"github.com/andon/andon/supervisor"
)

// leadingPerStatus is how many cards of each status stand for a station.
const leadingPerStatus = 3

func (r workOrderResolver) Standstill(ctx context.Context, order *ent.WorkOrder) (*report.Standstill, error) {
	current, err := r.Factory(ctx, order)
	if err != nil || order.Status != domain.OrderOpen {
		return nil, err
	}
	var uses []*report.CapUse
	if order.Budget != nil {
		uses, err = r.BudgetUse(ctx, order)
	}
	return report.StandstillOf(current, uses), err
}

func (workOrderResolver) Controls(_ context.Context, order *ent.WorkOrder) (*supervisor.OrderControls, error) {
	return supervisor.OrderControlsOf(order), nil
}

func (r factoryResolver) LeadingCards(ctx context.Context, f *factory.Current) ([]*ent.Card, error) {
	leading := func(s *sql.Selector) {
		build := sql.Dialect(s.Dialect())
		place := sql.RowNumber().PartitionBy(entcard.FieldWorkflow, entcard.FieldStation, entcard.FieldStatus).OrderBy(entcard.FieldID)
		live := sql.In(entcard.FieldStatus, domain.CardQueued, domain.CardRunning, domain.CardWaiting, domain.CardStuck, domain.CardSuperseded, domain.CardPaused)
		ranked := build.Select(entcard.FieldID).AppendSelectExprAs(place, "place").From(build.Table(entcard.Table)).
			Where(sql.And(sql.EQ(entcard.FieldFactory, f.Name), live)).As("ranked")
		s.Where(sql.In(s.C(entcard.FieldID), build.Select(entcard.FieldID).From(ranked).Where(sql.LTE("place", leadingPerStatus))))
	}
	ids, err := r.Store.Read.Card.Query().Where(leading).Order(ent.Asc(entcard.FieldID)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	return loadersOf(ctx).cards.loadAll(ctx, ids)
}

func (cardResolver) Controls(ctx context.Context, card *ent.Card) (*supervisor.CardControls, error) {
	controls, err := loadersOf(ctx).controls.load(ctx, card.ID)
	return &controls, err
}

func (r cardResolver) Acts(ctx context.Context, card *ent.Card) ([]*report.CardAct, error) {
	return report.CardActs(ctx, r.Store.Read, card)
}

func (r cardResolver) Children(ctx context.Context, card *ent.Card, first *int, after *string, last *int, before *string) (*model.CardConnection, error) {
	where := filter{}.and(entcard.PieceID(card.PieceID)).and(entcard.ParentID(card.ID)).and(entcard.Deleted(false))
	return page(ctx, r.limits, r.Store.Read.Card.Query(), where, window{domain.CardID, first, after, last, before})
}

func (inboxEntryResolver) Settlement(ctx context.Context, entry *ent.InboxEntry) (*report.Settlement, error) {
	if entry.SettledAt == nil {
		return nil, nil
	}
	return loadersOf(ctx).settlements.load(ctx, entry.ID)
}

func (runResolver) HeldGist(_ context.Context, run *ent.Run) (*string, error) {
	held := run.HeldProposal
	if held == nil {
		return nil, nil
	}
	return new(recovery.Gist(held.Action, held.Arguments)), nil
}

func (runResolver) RevokeRefusal(_ context.Context, run *ent.Run) (*string, error) {
	return orNull(supervisor.RevokeRefusal(run)), nil
}

func (runResolver) LapsedApprovals(ctx context.Context, run *ent.Run) ([]*recovery.LapsedApproval, error) {
	if run.HeldProposal == nil {
		return nil, nil
	}
	users, err := loadersOf(ctx).people.load(ctx, everyone)
	return recovery.LapsedApprovals(run, users), err
}
