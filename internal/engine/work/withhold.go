package work

import (
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
)

// withholding returns the hold that keeps a run from being claimed, or nil. It lets only its probe through.
func (p *Piece) withholding(run *ent.Run) *domain.Hold {
	if run == nil || run.Status != domain.RunQueued {
		return nil
	}
	if hold := p.holds().On(run.Queue); hold.Keeps(run.ID, run.Station) {
		return hold
	}
	return nil
}

// isWithheld reports whether a run waits for its queue's hold, or for its factory's.
func (p *Piece) isWithheld(run *ent.Run) bool {
	return p.withholding(run) != nil || (run != nil && run.Status == domain.RunQueued && p.Order.Current().CapHold != nil)
}

// isProbe reports whether a hold has let a run through, to learn whether its cause is over.
func (p *Piece) isProbe(run *ent.Run) bool {
	hold := p.holds().On(run.Queue)
	return hold != nil && hold.ProbeID == run.ID
}

// WaitsForHold reports whether a card, or one that it called, waits in a queue that is held.
func (p *Piece) WaitsForHold(card *ent.Card) bool {
	anyHeld := len(p.holds()) > 0 || p.Order.Current().CapHold != nil
	return anyHeld && slices.ContainsFunc(p.family(card), func(member *ent.Card) bool { return p.isWithheld(p.Run(member)) })
}

// keepWithheld has a run follow its queue's hold. One that is let go has all of its station's patience again.
func (p *Piece) keepWithheld(card *ent.Card, run *ent.Run) {
	withheld := p.isWithheld(run)
	if run.Withheld && !withheld && run.Status == domain.RunQueued {
		p.enqueue(card, run, later(p.Order.Tx.Now, &run.AvailableAt))
	}
	run.Withheld = withheld
}

// divert gives a queued card its fallback's go while its own queue is held, and takes that back if the
// hold lets the card through first. It reports whether the card changed queues.
func (p *Piece) divert(card *ent.Card, run *ent.Run) bool {
	if run.ClaimNumber > 0 || (len(p.holds()) == 0 && !card.Diverted) {
		return false
	}
	station := p.Station(card)
	switch hold := p.holdAt(station, run); {
	case card.Diverted && hold == nil:
		card.Diverted, card.OnFallback, card.FallbackUsed = false, false, false
	case hold == nil || card.FallbackUsed || station.Fallback == "":
		return false
	case !slices.Contains(station.RetryOn, domain.Classify(hold.Failure.Code, domain.Circumstances{InCrew: len(station.Crew) > 0})):
		return false
	case domain.Due(hold.NextTryAt, p.Order.Tx.Now):
		return false // The hold needs a card to try.
	default:
		card.Diverted, card.OnFallback, card.FallbackUsed = true, true, true
	}
	p.enqueue(card, run, p.Order.Tx.Now)
	return true
}

// holdAt returns the hold that would stop a run on its way through a station's own queues, or nil.
func (p *Piece) holdAt(station *definition.Station, run *ent.Run) *domain.Hold {
	for _, queue := range station.Roster() {
		if hold := p.holds().On(queue); hold.Keeps(run.ID, run.Station) {
			return hold
		}
	}
	return nil
}
