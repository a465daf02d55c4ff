package robustness

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
)

// shift is a run in a worker's hands. The worker may go on long after the run has ended.
type shift struct {
	run *ent.Run
	ctx context.Context
	// last is the action that it will propose again after a pause.
	last *gate.Action
}

func (w *world) worker() context.Context { return w.as("worker", domain.RoleWorker) }

// holding meets no fault, even in a rush: it is the world's own read.
func (w *world) holding(lease runs.Lease) context.Context {
	defer w.pending.Store(w.pending.Swap(nil))
	caller, err := w.Tokens.Authenticate(w.t.Context(), lease.Credential)
	require.NoError(w.t, err, "the credential of an acknowledged lease")
	return access.With(w.t.Context(), caller)
}

func (w *world) begin(lease runs.Lease) {
	if lease.Credential != "" {
		w.shifts = append(w.shifts, &shift{run: lease.Run, ctx: w.holding(lease)})
	}
}

func (w *world) queued() []*ent.Run {
	return all(w, w.db.Run.Query().Where(entrun.StatusEQ(domain.RunQueued), entrun.AvailableAtLTE(w.now())))
}

func (w *world) holds() domain.Holds { return all(w, w.db.Factory.Query())[0].Holds }

func (w *world) claim() bool {
	return withOne(w.dice, w.queued(), func(run *ent.Run) { w.claimFrom(run.Queue) })
}

func (w *world) claimFrom(queue string) {
	var lease runs.Lease
	if w.insist("claim", func(key string) (err error) {
		lease, err = w.Work.Take(w.worker(), work.TakeRequest{Factory: factoryName, Queue: queue, IdempotencyKey: key})
		return err
	}) != nil || lease.Run == nil {
		return
	}
	w.requireInService("a run")
	if w.begin(lease); w.rushing {
		return
	}

	// The record does not date each report of tokens, so only here can all of them be held to the budget.
	order := all(w, w.db.WorkOrder.Query().Where(workorder.ID(lease.Run.OrderID)))[0]
	var tokens int64
	for _, run := range all(w, w.db.Run.Query().Where(entrun.OrderID(order.ID), entrun.InputTokensNotNil())) {
		tokens += *run.InputTokens
	}
	if order.Budget != nil && order.Budget.Tokens != nil {
		require.Less(w.t, tokens, *order.Budget.Tokens, "a run was handed out on a spent budget")
	}
	require.Equal(w.t, domain.OrderOpen, order.Status, "a run was handed out")
	// A hold for failures keeps only the stations at which they came.
	if hold := w.holds().On(queue); hold != nil && (hold.Kind != domain.HoldFailures || slices.Contains(hold.Stations, lease.Run.Station)) {
		require.Equal(w.t, hold.ProbeID, lease.Run.ID, "a held queue handed out a run that is not its probe")
	}
}

func (w *world) startAlone() bool {
	var lease runs.Lease
	if w.insist("start a run", func(key string) (err error) {
		lease, err = w.Gate.Start(w.worker(), gate.StartRequest{Factory: factoryName, Policy: "money", Task: "Pay"}, key)
		return err
	}) == nil {
		w.begin(lease)
	}
	return true
}

// work has one worker take its next step.
func (w *world) work() bool {
	return withOne(w.dice, w.shifts, func(s *shift) {
		var err error
		switch roll := w.IntN(100); {
		case roll < 3:
			w.dismiss(s) // It dies.
		case roll < 8:
			err = w.try("heartbeat", func() error {
				_, err := w.Work.Heartbeat(s.ctx, work.Heartbeat{RunID: s.run.ID, Usage: w.usage()})
				return err
			})
		case roll < 60 && s.run.Policy != "":
			err = w.attempt(s)
		case w.chance(0.5):
			err = w.complete(s, pick(w.dice, `{"report": "sound"}`, `{"report": "sound"}`, `{"report": "flawed"}`, `{}`), pick(w.dice, "", "", "", "s0", intakeOf(1), "nowhere"))
		default:
			err = w.fail(s)
		}
		if fault.Is(err, fault.Unauthenticated) || fault.Is(err, fault.RunNotActive) {
			w.attach(s)
		}
	})
}

func (w *world) usage() *budget.UsageInput {
	tokens := w.Int64N(100)
	return &budget.UsageInput{InputTokens: &tokens, Cost: new(fmt.Sprintf("0.%02d", tokens))}
}

func (w *world) dismiss(s *shift) {
	w.shifts = slices.DeleteFunc(w.shifts, func(other *shift) bool { return other == s })
}

// conclude sends a result. Now and then the worker stays, and sends another.
func (w *world) conclude(s *shift, what string, send func() (*ent.Run, error)) error {
	err := w.try(what, func() error {
		_, err := send()
		return err
	})
	if err == nil && w.chance(0.9) {
		w.dismiss(s)
	}
	return err
}

func (w *world) complete(s *shift, artifacts, route string) error {
	result := work.Result{RunID: s.run.ID, Artifacts: json.RawMessage(artifacts), Route: route, Usage: w.usage()}
	return w.conclude(s, "complete", func() (*ent.Run, error) { return w.Work.Complete(s.ctx, result) })
}

func (w *world) fail(s *shift) error {
	report := work.FailureReport{RunID: s.run.ID, Code: pick(w.dice, "RUNTIME_ERROR", "CHECK_FAILED", "EVALUATION_FAILED"), Usage: w.usage()}
	if w.chance(0.15) {
		report.Code, report.RetryAfter = domain.CodeProviderFailed, new(w.now().Add(pick(w.dice, time.Second, time.Minute, time.Hour)))
	}
	return w.conclude(s, fmt.Sprint("fail with ", report.Code), func() (*ent.Run, error) { return w.Work.Fail(s.ctx, report) })
}

func (w *world) attach(s *shift) {
	var lease runs.Lease
	err := w.try("attach", func() (err error) {
		lease, err = w.Runs.Attach(w.worker(), runs.AttachRequest{RunID: s.run.ID, ClaimNumber: s.run.ClaimNumber})
		return err
	})
	if err == nil && lease.Credential != "" {
		s.ctx = w.holding(lease)
	} else if fault.As(err) != nil {
		w.dismiss(s)
	}
}
