package work

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// several is how many pieces of work it takes to show that a cause is not in any of them.
	several = 3
	// setbackMemory is how long a failure counts toward a hold.
	setbackMemory = 24 * time.Hour
)

// gather holds the queue of the setbacks that have one likeness, if they show one cause, and has the hold excuse them.
func (h *holdPlan) gather(ctx context.Context, likeness string) error {
	cards, err := h.tx.Card.Query().
		Where(store.NotEmpty(entcard.FieldLikeness), entcard.Likeness(likeness), entcard.UpdatedAtGTE(h.tx.Now.Add(-setbackMemory))).
		Order(ent.Desc(entcard.FieldUpdatedAt)).Limit(store.SweepBatch).
		Select(entcard.FieldOrderID, entcard.FieldPieceID, entcard.FieldSetback).All(ctx)
	if err != nil {
		return err
	}
	cards = slices.DeleteFunc(cards, func(card *ent.Card) bool {
		straggled := card.Setback.HoldID != "" && h.holds.Open(card.Setback.HoldID) == nil
		if straggled {
			h.catch(card, card.Setback.HoldID)
		}
		return straggled
	})
	if len(cards) == 0 {
		return nil
	}

	queue := cards[0].Setback.Queue
	hold := h.holds.On(queue)
	known := hold != nil && slices.Contains(hold.Likenesses, likeness)
	if !known && !showOneCause(cards) {
		return nil
	}
	if cards, err = h.sinceLastSuccess(ctx, cards); len(cards) == 0 || err != nil || (!known && !showOneCause(cards)) {
		return err
	}

	slices.SortFunc(cards, func(a, b *ent.Card) int {
		return cmp.Or(a.Setback.At.Compare(b.Setback.At), cmp.Compare(a.Setback.RunID, b.Setback.RunID))
	})
	if hold == nil {
		h.holds = append(h.holds, domain.Hold{ID: domain.HoldID.New(), Queue: queue, Since: h.tx.Now})
		hold = h.holds.On(queue)
	}
	before := *hold
	hold.Likenesses = distinct(append(slices.Clone(hold.Likenesses), likeness))
	for _, card := range cards {
		h.catch(card, hold.ID)
		h.learn(hold, card.Setback)
	}
	if hold.Kind == before.Kind && len(hold.Stations) == len(before.Stations) {
		return nil
	}
	return h.touchQueue(ctx, queue)
}

// showOneCause reports whether alike setbacks are reason enough for a hold.
func showOneCause(cards []*ent.Card) bool {
	pieces := map[string]bool{}
	for _, card := range cards {
		if card.Setback.Excused {
			return true
		}
		// Several that name a reset time are believed, however often each has before.
		if card.Setback.Witness || card.Setback.Failure.RetryAfter != nil {
			pieces[card.PieceID] = true
		}
	}
	return len(pieces) >= several
}

// sinceLastSuccess leaves out the setbacks whose station has had a success on the same queue since.
func (h *holdPlan) sinceLastSuccess(ctx context.Context, cards []*ent.Card) (kept []*ent.Card, err error) {
	earliest := slices.MinFunc(cards, func(a, b *ent.Card) int { return a.Setback.At.Compare(b.Setback.At) }).Setback.At
	successes := map[string]*ent.Run{}
	for _, card := range cards {
		setback := card.Setback
		last, read := successes[setback.Station]
		if !read {
			last, err = h.tx.Run.Query().Where(
				entrun.Factory(h.current.Name), entrun.LastQueue(setback.Queue), entrun.ReleasedAtGTE(earliest), entrun.Station(setback.Station),
				entrun.Or(entrun.StatusEQ(domain.RunCompleted), entrun.FailureCodeIn(judgedCodes()...)),
			).Order(ent.Desc(entrun.FieldReleasedAt, entrun.FieldID)).Select(entrun.FieldReleasedAt).First(ctx)
			if ent.MaskNotFound(err) != nil {
				return nil, err
			}
			successes[setback.Station] = last
		}
		if setback.Excused || last == nil || cmp.Or(last.ReleasedAt.Compare(setback.At), cmp.Compare(last.ID, setback.RunID)) < 0 {
			kept = append(kept, card)
		}
	}
	return kept, nil
}

func (h *holdPlan) catch(card *ent.Card, holdID string) {
	h.caught[card.ID] = holdID
	h.touch(card.OrderID, card.PieceID)
}

// learn has a hold follow what a setback says of its cause.
func (h *holdPlan) learn(hold *domain.Hold, setback *domain.Setback) {
	if setback.Since.Before(hold.Since) {
		hold.Since = setback.Since
	}
	hold.Stations = distinct(append(slices.Clone(hold.Stations), setback.Station))

	failure, now := setback.Failure, h.tx.Now
	switch waitsForReset := hold.Kind == domain.HoldQuota && hold.NextTryAt != nil && hold.NextTryAt.After(now); {
	case failure.RetryAfter != nil && failure.RetryAfter.After(now):
		if hold.Kind = domain.HoldQuota; waitsForReset {
			hold.NextTryAt = new(later(*hold.NextTryAt, failure.RetryAfter))
		} else if hold.ProbeID == "" {
			hold.NextTryAt = failure.RetryAfter
		}
	case waitsForReset:
		return // Nothing can succeed before then, whatever else is wrong.
	case isWorkerFailure(failure.Code):
		hold.Kind, hold.NextTryAt, hold.ProbeID = domain.HoldNoWorker, nil, ""
	case hold.Kind != domain.HoldQuota:
		if hold.Kind = domain.HoldFailures; hold.NextTryAt == nil && hold.ProbeID == "" {
			hold.NextTryAt = new(now.Add(probeDelay(hold.FailedProbes)))
		}
	}
	// Every change to a card reads the factory's holds, so they keep no more than a summary.
	hold.Failure = domain.Failure{Code: failure.Code, Message: domain.Excerpt(domain.Summary(failure.Message))}
}

// isCrowded reports whether several pieces wait in a run's queue.
func isCrowded(ctx context.Context, client *ent.Client, run *ent.Run) (bool, error) {
	pieces, err := client.Run.Query().
		Where(entrun.Factory(run.Factory), entrun.StatusEQ(domain.RunQueued), entrun.Queue(run.Queue), entrun.Held(false)).
		Limit(store.SweepBatch).Select(entrun.FieldPieceID).Strings(ctx)
	return len(distinct(pieces)) >= several, err
}
