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
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

const (
	beatsPerLease = 3
	// placeholder stands for an artifact that a station produces and the script does not give.
	placeholder = `"simulated"`
)

// workers plays as many workers as there are runs.
type workers struct {
	shifts []*shift
	// shunned holds the runs for which no worker comes. Their queues stand still until they fail.
	shunned map[string]bool
}

// shift is a run that a worker holds.
type shift struct {
	run    *ent.Run
	holder access.Caller
	result *result
	// endsAt is nil for a worker that hangs, and beatsAt for one whose heartbeats can change nothing.
	endsAt, beatsAt *time.Time
}

// nextResult returns the first line that suits a go at a station, or nil. The caller counts its use.
func (s *simulation) nextResult(station, cardID, queue string) *result {
	for _, line := range s.results[definition.ParseRoute(station, "")] {
		if s.used.left(&line.cue) && line.suits(s.cards[cardID].item) && (line.queue == "" || line.queue == queue) {
			return line
		}
	}
	return nil
}

// claim starts the oldest run for which a worker comes.
func (s *simulation) claim(ctx context.Context) (bool, error) {
	for unserved := []string{}; ; {
		run, err := s.engine.Store.Read.Run.Query().Where(
			entrun.OrderID(s.orderID), entrun.StatusEQ(domain.RunQueued), entrun.Held(false),
			entrun.AvailableAtLTE(s.now()), entrun.QueueNotIn(unserved...),
		).Order(ent.Asc(entrun.FieldID)).First(ctx)
		if err != nil {
			return false, ent.MaskNotFound(err)
		}
		if next := s.nextResult(run.Station, run.CardID, run.Queue); next != nil && next.conduct == absent && !s.shunned[run.ID] {
			s.used[&next.cue]++
			s.shunned[run.ID] = true
		}
		if s.shunned[run.ID] {
			unserved = append(unserved, run.Queue)
			continue
		}
		held, err := s.engine.Work.Claim(ctx, work.ClaimRequest{Factory: run.Factory, Queue: run.Queue})
		if held.Run == nil || err != nil {
			return true, err // A budget stopped it.
		}
		return true, s.startShift(ctx, held)
	}
}

func (s *simulation) startShift(ctx context.Context, held recovery.Lease) (err error) {
	run := held.Run
	begun := &shift{run: run, result: &result{conduct: answers}}
	if next := s.nextResult(run.Station, run.CardID, run.Queue); next != nil {
		s.used[&next.cue]++
		begun.result = next
	}
	if run.Policy != "" {
		s.notef("The rules of the policy %s were not tried: a simulated worker proposes no actions.", run.Policy)
	}
	switch begun.result.conduct {
	case lost, absent:
		return nil
	case answers:
		begun.endsAt = new(s.now().Add(begun.result.takes))
	}
	if begun.holder, err = s.engine.Tokens.Authenticate(ctx, held.Credential); err != nil {
		return err
	}
	s.shifts = append(s.shifts, begun)
	return s.keepLease(ctx, begun)
}

// keepLease sends heartbeats only where one could find a budget's time spent. Elsewhere it lifts
// the lease, which comes to the same, so that a run of hours does not cost thousands of them.
func (s *simulation) keepLease(ctx context.Context, held *shift) error {
	policy := s.factory.Policies[held.run.Policy]
	switch {
	case domain.Due(held.endsAt, s.now()):
		return nil
	case s.order.Budget.Time != nil || (policy != nil && policy.Budget.Time != nil):
		held.beatsAt = new(s.now().Add(held.run.LeaseTerm / beatsPerLease))
		return nil
	}
	return s.engine.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.Run.Set(ctx, entrun.FieldLeaseExpiresAt, nil, entrun.ID(held.run.ID))
		return err
	})
}

// report sends the first result or heartbeat that is due. A worker whose run has ended gives up.
func (s *simulation) report(ctx context.Context) (bool, error) {
	i := slices.IndexFunc(s.shifts, func(held *shift) bool { return domain.Due(held.endsAt, s.now()) || domain.Due(held.beatsAt, s.now()) })
	if i < 0 {
		return false, nil
	}
	held := s.shifts[i]
	asHolder := access.With(ctx, held.holder)
	var err error
	if domain.Due(held.endsAt, s.now()) {
		err = s.finish(asHolder, held.run, held.result)
	} else if run, refusal := s.engine.Work.Heartbeat(asHolder, work.Heartbeat{RunID: held.run.ID}); refusal != nil {
		err = refusal
	} else if run.Status == domain.RunRunning {
		return true, s.keepLease(ctx, held)
	}
	s.shifts = slices.Delete(s.shifts, i, i+1)
	if fault.Is(err, fault.RunNotActive) {
		return true, nil
	}
	return true, err
}

func (s *simulation) finish(ctx context.Context, run *ent.Run, with *result) error {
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
