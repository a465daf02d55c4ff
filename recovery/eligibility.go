package recovery

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
)

// Check refuses a recovery that is not open on the run. An empty stopID matches any stop.
func Check(run *ent.Run, recovery domain.Recovery, stopID string) error {
	refuse := func(format string, args ...any) error { return fault.New(fault.RecoveryNotAllowed, format, args...) }
	stop := ContextOf(run)
	switch {
	case run.Status != domain.RunPaused:
		return refuse("%s", whyNotPaused(run))
	case run.Held:
		return refuse("the run's work order or factory is paused; resume that first")
	case stop.Category == CategoryUnknown:
		return refuse("this build does not know the run's stop (%s, version %d); inspect the run, or revoke it", stop.ReasonCode, stop.Version)
	case run.Unresolved > 0 && stop.RecoveryAction != Reconcile:
		// The run stopped over something else, so this is most often a parallel call that has yet to return.
		return fault.New(fault.UnresolvedDispatch,
			"the run has an action whose outcome is not known yet; if its agent is still carrying that out, try again in a moment, and otherwise reconcile it first")
	case run.Unresolved > 0:
		return runs.ErrUnresolved("the run")
	case !slices.Contains(stop.RecoveryAction.Recoveries(), recovery):
		return refuse("%s does not lift %s; %s", strings.ToLower(string(recovery)), stop.ReasonCode, remedies[stop.RecoveryAction].advice)
	case stopID != "" && stopID != stop.ID:
		return refuse("the run has stopped again since %.80q; read it again", stopID)
	}
	return nil
}

// CheckRevoke refuses a run that cannot be revoked.
func CheckRevoke(run *ent.Run) error {
	switch {
	case !run.Status.Live():
		return fault.New(fault.RunNotActive, "%s", whyNotPaused(run))
	case run.Kind != domain.WorkerRun:
		return fault.New(fault.RecoveryNotAllowed, "only a worker's run can be revoked; settle the decision instead")
	}
	return nil
}

// whyNotPaused tells the loser of a race what became of the run, and who did that if the run knows.
func whyNotPaused(run *ent.Run) string {
	verbs := map[domain.Recovery]string{domain.RecoverApprove: "approved", domain.RecoverDecline: "declined", domain.RecoverClarify: "answered"}
	switch {
	case run.Stop != nil && !run.Status.Live():
		return "the run has already ended (" + strings.TrimSuffix(domain.Excerpt(run.Stop.Message), ".") + ")"
	case !run.Status.Live():
		return "the run has already ended (" + strings.ToLower(string(run.Status)) + ")"
	case len(run.Messages) > run.EarlierMessages:
		if last := run.Messages[len(run.Messages)-1]; verbs[last.Kind] != "" {
			return "this was already " + verbs[last.Kind] + " by " + last.Author
		}
	}
	return "the run is not paused, and waits for nobody"
}

// Open lists the recoveries that the caller may use on the run now.
func Open(ctx context.Context, client *ent.Client, run *ent.Run) ([]domain.Recovery, error) {
	open := []domain.Recovery{}
	if !access.From(ctx).Can(access.Operate) {
		return open, nil
	}
	if stop := ContextOf(run); stop != nil {
		for _, recovery := range stop.RecoveryAction.Recoveries() {
			if Check(run, recovery, "") == nil {
				open = append(open, recovery)
			}
		}
	}
	if i := slices.Index(open, domain.RecoverApprove); i >= 0 {
		if _, err := withCaller(ctx, client, run, time.Time{}); fault.As(err) != nil {
			open = slices.Delete(open, i, i+1)
		} else if err != nil {
			return nil, err
		}
	}
	doubtful, err := inDoubt(ctx, client, run)
	if slices.ContainsFunc(doubtful, func(permit *ent.Permit) bool { return checkReconcile(permit) == nil }) {
		open = append(open, domain.RecoverReconcile)
	}
	return open, err
}
