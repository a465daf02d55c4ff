package work

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/presence"
	"github.com/andon/andon/internal/engine/runlog"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

const (
	maxRetryAfter = 24 * time.Hour
	maxCodeLength = 100
)

// Heartbeat is a worker's sign of life.
type Heartbeat struct {
	RunID string
	Usage *budget.UsageInput
	Log   *runlog.Batch
}

// Heartbeat keeps a lease. On a paused run it succeeds, so that the worker learns of the pause.
func (s *Service) Heartbeat(ctx context.Context, beat Heartbeat) (*ent.Run, error) {
	return s.report(ctx, runs.LockOwn, beat.RunID, beat.Usage, beat.Log, func(ctx context.Context, tx *store.Tx, run *ent.Run, accounts budget.Accounts) error {
		if run.Status == domain.RunPaused {
			return nil
		}
		if err := runs.RequireRunning(ctx, tx, run); err != nil {
			return store.CommitAnyway(err)
		}
		runs.RenewLease(run, tx.Now)
		accounts, err := accounts.WithTotal(ctx, tx)
		if err != nil {
			return err
		}
		exhausted := accounts.Exhausted(budget.ToGoOn)
		if exhausted == "" {
			return nil
		}
		recovery.Stop(tx, run, recovery.OverBudget(exhausted))
		return s.RunChanged(ctx, tx, run)
	})
}

// Result is a worker's report of success.
type Result struct {
	RunID     string             `json:"-"`
	Artifacts json.RawMessage    `json:"artifacts"`
	Route     string             `json:"route"`
	Usage     *budget.UsageInput `json:"usage"`
	Log       *runlog.Batch      `json:"log"`
	// Commits are its piece's own change so far.
	Commits *domain.Commits `json:"-"`
	// Withdraw has a run with no card give up the approval that it waits for.
	Withdraw bool `json:"withdraw"`
}

// Complete ends a run, or a crew member's turn. A result that misses its station's contract
// fails the run, and is not an error.
func (s *Service) Complete(ctx context.Context, result Result) (*ent.Run, error) {
	var artifacts domain.Artifacts
	if result.Artifacts != nil && json.Unmarshal(result.Artifacts, &artifacts) != nil {
		return nil, fault.New(fault.InvalidInput, `artifacts must be an object of values by name, such as {"patch": "…"}`)
	}
	if c := result.Commits; c != nil && (!domain.IsCommit(c.Base) || !domain.IsCommit(c.Tip)) {
		return nil, fault.New(fault.InvalidInput, "commits must have the full IDs of a base and a tip")
	}
	probed := false
	complete := concluding(func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if run.Unresolved > 0 {
			return store.CommitAnyway(runs.ErrUnresolved("the run " + run.ID))
		}
		if approval := runs.OutstandingApproval(run); approval != nil {
			return s.stopUnfinished(ctx, tx, run, *approval)
		}
		run.Artifacts = merged(run.Artifacts, artifacts)
		if run.CardID == "" {
			runs.Complete(tx, run)
		}
		return s.changeCardOf(ctx, tx, run, func(ctx context.Context, piece *Piece, card *ent.Card) error {
			piece.Root().Commits = cmp.Or(result.Commits, piece.Root().Commits)
			probed = piece.isProbe(run)
			if miss := piece.complete(card, run, result.Route); miss != nil {
				return failResult(ctx, tx, run, *miss)
			}
			return nil
		})
	})
	ctx = s.Store.SearchAhead(ctx, result.Artifacts)
	run, err := s.report(ctx, runs.LockOwnWithCard, result.RunID, result.Usage, runlog.Closing(result.Log), func(ctx context.Context, tx *store.Tx, run *ent.Run, accounts budget.Accounts) error {
		if result.Withdraw && recovery.CanWithdraw(run) {
			if err := recovery.Withdraw(ctx, tx, run, "its agent has finished"); err != nil {
				return err
			}
		}
		return complete(ctx, tx, run, accounts)
	})
	if probed && err == nil {
		_ = s.tendHolds(ctx, run.Factory) // If this fails, the next sweep ends the hold.
	}
	return run, err
}

// stopUnfinished keeps a run from passing for done when it has left out an action that a person approved.
func (s *Service) stopUnfinished(ctx context.Context, tx *store.Tx, run *ent.Run, approval domain.Approval) error {
	if run.CardID == "" {
		return recovery.ReturnApproval(ctx, tx, run, approval, "the agent finished without it")
	}
	recovery.Stop(tx, run, recovery.Failed(string(recovery.ApprovalUnused),
		"The worker finished without carrying out the action that %s approved. It must wait for the answer, and propose the action again.", approval.By))
	return s.RunChanged(ctx, tx, run)
}

