package work

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// probeDelay is how long a hold waits after so many failed probes, unless it knows a later reset time.
func probeDelay(failed int) time.Duration {
	delays := []time.Duration{time.Minute, 4 * time.Minute, 16 * time.Minute, time.Hour}
	return delays[min(failed, len(delays)-1)]
}

// judgeProbe acts on what has become of a hold's probe.
func (h *holdPlan) judgeProbe(ctx context.Context, hold *domain.Hold) error {
	if hold.ProbeID == "" {
		return nil
	}
	probe, err := h.tx.Run.Query().Where(entrun.ID(hold.ProbeID)).Select(
		entrun.FieldOrderID, entrun.FieldPieceID, entrun.FieldCardID, entrun.FieldStation, entrun.FieldStatus,
		entrun.FieldClaimNumber, entrun.FieldServed, entrun.FieldHeld, entrun.FieldFailureCode, entrun.FieldRetryAfter, entrun.FieldExcused,
	).Only(ctx)
	if err != nil {
		return err
	}
	next := h.tx.Now
	switch {
	case probe.ClaimNumber > hold.ProbeClaims && gotThrough(probe, hold.Queue):
		return h.endByProbe(ctx, hold, probe)
	case probe.Status == domain.RunRunning, probe.Status == domain.RunQueued && !probe.Held:
		return nil
	case probe.RetryAfter != nil, probe.Excused && !isWorkerFailure(probe.FailureCode):
		hold.FailedProbes++
		next = later(next.Add(probeDelay(hold.FailedProbes)), probe.RetryAfter)
	default: // It was stopped, had no worker, or failed for reasons of its own, which says nothing of the cause.
	}
	hold.ProbeID, hold.ProbeClaims, hold.NextTryAt = "", 0, &next
	h.touch(probe.OrderID, probe.PieceID)
	return nil
}

// endByProbe ends a hold. If its probe's card had failed there like the others, the cause was not in the cards.
func (h *holdPlan) endByProbe(ctx context.Context, hold *domain.Hold, probe *ent.Run) error {
	recovered, err := h.tx.Run.Query().Where(
		entrun.CardID(probe.CardID), entrun.Station(probe.Station), entrun.Excused(true), entrun.FailureCode(hold.Failure.Code),
	).Exist(ctx)
	if err != nil {
		return err
	}
	if recovered {
		h.acquitted = append(h.acquitted, hold.Queue)
	}
	return h.end(ctx, hold, domain.EndedByProbe)
}

// gotThrough reports whether a run's turn in a queue came as far as a result, or as needing a person.
func gotThrough(run *ent.Run, queue string) bool {
	return run.Status == domain.RunCompleted || run.Status == domain.RunPaused ||
		slices.Contains(run.Served, queue) || slices.Contains(judgedCodes(), run.FailureCode)
}

// sendProbe lets one run through if that is due. A card that fails goes to the back of its queue, so the oldest rotates.
func (h *holdPlan) sendProbe(ctx context.Context, hold *domain.Hold) error {
	now := h.tx.Now
	if hold.Kind == domain.HoldNoWorker && hold.Cards == 0 {
		return h.endIfIdle(ctx, hold)
	}
	if !domain.Due(hold.NextTryAt, now) {
		return nil
	}
	waiting, err := h.queued(ctx, hold.Queue)
	if err != nil {
		return err
	}
	for _, run := range waiting {
		if run.Held || run.AvailableAt.After(now) || !slices.Contains(hold.Stations, run.Station) {
			continue
		}
		if run.Queue != hold.Queue {
			if diverted, err := h.tx.Card.Query().Where(entcard.ID(run.CardID), entcard.Diverted(true)).Exist(ctx); err != nil {
				return err
			} else if !diverted || run.ClaimNumber > 0 {
				continue
			}
		}
		for _, other := range waiting {
			if other == run || !other.CreatedAt.Before(*hold.NextTryAt) { // Those were kept from a fallback, in case they were needed.
				h.touch(other.OrderID, other.PieceID)
			}
		}
		hold.ProbeID, hold.ProbeClaims, hold.NextTryAt = run.ID, run.ClaimNumber, nil
		return nil
	}
	if len(waiting) > 0 && !slices.ContainsFunc(waiting, func(run *ent.Run) bool { return !run.Held }) {
		return nil // All are paused, and one is tried when that ends.
	}
	return h.endIfIdle(ctx, hold)
}

// endIfIdle ends a hold that has no work left at the stations where its cause was seen, and so could never learn more.
func (h *holdPlan) endIfIdle(ctx context.Context, hold *domain.Hold) error {
	if len(h.caught) > 0 {
		return nil // They are about to be queued.
	}
	where := entrun.StationIn(hold.Stations...)
	if hold.Kind == domain.HoldNoWorker {
		where = entrun.Or(where, entrun.Queue(hold.Queue))
	}
	busy, err := h.runsIn(domain.RunQueued, domain.RunRunning).Where(where, entrun.Held(false)).Exist(ctx)
	if busy || err != nil {
		return err
	}
	return h.end(ctx, hold, domain.EndedEmpty)
}
