package gate

import (
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// An offer is tried on at most maxTried held calls, from among the newest maxSearched attempts.
const (
	maxTried    = 500
	maxSearched = 10_000
)

// grantTrial tries a grant on recorded calls. It judges each once, though a call that waits is on the record too.
type grantTrial struct {
	service *Service
	tx      *store.Tx
	grant   *ent.Grant
	// covers has the answer for each attempt that has been tried.
	covers map[string]bool
}

func (s *Service) trialOf(tx *store.Tx, g *ent.Grant) grantTrial {
	return grantTrial{service: s, tx: tx, grant: g, covers: map[string]bool{}}
}

type waitingRun struct{ runID, stopID string }

// waiting lists the runs that hold a call which the grant covers, the longest wait first.
func (t grantTrial) waiting(ctx context.Context, exceptRunID string) (waiting []waitingRun, err error) {
	paused, err := t.tx.Run.Query().
		Where(inScope(t.grant), entrun.StatusEQ(domain.RunPaused), entrun.HeldProposalNotNil(), entrun.ApprovalRequestIsNil(), entrun.IDNEQ(exceptRunID)).
		Select(entrun.FieldStatus, entrun.FieldHeld, entrun.FieldUnresolved, entrun.FieldStop).All(ctx)
	if err != nil {
		return nil, err
	}
	byAttempt := map[string]waitingRun{}
	for _, run := range paused {
		if recovery.AwaitsRule(run) {
			byAttempt[run.Stop.AttemptID] = waitingRun{run.ID, run.Stop.ID}
		}
	}
	hasRoom := allowance.InBatches(ctx)
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(byAttempt)), replayBatch) {
		if !hasRoom(0) {
			break
		}
		covered, err := t.coveredAmong(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, attemptID := range covered {
			waiting = append(waiting, byAttempt[attemptID])
		}
	}
	return waiting, nil
}

// onRecord counts the calls that the grant would have covered, newest first.
func (t grantTrial) onRecord(ctx context.Context, offer *GrantOffer) error {
	g := t.grant
	within := entattempt.Factory(g.Factory)
	if g.RunID != "" {
		within = entattempt.RunID(g.RunID)
	}
	newestFirst := t.tx.Attempt.Query().Where(within).Order(ent.Desc(entattempt.FieldID))
	beyond, err := newestFirst.Clone().Offset(maxSearched).FirstID(ctx)
	if ent.MaskNotFound(err) != nil {
		return err
	}
	// An approved call is on the record twice, and counts as it was held.
	ids, err := newestFirst.Where(entattempt.IDGT(beyond), entattempt.RulingEQ(domain.RulingAsk), entattempt.VerdictEQ(domain.VerdictStopped),
		entattempt.HasRunWith(inScope(g))).Limit(maxTried + 1).IDs(ctx)
	if err != nil {
		return err
	}
	hasRoom := allowance.InBatches(ctx)
	for batch := range slices.Chunk(ids[:min(len(ids), maxTried)], replayBatch) {
		if !hasRoom(0) {
			break
		}
		covered, err := t.coveredAmong(ctx, batch)
		if err != nil {
			return err
		}
		offer.Asked, offer.Matched = offer.Asked+len(batch), offer.Matched+len(covered)
	}
	offer.Complete = beyond == "" && offer.Asked == len(ids)
	return nil
}

// inScope matches the runs in a grant's scope that have its policy.
func inScope(g *ent.Grant) predicate.Run {
	all := []predicate.Run{entrun.Factory(g.Factory), entrun.PolicyEQ(g.Policy), entrun.ErasedAtIsNil()}
	if g.OrderID != "" {
		all = append(all, entrun.OrderID(g.OrderID))
	}
	if g.RunID != "" {
		all = append(all, entrun.ID(g.RunID))
	}
	return entrun.And(all...)
}

// coveredAmong returns those of some held attempts that the grant covers.
func (t grantTrial) coveredAmong(ctx context.Context, attemptIDs []string) ([]string, error) {
	untried := slices.DeleteFunc(slices.Clone(attemptIDs), func(id string) bool {
		_, tried := t.covers[id]
		return tried
	})
	if len(untried) > 0 {
		if err := t.try(ctx, untried); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(attemptIDs), func(id string) bool { return !t.covers[id] }), nil
}

func (t grantTrial) try(ctx context.Context, attemptIDs []string) error {
	attempts, err := t.tx.Attempt.Query().Where(entattempt.IDIn(attemptIDs...)).WithRun().All(ctx)
	if err != nil {
		return err
	}
	calls, err := t.service.recall(ctx, t.tx, attempts)
	if err != nil {
		return err
	}
	for i, call := range calls {
		held, covers := attempts[i], false
		if call.policies.checkGrantable(held) == nil {
			if covers, err = grant.Covers(t.grant, held.Edges.Run, call.policies.current().Digest(), call.Call); err != nil {
				return err
			}
		}
		t.covers[held.ID] = covers
	}
	return nil
}
