package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/recovery"
)

type grantResolver struct{ *resolver }

func (r *resolver) Grant() generated.GrantResolver { return grantResolver{r} }

func (r queryResolver) GrantOffer(ctx context.Context, input gate.OfferRequest) (*gate.GrantOffer, error) {
	return r.Gate.OfferGrant(ctx, input)
}

func (r queryResolver) Grants(ctx context.Context, given *model.GrantFilter, first *int, after *string, last *int, before *string) (*model.GrantConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory)
	if orZero(f.Standing) {
		where = where.and(grant.Standing(r.Store.Now()))
	}
	return page(ctx, r.limits, r.Store.Read.Grant.Query(), where, window{domain.GrantID, first, after, last, before})
}

func (r mutationResolver) GrantCreate(ctx context.Context, input gate.GrantRequest) (*gate.Granted, error) {
	return r.Gate.Grant(ctx, input)
}

func (r mutationResolver) GrantRevoke(ctx context.Context, input model.GrantInput) (*model.GrantPayload, error) {
	revoked, err := grant.Revoke(ctx, r.Store, input.GrantID)
	return &model.GrantPayload{Grant: revoked}, err
}

func (runResolver) Grantable(ctx context.Context, run *ent.Run) (bool, error) {
	if approvable := access.From(ctx).Can(access.Operate) && recovery.Check(run, domain.RecoverApprove, "") == nil; !approvable || run.ApprovalRequest != nil {
		return false, nil
	}
	held, err := loadersOf(ctx).attempts.load(ctx, run.Stop.AttemptID)
	if held == nil {
		return false, err
	}
	current, err := loadersOf(ctx).factories.load(ctx, run.Factory)
	return err == nil && gate.CheckGrantable(held, current.Definition.Policies[run.Policy]) == nil, err
}

func (grantResolver) Factory(ctx context.Context, g *ent.Grant) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, g.Factory)
}

func (grantResolver) Scope(_ context.Context, g *ent.Grant) (grant.Scope, error) {
	return grant.ScopeOf(g), nil
}

func (grantResolver) WorkOrder(ctx context.Context, g *ent.Grant) (*ent.WorkOrder, error) {
	return loadersOf(ctx).orders.load(ctx, g.OrderID)
}

func (grantResolver) Run(ctx context.Context, g *ent.Grant) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, g.RunID)
}

func (grantResolver) MaxUses(_ context.Context, g *ent.Grant) (*int, error) {
	return orNull(g.MaxUses), nil
}

func (r grantResolver) Status(ctx context.Context, g *ent.Grant) (grant.Status, error) {
	if status := grant.StatusOf(g, r.Store.Now()); status != grant.Active {
		return status, nil
	}
	if run, err := r.Run(ctx, g); err != nil || (run != nil && !run.Status.Live()) {
		return grant.Ended, err
	}
	if order, err := r.WorkOrder(ctx, g); err != nil || (order != nil && !order.Status.Live()) {
		return grant.Ended, err
	}
	if current, err := r.Factory(ctx, g); err != nil || current.Definition.Policies[g.Policy].Digest() != g.PolicyDigest {
		return grant.Outdated, err
	}
	return grant.Active, nil
}
