package gate

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// GrantRequest confirms a [GrantOffer].
type GrantRequest struct {
	OfferRequest
	Code      string
	ExpiresAt *time.Time
	MaxUses   *int
}

// Granted is a new grant, the run whose held call was approved with it, and the others that it resumed.
type Granted struct {
	Grant   *ent.Grant
	Run     *ent.Run
	Settled []*ent.Run
}

// Grant approves a run's held call and allows like ones, in one commit. It then resumes the runs that wait with such a call.
func (s *Service) Grant(ctx context.Context, request GrantRequest) (*Granted, error) {
	if err := s.Restore.Check(); err != nil {
		return nil, err
	}
	var (
		g   *ent.Grant
		run *ent.Run
	)
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err := access.LockTokens(ctx, tx); err != nil {
			return err
		}
		if run, err = runs.Lock(ctx, tx, request.RunID); err != nil {
			return err
		}
		if g, err = s.draftGrant(ctx, tx, run, request.OfferRequest); err != nil {
			return err
		}
		if request.Code != codeOf(run, g) {
			return fault.New(fault.Conflict, "that is not the code of this offer: the held call, the policy or the scope is another; read the offer again")
		}
		if err := grant.Add(ctx, tx, g, grant.Limits{ExpiresAt: request.ExpiresAt, MaxUses: request.MaxUses}, run); err != nil {
			return err
		}
		if err := recovery.ApproveHeld(ctx, tx, run); err != nil {
			return err
		}
		return s.Work.RunChanged(ctx, tx, run)
	})
	if err != nil {
		return nil, err
	}
	// The grant stands, so the runs that it covers are owed their answer even if the caller has left.
	settled, err := s.settle(allowance.Exempt(context.WithoutCancel(ctx)), g, run.ID)
	return &Granted{Grant: g, Run: run, Settled: settled}, err
}

// settle resumes waiting runs, oldest first, but approves nothing. Each proposes its call again, and that
// passes the whole gate: so a grant that has ended meanwhile gives no permit, and the run is held again.
func (s *Service) settle(ctx context.Context, g *ent.Grant, exceptRunID string) (settled []*ent.Run, err error) {
	var waiting []waitingRun
	err = s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		waiting, err = s.trialOf(tx, g).waiting(ctx, exceptRunID)
		return err
	})
	for _, held := range waiting {
		if g.MaxUses > 0 && len(settled) == g.MaxUses {
			break
		}
		run, err := runs.Change(ctx, s.Store, held.runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
			if err := recovery.ResumeGranted(ctx, tx, run, held.stopID, g.ID); err != nil {
				return err
			}
			return s.Work.RunChanged(ctx, tx, run)
		})
		if err == nil {
			settled = append(settled, run)
		} else if !fault.Is(err, fault.RecoveryNotAllowed) { // Someone else has answered it.
			return settled, err
		}
	}
	return settled, err
}