// FailureReport is a worker's report of failure.
type FailureReport struct {
	RunID      string
	Code       string
	Message    string
	RetryAfter *time.Time
	Usage      *budget.UsageInput
	Log        *runlog.Batch
}

// CheckFailureCode refuses what a worker cannot report as a failure's code.
func CheckFailureCode(code string) error {
	if domain.Blank(code) || len(code) > maxCodeLength {
		return fault.New(fault.InvalidInput, "code must have 1 to %d bytes, such as RUNTIME_ERROR; put the details in message", maxCodeLength)
	}
	return nil
}

// Fail ends a run in failure.
func (s *Service) Fail(ctx context.Context, report FailureReport) (*ent.Run, error) {
	if err := CheckFailureCode(report.Code); err != nil {
		return nil, err
	}
	report.Code, report.Message = s.Store.Secrets.Text(report.Code), s.Store.Secrets.Text(report.Message)
	var (
		failed *ent.Card
		probed bool
	)
	run, err := s.report(ctx, runs.LockOwnWithCard, report.RunID, report.Usage, runlog.Closing(report.Log), concluding(func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		// A card's failure meets the ladder, and its next run asks again. Nobody would hear of this one.
		if approval := runs.OutstandingApproval(run); approval != nil && run.CardID == "" {
			return recovery.ReturnApproval(ctx, tx, run, *approval, "the agent failed first, with "+report.Code)
		}
		if at := report.RetryAfter; at != nil && at.After(tx.Now) {
			run.RetryAfter = new(tx.Now.Add(min(at.Sub(tx.Now), maxRetryAfter).Truncate(time.Microsecond)))
		}
		message, err := explain(ctx, tx, run, report.Message)
		if err != nil {
			return err
		}
		recovery.Stop(tx, run, recovery.Reason{Code: recovery.RunFailed, Source: domain.SourceExecutor, FailureCode: report.Code, Message: message})
		return s.changeCardOf(ctx, tx, run, func(_ context.Context, piece *Piece, card *ent.Card) error {
			failed, probed = card, piece.isProbe(run)
			return nil
		})
	}))
	// A hold begins or ends before this worker asks for more. The failure is on record either way, and a job or a sweep looks again.
	switch {
	case err != nil || failed == nil:
	case failed.Likeness != "":
		_ = s.reviewHolds(ctx, run.Factory, failed.Likeness)
	case probed:
		_ = s.tendHolds(ctx, run.Factory)
	}
	return run, err
}

// runLock locks the caller's run, and loads as much around it as a report needs.
type runLock func(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error)

// reported is the change that a holder's report makes to its locked run.
type reported func(context.Context, *store.Tx, *ent.Run, budget.Accounts) error

// concluding is the change that a result makes. One that comes late is refused, on the record.
func concluding(change func(context.Context, *store.Tx, *ent.Run) error) reported {
	return func(ctx context.Context, tx *store.Tx, run *ent.Run, _ budget.Accounts) error {
		if err := runs.RequireRunning(ctx, tx, run); fault.As(err) != nil {
			tx.Record(run.ID, "result.discarded", store.Data{"status": run.Status})
			return store.CommitAnyway(err)
		} else if err != nil {
			return err
		}
		return change(ctx, tx, run)
	}
}

// report applies what a run's holder says. Its usage and its output count whatever has become of the run.
func (s *Service) report(ctx context.Context, lock runLock, runID string, usage *budget.UsageInput, output *runlog.Batch, change reported) (run *ent.Run, err error) {
	totals, err := usage.Parse()
	if err != nil {
		return nil, err
	}
	batch, err := runlog.Prepare(s.Store.Secrets, output)
	if err != nil {
		return nil, err
	}
	var reviewCapOf string
	err = s.Store.UpdateBatched(ctx, store.Reports, func(ctx context.Context, tx *store.Tx) error {
		if run, err = lock(ctx, tx, runID); err != nil {
			return err
		}
		s.Workers.See(presence.HolderOf(run), tx.Now)
		accounts, err := budget.LoadToReport(ctx, tx, s.Factories, run, totals)
		if err != nil {
			return err
		}
		before := budget.Of(run)
		if accounts.Report(totals); accounts.CapNeedsReview() {
			reviewCapOf = run.Factory
		}
		if batch != nil || spentMore(before, budget.Of(run)) {
			runs.NoteActivity(run, tx.Now)
		}
		if batch != nil {
			if err := runlog.Append(ctx, tx, run, batch); err != nil {
				return err
			}
		}
		return change(ctx, tx, run, accounts)
	})
	if reviewCapOf != "" {
		_ = s.ReviewCap(ctx, reviewCapOf) // If this fails, the next sweep begins the hold.
	}
	return run, err
}
