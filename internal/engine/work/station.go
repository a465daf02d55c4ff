package work

import (
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// backoffCeiling is where doubling stops, unless the station's own backoff is longer.
const backoffCeiling = 5 * time.Minute

// start gives a released card one go at its station. A wait takes its signal even before notBefore.
func (p *Piece) start(card *ent.Card, notBefore time.Time) {
	station := p.Station(card)
	switch {
	case !card.Admitted:
		p.admit(card)
	case station.Wait != nil:
		card.Awaits, card.DueAt = domain.AwaitSignal, new(notBefore.Add(station.Wait.Within))
	case station.Call != nil:
		p.call(card, station.Call, notBefore)
	default:
		run := &ent.Run{
			ID: domain.RunID.New(), Factory: p.Factory, OrderID: p.OrderID, PieceID: p.ID, CardID: card.ID,
			Kind: domain.WorkerRun, Task: card.Title, Station: station.Route().String(), Policy: station.Policy,
			Guidance: card.Guidance, Lineage: p.Item.Lineage, LastFailure: card.LastFailure, CreatedAt: p.Order.Tx.Now,
		}
		p.Order.Tx.Add(run)
		card.RunID, p.runs[run.ID] = run.ID, run
		p.enqueue(card, run, notBefore)
	}
}

// onFallback reports whether the card's present go is its fallback's. A version may have removed that since.
func (p *Piece) onFallback(card *ent.Card) bool {
	return card.OnFallback && p.Station(card).Fallback != ""
}

// roster lists the queues that take a turn in the card's present go.
func (p *Piece) roster(card *ent.Card) []string {
	station := p.Station(card)
	if p.onFallback(card) {
		return []string{station.Fallback}
	}
	return station.Roster()
}

// nextQueue returns the queue whose turn it is, or "" once the whole roster has served. If the
// roster changed while the run was paused, the turns start again, so that no member is skipped.
func (p *Piece) nextQueue(card *ent.Card, run *ent.Run) string {
	roster := p.roster(card)
	if len(run.Served) > len(roster) || !slices.Equal(run.Served, roster[:len(run.Served)]) {
		run.Served = nil
	}
	if len(run.Served) == len(roster) {
		return ""
	}
	return roster[len(run.Served)]
}

// enqueue puts a run in the queue whose turn it is.
func (p *Piece) enqueue(card *ent.Card, run *ent.Run, notBefore time.Time) {
	runs.SetStatus(run, domain.RunQueued, p.Order.Tx.Now)
	if p.nextQueue(card, run) == "" {
		run.Served = nil // The roster lost the member whose turn it was.
	}
	run.Queue, run.AvailableAt = p.nextQueue(card, run), notBefore
	run.DueAt = new(notBefore.Add(p.Station(card).StartWithin))
	p.Order.Tx.Wake(queueKey(p.Factory, run.Queue))
}

func queueKey(factory, queue string) string { return "queue/" + factory + "/" + queue }

// fail applies the station's own rules to a failure. Only when they run out is the card stuck.
func (p *Piece) fail(card *ent.Card, failure domain.Failure, inCrew bool) {
	if card.Cause != nil {
		card.Moves++ // The decision about its earlier cause is out of date.
	}
	p.release(card, superseded(failure.Message))
	card.LastFailure = &failure

	station := p.Station(card)
	in := domain.Circumstances{InCrew: inCrew}
	retryable := slices.Contains(station.RetryOn, domain.Classify(failure.Code, in))
	switch {
	case p.Unresolved:
		stick(card, domain.Cause{Trigger: domain.TriggerUnresolvedDispatch, Failure: failure, Class: domain.Classify(failure.Code, in), Rung: domain.TierPerson})
	case retryable && card.RetriesUsed < station.Retries:
		card.RetriesUsed++
		p.start(card, later(p.Order.Tx.Now.Add(backoff(station, card.RetriesUsed)), failure.RetryAfter))
	case retryable && station.Fallback != "" && !card.FallbackUsed:
		card.FallbackUsed, card.OnFallback = true, true
		p.start(card, p.Order.Tx.Now)
	default:
		in.RetriesSpent = retryable && (station.Retries > 0 || station.Fallback != "")
		stick(card, domain.Cause{Trigger: domain.TriggerFailure, Failure: failure, Class: domain.Classify(failure.Code, in), Rung: domain.TierWorkflow})
	}
}

func stick(card *ent.Card, cause domain.Cause) {
	card.Cause, card.CauseID = &cause, domain.CauseID.New()
}

// backoff doubles with each retry.
func backoff(station *definition.Station, retry int) time.Duration {
	delay := station.Backoff
	for range retry - 1 {
		delay = min(2*delay, max(station.Backoff, backoffCeiling))
	}
	return delay
}

func later(at time.Time, other *time.Time) time.Time {
	if other != nil && other.After(at) {
		return *other
	}
	return at
}

// Restart gives a movable card another go at its station. It is not an entry, so it renews no retries.
func (p *Piece) Restart(card *ent.Card, by Mover, guidance string) {
	notBefore := p.Order.Tx.Now
	if by == BySupervisor && card.Cause != nil {
		notBefore = later(notBefore, card.Cause.Failure.RetryAfter)
	}
	p.moveOn(card, "Its card was restarted.")
	p.record(card, "card.restarted", store.Data{"station": placeOf(card).String()})
	card.OnFallback = false
	if guidance != "" {
		card.Guidance = guidance
	}
	p.start(card, notBefore)
}

// followRun acts on a run that has stopped, and reports whether the card changed.
func (p *Piece) followRun(card *ent.Card, run *ent.Run) bool {
	switch {
	case run.Status == domain.RunFailed:
		p.fail(card, recovery.FailureOf(run), len(p.Station(card).Crew) > 0)
		return true
	case !run.Status.Live():
		card.RunID = ""
	case !recovery.NeedsDecision(run) || card.Cause != nil:
		return false
	}
	if card.Cause == nil {
		// No rule and no model may start again what a person, a policy or a budget stopped.
		card.LastFailure = new(recovery.FailureOf(run))
		stick(card, domain.Cause{Trigger: domain.TriggerStop, Failure: *card.LastFailure, Rung: domain.TierPerson})
	}
	return true
}
