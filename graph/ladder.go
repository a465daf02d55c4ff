package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/supervisor"
)

func (queryResolver) Decision(ctx context.Context, id string) (*ent.Decision, error) {
	return visible(ctx, &loadersOf(ctx).decisions, id)
}

func (r queryResolver) Decisions(ctx context.Context, given *model.DecisionFilter, first *int, after *string, last *int, before *string) (*model.DecisionConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory).key(entdecision.FieldOrderID, f.WorkOrderID).key(entdecision.FieldPieceID, f.RootCardID)
	where = where.keyBy(search.DecisionsAbout, f.CardID).search(search.Query.Decisions, f.Search).alongValue(entdecision.FieldPerson, f.Person)
	where = oneOf(oneOf(where, entdecision.FieldFailureClass, f.FailureClass), entdecision.FieldAction, f.Action)
	where = oneOf(where, entdecision.FieldTier, f.Tier).is(entdecision.FieldSupervisor, f.Supervisor)
	where = inStatus(where, f.Status, f.Since, f.Until)
	return page(ctx, r.limits, r.Store.Read.Decision.Query(), where, window{domain.DecisionID, first, after, last, before})
}

func decisionAfter(ctx context.Context, id string, err error) (*model.DecisionPayload, error) {
	decision, err := loadersOf(ctx).decisions.loadAfter(ctx, id, err)
	return &model.DecisionPayload{Decision: decision}, err
}

func (r mutationResolver) CardEscalate(ctx context.Context, input model.CardEscalateInput) (*model.DecisionPayload, error) {
	id, err := r.Supervisor.Escalate(ctx, input.CardID, input.Reason)
	return decisionAfter(ctx, id, err)
}

func (r mutationResolver) DecisionResolve(ctx context.Context, input model.DecisionResolveInput) (*model.DecisionPayload, error) {
	return decisionAfter(ctx, input.DecisionID, r.Supervisor.Resolve(ctx, input.DecisionID, supervisor.Choice{
		Option:   domain.Option{Action: input.Action, Destination: orZero(input.Destination)},
		Guidance: orZero(input.Guidance),
		Reason:   orZero(input.Reason),
	}))
}

func (r mutationResolver) DecisionRefresh(ctx context.Context, input model.DecisionInput) (*model.DecisionPayload, error) {
	id, err := r.Supervisor.Refresh(ctx, input.DecisionID)
	return decisionAfter(ctx, id, err)
}

func (decisionResolver) Options(ctx context.Context, d *ent.Decision) ([]*domain.Option, error) {
	if d.Status.Open() {
		// There are none if it was settled a moment ago.
		if now, err := loadersOf(ctx).options.load(ctx, d.ID); now != nil || err != nil {
			return pointers(now), err
		}
	}
	return pointers(d.Offered), nil
}

func (decisionResolver) Factory(ctx context.Context, d *ent.Decision) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, d.Factory)
}

func (decisionResolver) Card(ctx context.Context, d *ent.Decision) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, d.CardID)
}

func (decisionResolver) RootCard(ctx context.Context, d *ent.Decision) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, d.PieceID)
}

func (decisionResolver) WorkOrder(ctx context.Context, d *ent.Decision) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, d.OrderID)
}

func (decisionResolver) Parent(ctx context.Context, d *ent.Decision) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, d.ParentID)
}

func (decisionResolver) Run(ctx context.Context, d *ent.Decision) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, d.RunID)
}
