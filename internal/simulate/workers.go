package simulate

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

const (
	heartbeatsPerLease = 3
	// placeholder stands for an artifact that a station produces and the script does not give.
	placeholder = `"simulated"`
)

// workers plays as many workers as there are runs.
type workers struct {
	running []*activeRun
	// ignored holds the runs for which no worker comes. Their queues stand still until they fail.
	ignored map[string]bool
}

// activeRun is a run that a worker holds.
type activeRun struct {
	run    *ent.Run
	holder access.Caller
	result *stationResult
	// endsAt is nil for a worker that hangs, and heartbeatAt for one whose heartbeats can change nothing.
	endsAt, heartbeatAt *time.Time
}

// nextResult returns the first line that suits a visit to a station, or nil. The caller counts its use.
func (s *simulation) nextResult(station, cardID, queue string) *stationResult {
	for _, line := range s.results[definition.ParseRoute(station, "")] {
		if s.used.left(&line.scriptLine) && line.suits(s.cards[cardID].item) && (line.queue == "" || line.queue == queue) {
			return line
		}
	}
	return nil
}

// claimRun starts the oldest run for which a worker comes.
func (s *simulation) claimRun(ctx context.Context) (bool, error) {
	holds, err := s.holds(ctx)
	if err != nil {
		return false, err
	}
	offered := entrun.Withheld(false)
	for _, hold := range holds {
		if hold.Kind == domain.HoldNoWorker { // Asking ends it.
			offered = entrun.Or(offered, entrun.Queue(hold.Queue))
		}
	}
	if capped, err := s.capHold(ctx); capped != nil || err != nil {
		return false, err
	}
	for unserved := []string{}; ; {
		run, err := s.engine.Store.Read.Run.Query().Where(
			entrun.OrderID(s.orderID), entrun.StatusEQ(domain.RunQueued), entrun.Held(false), offered,
			entrun.AvailableAtLTE(s.now()), entrun.QueueNotIn(unserved...),
		).Order(ent.Asc(entrun.FieldID)).First(ctx)
		if err != nil {
			return false, ent.MaskNotFound(err)
		}
		if next := s.nextResult(run.Station, run.CardID, run.Queue); next != nil && next.behaviour == absent && !s.ignored[run.ID] {
			s.used[&next.scriptLine]++
			s.ignored[run.ID] = true
		}
		if s.ignored[run.ID] {
			unserved = append(unserved, run.Queue)
			continue
		}
		lease, err := s.engine.Work.Take(ctx, work.TakeRequest{Factory: run.Factory, Queue: run.Queue})
		if lease.Run == nil || err != nil {
			return true, err // A budget stopped it.
		}
		return true, s.startRun(ctx, lease)
	}
}

func (s *simulation) startRun(ctx context.Context, lease runs.Lease) (err error) {
	run := lease.Run
	begun := &activeRun{run: run, result: &stationResult{behaviour: answers}}
	if next := s.nextResult(run.Station, run.CardID, run.Queue); next != nil {
		s.used[&next.scriptLine]++
		begun.result = next
	}
	if run.Policy != "" {
		s.notef("The rules of the policy %s were not tried: a simulated worker proposes no actions.", run.Policy)
	}
	switch begun.result.behaviour {
	case lost, absent:
		return nil
	case answers:
		begun.endsAt = new(s.now().Add(begun.result.takes))
		if err := s.keepTalking(ctx, run); err != nil {
			return err
		}
	}
	if begun.holder, err = s.engine.Tokens.Authenticate(ctx, lease.Credential); err != nil {
		return err
	}
	s.running = append(s.running, begun)
	return s.keepLease(ctx, begun)
}

// keepTalking lifts a run's limit on silence, which comes to the same as printing all the while.
func (s *simulation) keepTalking(ctx context.Context, run *ent.Run) error {
	if run.SilentAt == nil {
		return nil
	}
	_, err := runs.Change(ctx, s.engine.Store, run.ID, func(_ context.Context, _ *store.Tx, run *ent.Run) error {
		run.Silence, run.SilentAt = 0, nil
		return nil
	})
	return err
}

// keepLease sends heartbeats only where one could find a budget's time spent. Elsewhere it lifts
// the lease, which comes to the same, so that a run of hours does not cost thousands of them.
func (s *simulation) keepLease(ctx context.Context, active *activeRun) error {
	policy := s.factory.Policies[active.run.Policy]
	switch {
	case domain.Due(active.endsAt, s.now()):
		return nil
	case s.order.Budget.Time != nil || (policy != nil && policy.Budget.Time != nil):
		active.heartbeatAt = new(s.now().Add(active.run.LeaseTerm / heartbeatsPerLease))
		return nil
	}
	return s.engine.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.Run.Set(ctx, entrun.FieldLeaseExpiresAt, nil, entrun.ID(active.run.ID))
		return err
	})
}

// reportRun sends the first result or heartbeat that is due. A worker whose run has ended gives up.
func (s *simulation) reportRun(ctx context.Context) (bool, error) {
	i := slices.IndexFunc(s.running, func(active *activeRun) bool {
		return domain.Due(active.endsAt, s.now()) || domain.Due(active.heartbeatAt, s.now())
	})
	if i < 0 {
		return false, nil
	}
	active := s.running[i]
	asHolder := access.With(ctx, active.holder)
	var err error
	if domain.Due(active.endsAt, s.now()) {
		err = s.finish(asHolder, active.run, active.result)
	} else if run, refusal := s.engine.Work.Heartbeat(asHolder, work.Heartbeat{RunID: active.run.ID}); refusal != nil {
		err = refusal
	} else if run.Status == domain.RunRunning {
		return true, s.keepLease(ctx, active)
	}
	s.running = slices.Delete(s.running, i, i+1)
	if fault.Is(err, fault.RunNotActive) {
		return true, nil
	}
	return true, err
}

func (s *simulation) finish(ctx context.Context, run *ent.Run, with *stationResult) error {
	if with.failure != "" {
		_, err := s.engine.Work.Fail(ctx, work.FailureReport{
			RunID: run.ID, Code: with.failure, Message: with.message, RetryAfter: new(s.now().Add(with.retryAfter)), Usage: &with.usage,
		})
		return err
	}
	station := s.factory.Station(definition.ParseRoute(run.Station, ""))
	artifacts := map[string]json.RawMessage{}
	for _, name := range station.Produces {
		if _, made := run.Artifacts[name]; !made { // An earlier member of its crew may have.
			artifacts[name] = json.RawMessage(placeholder)
		}
	}
	if len(station.Checks) > 0 && len(with.artifacts)+len(run.Artifacts) == 0 {
		s.notef("A run at %s had no scripted artifacts, so its checks saw only placeholders. Give it some under results.", run.Station)
	}
	maps.Copy(artifacts, with.artifacts)
	_, err := s.engine.Work.Complete(ctx, work.Result{RunID: run.ID, Artifacts: json.RawMessage(encode(artifacts)), Route: with.route, Usage: &with.usage})
	return err
}
