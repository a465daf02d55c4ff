package work

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// These keep a hold from hiding a bad card. Each counts for one card at one station.
const (
	// holdsCaused is how many holds a card's failures can help to begin.
	holdsCaused = 2
	// holdsExcused is how many holds can excuse it.
	holdsExcused = 4
	// probesExcused is how often it can fail as a probe and be excused.
	probesExcused = 2
)

func (p *Piece) holds() domain.Holds { return p.Order.Current().Holds }

// excuse notes a failed run as a setback of its card. If it is plain already that the card is not to blame, it queues the
// card again in place of the station's rules, and reports that. Either way, [Service.reviewHolds] looks at the setback next.
func (p *Piece) excuse(card *ent.Card, run *ent.Run) bool {
	failure := recovery.FailureOf(run)
	hold := cmp.Or(p.holds().On(run.Queue), p.holds().Outlived(run.ID))
	probe, neverRan := p.isProbe(run), failure.Code == domain.CodeNoWorker
	wornOut := card.HoldsCaughtIn >= holdsExcused || (probe && card.ProbesFailed >= probesExcused)
	if ownMaking(failure.Code) || p.Unresolved || (wornOut && !neverRan) {
		forgetSetback(card)
		return false
	}

	setback := p.noteSetback(card, run, failure)
	setback.Witness = neverRan || (card.HoldsCaughtIn < holdsCaused && card.ProbesFailed < probesExcused)
	notBefore := p.Order.Tx.Now
	switch {
	case hold != nil && (slices.Contains(hold.Likenesses, card.Likeness) || (!hold.Ended && (failure.RetryAfter != nil || neverRan || probe && isWorkerFailure(failure.Code)))):
		setback.HoldID = hold.ID
	case failure.RetryAfter != nil && setback.Witness:
		notBefore = *failure.RetryAfter // Until its hold has begun.
	case neverRan && p.deserted:
	default:
		return false
	}

	setback.Excused, run.Excused = true, true
	if probe && !neverRan {
		card.ProbesFailed++
	} else {
		countHold(card)
	}
	if card.Cause != nil {
		card.Moves++
	}
	p.release(card, superseded(failure.Message))
	p.startExcused(card, notBefore)
	return true
}

// noteSetback adds a failure to the card's setback if it is alike, and otherwise begins another.
func (p *Piece) noteSetback(card *ent.Card, run *ent.Run, failure domain.Failure) *domain.Setback {
	tx := p.Order.Tx
	likeness := evidence.DigestJSON([]string{p.Factory, run.Queue, failure.Essence(card.Title, p.Item.Key)})
	setback := domain.Setback{Since: tx.Now.Add(-run.Worked), Earlier: card.LastFailure}
	if failure.Code == domain.CodeNoWorker {
		setback.Since = later(run.AvailableAt, new(tx.Now.Add(-p.Station(card).StartWithin)))
	}
	if card.Likeness == likeness {
		setback = *card.Setback
	}
	setback.Queue, setback.Station, setback.Failure, setback.RunID, setback.At = run.Queue, run.Station, failure, run.ID, tx.Now
	switch failure.Code { // If others finished while it ran or hung, the cause was its own.
	case domain.CodeTimeout:
		setback.At = tx.Now.Add(-run.Worked)
	case domain.CodeSilent:
		setback.At = tx.Now.Add(-run.Silence)
	}
	setback.Excused, setback.HoldID, setback.Runs = false, "", append(setback.Runs, run.ID)
	card.Setback, card.Likeness = &setback, likeness
	tx.Enqueue(store.Job{Name: holdJob, Subject: p.Factory + "/" + likeness})
	return card.Setback
}

func forgetSetback(card *ent.Card) { card.Setback, card.Likeness = nil, "" }

// countHold counts a hold against a card, unless nothing ever ran.
func countHold(card *ent.Card) {
	if card.Setback.Failure.Code != domain.CodeNoWorker {
		card.HoldsCaughtIn++
	}
}

// catch gives a card back what its setback cost it, and queues it again if it is stuck or backing off for that.
// Its order must be locked whole.
func (s *Service) catch(ctx context.Context, p *Piece, card *ent.Card, holdID string) error {
	setback, run, now := card.Setback, p.Run(card), p.Order.Tx.Now
	if !setback.Excused && (run == nil || run.ClaimNumber == 0) { // A run that is under way will be counted if it fails.
		countHold(card)
	}
	card.RetriesUsed = max(0, card.RetriesUsed-setback.Retries)
	card.Diverted = card.Diverted || (p.onFallback(card) && p.Station(card).Fallback != setback.Queue)
	s.Ladder.GiveBackTurns(p, setback)
	p.record(card, "card.excused", store.Data{"holdId": holdID, "runIds": setback.Runs})

	switch cause := card.Cause; {
	case p.Unresolved || p.Covered || (run != nil && run.ClaimNumber > 0):
	case cause != nil && (cause.Failure.Code == setback.Failure.Code || cause.Failure.Code == string(recovery.BudgetExhausted)):
		p.moveOn(card, "Its queue is held.")
		p.startExcused(card, now)
	case run != nil && run.Status == domain.RunQueued:
		run.LastFailure = cmp.Or(setback.Earlier, run.LastFailure)
		p.enqueue(card, run, now)
	}
	forgetSetback(card)
	return p.Order.refund(ctx, setback.Runs)
}

// startExcused starts a released card, whose next run is still told of any failure that was its own.
func (p *Piece) startExcused(card *ent.Card, notBefore time.Time) {
	card.LastFailure = cmp.Or(card.Setback.Earlier, new(card.Setback.Failure))
	p.start(card, notBefore)
}

// refund takes runs out of the budgets' counts of runs.
func (o *Order) refund(ctx context.Context, runIDs []string) error {
	excused, err := store.All(ctx, o.Tx, o.Tx.Run.Query().Where(entrun.IDIn(runIDs...)))
	if err != nil {
		return err
	}
	for _, run := range excused {
		accounts, err := budget.Load(ctx, o.Tx, run, o.WorkOrder, nil)
		if err != nil {
			return err
		}
		accounts.Excuse()
	}
	return nil
}
