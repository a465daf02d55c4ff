package graph

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/recovery"
)

func (queryResolver) Attempt(ctx context.Context, id string) (*ent.Attempt, error) {
	return visible(ctx, &loadersOf(ctx).attempts, id)
}

func (r queryResolver) PolicyReplay(ctx context.Context, input gate.ReplayRequest) (*gate.Replay, error) {
	replay, err := inPool(ctx, r.parsers, func() (*gate.Replay, error) {
		draft, err := r.Engine.Factories.Parse(configure.Draft{Source: input.Definition})
		if err != nil {
			return nil, err
		}
		return r.Gate.Replay(ctx, draft, input)
	})
	if err != nil {
		return nil, err
	}
	for _, change := range replay.Changes {
		loadersOf(ctx).expectLinks(change.Attempt)
	}
	return replay, nil
}

func (r runResolver) UnresolvedDispatches(ctx context.Context, run *ent.Run) ([]*ent.Permit, error) {
	return runs.Unresolved(ctx, r.Store.Read, run)
}

func (r runResolver) ReconciledDispatches(ctx context.Context, run *ent.Run) ([]*ent.Permit, error) {
	return recovery.Reconciled(ctx, r.Store.Read, run)
}

func (r runResolver) HeldRepeats(ctx context.Context, run *ent.Run) (*ent.Permit, error) {
	if stop := recovery.ContextOf(run); stop == nil || stop.RecoveryAction != recovery.Approve {
		return nil, nil
	}
	held, err := loadersOf(ctx).attempts.load(ctx, run.Stop.AttemptID)
	if held == nil {
		return nil, err
	}
	if held.RepeatsID == "" {
		return recovery.Confirmed(ctx, r.Store.Read, run)
	}
	return loadersOf(ctx).permits.load(ctx, held.RepeatsID)
}

func (r runResolver) Attempts(ctx context.Context, run *ent.Run, first *int, after *string, last *int, before *string) (*model.AttemptConnection, error) {
	return page(ctx, r.limits, r.Store.Read.Attempt.Query(), filter{}.and(entattempt.RunID(run.ID)), window{domain.AttemptID, first, after, last, before})
}

func (r runResolver) Events(ctx context.Context, run *ent.Run, first *int, after *string, last *int, before *string) (*model.SignedEventConnection, error) {
	return page(ctx, r.limits, r.Store.Read.Event.Query(), filter{}.and(event.Subject(run.ID)), window{domain.EventID, first, after, last, before})
}

func (attemptResolver) Run(ctx context.Context, attempt *ent.Attempt) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, attempt.RunID)
}

func (attemptResolver) Observation(ctx context.Context, attempt *ent.Attempt) (seen *runs.Observation, err error) {
	stored, err := loadersOf(ctx).observations.load(ctx, attempt.ObservationID)
	if stored != nil {
		err = json.Unmarshal(stored.Content, &seen)
	}
	return seen, err
}

func (attemptResolver) Guardian(_ context.Context, attempt *ent.Attempt) (*model.GuardianJudgment, error) {
	if attempt.Guardian == "" {
		return nil, nil
	}
	return &model.GuardianJudgment{Agent: attempt.Guardian, Judgment: orNull(attempt.Judgment), Reason: orNull(attempt.JudgmentReason)}, nil
}

func (attemptResolver) Classification(_ context.Context, attempt *ent.Attempt) (*model.Classification, error) {
	return &model.Classification{
		Ruling: orNull(attempt.Ruling), RulingReason: orNull(attempt.RulingReason), Effect: orNull(attempt.Effect), Waived: orNull(attempt.Waived),
		Verdict: orNull(attempt.Verdict), Reason: orNull(attempt.Reason), StopContext: recovery.Explain(attempt.Stop),
	}, nil
}

func (attemptResolver) Permit(ctx context.Context, attempt *ent.Attempt) (*ent.Permit, error) {
	return loadersOf(ctx).permits.load(ctx, attempt.PermitID)
}

func (permitResolver) Run(ctx context.Context, permit *ent.Permit) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, permit.RunID)
}

func (permitResolver) Proposal(ctx context.Context, permit *ent.Permit) (*domain.Proposal, error) {
	attempt, err := loadersOf(ctx).attempts.load(ctx, permit.AttemptID)
	if err != nil {
		return nil, err
	}
	return attempt.Proposal, nil
}

func (permitResolver) Claimed(_ context.Context, permit *ent.Permit) (bool, error) {
	return permit.Status == domain.PermitClaimed, nil
}

func (permitResolver) Receipts(ctx context.Context, permit *ent.Permit) ([]*ent.Receipt, error) {
	return loadersOf(ctx).receipts.load(ctx, permit.ID)
}

func (permitResolver) Statement(ctx context.Context, permit *ent.Permit) (*ent.Receipt, error) {
	if permit.StatementID == "" {
		return nil, nil
	}
	receipts, err := loadersOf(ctx).receipts.load(ctx, permit.ID)
	if i := slices.IndexFunc(receipts, func(receipt *ent.Receipt) bool { return receipt.ID == permit.StatementID }); i >= 0 {
		return receipts[i], nil
	}
	return nil, err
}

func (r inboxEntryResolver) Dispatches(ctx context.Context, entry *ent.InboxEntry) ([]*ent.Permit, error) {
	if entry.PieceID == "" && entry.RunID == "" {
		return nil, nil
	}
	return recovery.Questioned(ctx, r.Store.Read, entry.PieceID, entry.RunID)
}

func (inboxEntryResolver) Permit(ctx context.Context, entry *ent.InboxEntry) (*ent.Permit, error) {
	return loadersOf(ctx).permits.load(ctx, permitOf(entry))
}

func permitOf(entry *ent.InboxEntry) string {
	if entry.Kind != domain.InboxDispatch {
		return ""
	}
	return entry.SubjectID
}

func (r runResolver) Catalog(ctx context.Context, run *ent.Run) ([]*model.CatalogAction, error) {
	listings, err := r.Gate.Catalog(ctx, run)
	actions := make([]*model.CatalogAction, len(listings))
	for i, listing := range listings {
		actions[i] = &model.CatalogAction{Name: listing.Name, Effect: listing.Effect, Arguments: listing.Schema()}
	}
	return actions, err
}
