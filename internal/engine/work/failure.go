package work

import (
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/recovery"
)

// backoffCeiling is where doubling stops, unless the station's own backoff is longer.
const backoffCeiling = 5 * time.Minute

// followRun acts on a run that has stopped, and reports whether the card changed.
func (p *Piece) followRun(card *ent.Card, run *ent.Run) bool {
	switch {
	case run.Status == domain.RunFailed:
		if !p.excuse(card, run) {
			p.fail(card, recovery.FailureOf(run), len(p.Station(card).Crew) > 0)
		}
		return true
	case !run.Status.Live():
		card.RunID = ""
	case !recovery.NeedsDecision(run) || card.Cause != nil:
		return false
	}
	if card.Cause == nil {
		// No rule and no model may start again what a person, a policy or a budget stopped.
		card.LastFailure = new(recovery.FailureOf(run))
		markStuck(card, domain.Cause{Trigger: domain.TriggerStop, Failure: *card.LastFailure, Rung: domain.TierPerson})
	}
	return true
}

// fail applies the station's own rules to a failure. Only when they run out is the card stuck.
func (p *Piece) fail(card *ent.Card, failure domain.Failure, inCrew bool) {
	if card.Cause != nil {
		card.Moves++ // The decision about its earlier cause is out of date.
	}
	p.release(card, superseded(failure.Message))
	card.LastFailure = &failure
	if card.Diverted {
		card.Diverted, card.OnFallback = false, false // That was its fallback's one go.
	}

	station := p.Station(card)
	in := domain.Circumstances{InCrew: inCrew}
	retryable := slices.Contains(station.RetryOn, domain.Classify(failure.Code, in))
	switch {
	case p.Unresolved:
		markStuck(card, domain.Cause{Trigger: domain.TriggerUnresolvedDispatch, Failure: failure, Class: domain.Classify(failure.Code, in), Rung: domain.TierPerson})
	case failure.Code == domain.CodeMergeConflict: // No retry and no supervisor can merge them.
		markStuck(card, domain.Cause{Trigger: domain.TriggerFailure, Failure: failure, Class: domain.Classify(failure.Code, in), Rung: domain.TierPerson})
	case retryable && card.RetriesUsed < station.Retries:
		if card.RetriesUsed++; card.Setback != nil {
			card.Setback.Retries++
		}
		p.start(card, later(p.Order.Tx.Now.Add(backoff(station, card.RetriesUsed)), failure.RetryAfter))
	case retryable && station.Fallback != "" && !card.FallbackUsed:
		card.FallbackUsed, card.OnFallback = true, true
		p.start(card, p.Order.Tx.Now)
	default:
		in.RetriesSpent = retryable && (station.Retries > 0 || station.Fallback != "")
		markStuck(card, domain.Cause{Trigger: domain.TriggerFailure, Failure: failure, Class: domain.Classify(failure.Code, in), Rung: domain.TierWorkflow})
	}
}

// markStuck leaves a cause on the card, which the ladder's review will find.
func markStuck(card *ent.Card, cause domain.Cause) {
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
