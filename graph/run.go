package graph

import (
	"context"
	"encoding/json"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence/export"
	"github.com/andon/andon/internal/storage/search"
	"github.com/andon/andon/recovery"
)

func (queryResolver) Run(ctx context.Context, id string) (*ent.Run, error) {
	return visible(ctx, &loadersOf(ctx).runs, id)
}

func (r queryResolver) Runs(ctx context.Context, given *model.RunFilter, first *int, after *string, last *int, before *string) (*model.RunConnection, error) {
	f := orZero(given)
	where := reachable(ctx, factoryColumn, f.Factory).key(entrun.FieldOrderID, f.WorkOrderID)
	where = where.search(search.Query.Runs, f.Search).by(search.RunsOf, f.Person)
	if f.FailureCode != nil && f.Status == nil {
		f.Status = []domain.RunStatus{domain.RunFailed} // Only these have a code, and an index leads to them.
	}
	where = where.is(entrun.FieldFailureCode, f.FailureCode)
	// The runs' index of statuses is in order of queue, so it cannot give the newest few of a common status.
	if f.Status != nil && where.sought == nil && f.Since == nil && f.Until == nil {
		where.sought, f.Status = []search.Condition{search.RunsIn(f.Status)}, nil
	}
	where = inStatus(oneOf(where, entrun.FieldKind, f.Kind), f.Status, f.Since, f.Until)
	return page(ctx, r.limits, r.Store.Read.Run.Query(), where, window{domain.RunID, first, after, last, before})
}

func (r mutationResolver) RunClaim(ctx context.Context, input work.TakeRequest) (*runs.Lease, error) {
	ctx, stop := r.Tokens.Watch(ctx)
	defer stop()
	lease, err := r.Work.Take(r.keepingRows(ctx), input)
	return &lease, err
}

func (r mutationResolver) RunAttach(ctx context.Context, input runs.AttachRequest) (*runs.Lease, error) {
	ctx, stop := r.Tokens.Watch(ctx)
	defer stop()
	lease, err := r.Runs.Attach(ctx, input)
	return &lease, err
}

func runPayload(run *ent.Run, err error) (*model.RunPayload, error) {
	return &model.RunPayload{Run: run}, err
}

func (r mutationResolver) RunHeartbeat(ctx context.Context, input work.Heartbeat) (*model.RunPayload, error) {
	return runPayload(r.Work.Heartbeat(ctx, input))
}

func (r mutationResolver) RunComplete(ctx context.Context, input work.Result) (*model.RunPayload, error) {
	return runPayload(r.Work.Complete(r.keepingRows(ctx), input))
}

func (r mutationResolver) RunFail(ctx context.Context, input work.FailureReport) (*model.RunPayload, error) {
	return runPayload(r.Work.Fail(ctx, input))
}

func (r mutationResolver) RunRetry(ctx context.Context, input model.RunRetryInput) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Retry(ctx, input.RunID, orZero(input.StopID)))
}

func (r mutationResolver) RunClarify(ctx context.Context, input model.RunMessageInput) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Clarify(ctx, input.RunID, input.Message, orZero(input.StopID)))
}

func (r mutationResolver) RunApprove(ctx context.Context, input model.RunApproveInput) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Approve(ctx, input.RunID, input.ActionDigest, orZero(input.StopID)))
}

func (r mutationResolver) RunDecline(ctx context.Context, input model.RunMessageInput) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Decline(ctx, input.RunID, input.Message, orZero(input.StopID)))
}

func (r mutationResolver) RunReconcile(ctx context.Context, input recovery.Reconciliation) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Reconcile(ctx, input))
}

func (r mutationResolver) RunRevoke(ctx context.Context, input model.RunInput) (*model.RunPayload, error) {
	return runPayload(r.Recovery.Revoke(ctx, input.RunID))
}

func (runResolver) Factory(ctx context.Context, run *ent.Run) (*factory.Current, error) {
	return loadersOf(ctx).factories.load(ctx, run.Factory)
}

func (r runResolver) Produces(ctx context.Context, run *ent.Run) ([]string, error) {
	current, err := r.Factory(ctx, run)
	if err != nil || current == nil {
		return nil, err
	}
	if station := current.Definition.Station(definition.ParseRoute(run.Station, "")); station != nil {
		return station.Produces, nil
	}
	return nil, nil
}

func (r runResolver) IsLast(ctx context.Context, run *ent.Run) (bool, error) {
	current, err := r.Factory(ctx, run)
	if err != nil || current == nil || run.CardID == "" || run.CardID != run.PieceID {
		return false, err
	}
	return current.Definition.IsLastTurn(definition.ParseRoute(run.Station, ""), run.Queue), nil
}

func (runResolver) Card(ctx context.Context, run *ent.Run) (*ent.Card, error) {
	return loadersOf(ctx).cards.load(ctx, run.CardID)
}

func (runResolver) Decision(ctx context.Context, run *ent.Run) (*ent.Decision, error) {
	return loadersOf(ctx).decisions.load(ctx, decisionOf(run))
}

func decisionOf(run *ent.Run) string {
	if run.Kind != domain.SupervisorRun {
		return ""
	}
	return run.JobID
}

func (r runResolver) Evidence(ctx context.Context, run *ent.Run, disclose bool) (string, error) {
	exported, err := export.Exporter{Store: r.Store, Notary: r.Notary, Disclose: disclose}.Run(ctx, run.ID)
	if err != nil {
		return "", err
	}
	line, err := json.Marshal(exported.Export)
	return string(line), err
}

func (r runResolver) Memory(ctx context.Context, run *ent.Run) ([]*ent.Note, error) {
	return factory.NotesAt(ctx, r.Store.Read, run.Factory, run.Notes)
}

func (runResolver) LeaseSeconds(_ context.Context, run *ent.Run) (*float64, error) {
	return orNull(run.LeaseTerm.Seconds()), nil
}

func (runResolver) StopContext(_ context.Context, run *ent.Run) (*recovery.Context, error) {
	return recovery.ContextOf(run), nil
}

func (r runResolver) OpenRecoveries(ctx context.Context, run *ent.Run) ([]domain.Recovery, error) {
	return recovery.Open(ctx, r.Store.Read, run)
}

func (runResolver) Usage(_ context.Context, run *ent.Run) (*domain.Usage, error) {
	return new(budget.Of(run)), nil
}
