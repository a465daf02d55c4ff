package work

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/excerpt"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/runlog"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// LogRequest is output for a run's log.
type LogRequest struct {
	RunID string
	Log   runlog.Batch
}

// AppendLog takes output from a run's holder, whatever has become of the run.
func (s *Service) AppendLog(ctx context.Context, request LogRequest) (*ent.Run, error) {
	return s.report(ctx, runs.LockOwn, request.RunID, nil, &request.Log, func(context.Context, *store.Tx, *ent.Run, budget.Accounts) error { return nil })
}

// spentMore compares two totals of one run, which never go down.
func spentMore(before, after domain.Usage) bool { return !reflect.DeepEqual(before, after) }

// failResult fails a run whose result missed. If the fault is in its work, its output may say why.
func failResult(ctx context.Context, tx *store.Tx, run *ent.Run, miss domain.Failure) error {
	reason := recovery.Failed(miss.Code, "%s", tx.Secrets().Text(miss.Message)) // It may quote an artifact.
	if miss.Code != domain.CodeHandoffRefused {
		output, err := runlog.Output(ctx, tx, run)
		if err != nil {
			return err
		}
		reason = withExcerpt(reason, "Its output says:", excerpt.Of(output))
	}
	recovery.Stop(tx, run, reason)
	return nil
}

// stopStalled gives up on a run, and says how far its program had come.
func stopStalled(tx *store.Tx, run *ent.Run, output string, reason recovery.Reason) {
	recovery.Stop(tx, run, withExcerpt(reason, "It last printed:", excerpt.OfStalled(output)))
}

func withExcerpt(reason recovery.Reason, lead string, found excerpt.Excerpt) recovery.Reason {
	if found.Gist != "" {
		reason.Message = found.Below(reason.Message + " " + lead + " " + found.Gist)
	}
	return reason
}

// explain puts the output below a worker's message. One of several lines has its own account already.
func explain(ctx context.Context, tx *store.Tx, run *ent.Run, message string) (string, error) {
	if strings.Contains(strings.TrimSpace(message), "\n") {
		return message, nil
	}
	output, err := runlog.Output(ctx, tx, run)
	found := excerpt.Of(output)
	return found.Below(cmp.Or(message, found.Gist)), err
}
