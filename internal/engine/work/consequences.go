package work

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// drawConsequences does all that follows from what changed in an order. It looks only at how things
// stand, never at what was done, so no operation can forget one.
func (s *Service) drawConsequences(ctx context.Context, o *Order) error {
	o.keepClock()
	ended, err := o.advancePieces(ctx)
	if err != nil {
		return err
	}
	if err := o.stopUnaffordable(ctx); err != nil {
		return err
	}
	if ended || o.Whole {
		if err := o.completeIfMet(ctx); err != nil {
			return err
		}
		// Completing the order drops any card that is left.
		if _, err := o.advancePieces(ctx); err != nil {
			return err
		}
	}
	if err := s.Ladder.Review(ctx, o); err != nil {
		return err
	}
	for _, piece := range o.pieces {
		piece.publish(s.Ladder)
	}
	for _, departure := range o.departures {
		if err := s.openBehindDoor(ctx, departure); err != nil {
			return err
		}
	}
	return nil
}

// advancePieces brings every piece to rest, and reports whether any ended.
func (o *Order) advancePieces(ctx context.Context) (ended bool, err error) {
	// A piece that finishes may start others, which join the list.
	for i := 0; i < len(o.pieces); i++ {
		piece := o.pieces[i]
		piece.advance()
		if !piece.Ended && !piece.Root().Status.Live() {
			ended = true
			if err := o.closePiece(ctx, piece); err != nil {
				return false, err
			}
		}
	}
	return ended, nil
}

// advance applies the stations' rules until no card has anything left to do by itself.
func (p *Piece) advance() {
	p.Held = p.Order.Held() && p.Root().Status.Live()
	for moved := true; moved; {
		moved = false
		for _, card := range p.Live() {
			moved = p.step(card) || moved
		}
	}
	for _, card := range p.Live() {
		p.keepClocks(card)
	}
	p.updateItem()
}

// step takes the one step that is open to a card, and reports whether there was one.
func (p *Piece) step(card *ent.Card) bool {
	run := p.Run(card)
	switch {
	case p.Covered && (p.Item.Met || p.Item.Status == domain.ItemUnmet):
		p.Drop(card, "The items that replaced its item have finished.")
		return true
	case p.Covered:
		return false
	case run != nil && run.Status == domain.RunRunning && p.Held:
		p.supersede(card, domain.AwaitResume, "Its work order or factory was paused.")
		return true
	case run != nil && run.Status == domain.RunQueued:
		return p.divert(card, run)
	case run != nil:
		return p.followRun(card, run)
	case !card.Admitted && card.Cause == nil:
		p.admit(card)
		return true
	case p.Held:
		return false
	case card.Awaits == domain.AwaitResume && p.Unresolved:
		p.fail(card, *card.LastFailure, false)
		return true
	case card.Awaits == domain.AwaitResume:
		p.moveOn(card, "")
		p.start(card, p.Order.Tx.Now)
		return true
	default:
		return p.useSignal(card) || p.finishCall(card)
	}
}

// keepClocks stops a card's deadlines while it cannot go on, and starts them again after.
func (p *Piece) keepClocks(card *ent.Card) {
	clock, now := domain.StartClock, p.Order.Tx.Now
	if p.Held || p.Covered || p.WaitsForHold(card) {
		clock = domain.StopClock
	}
	card.DueAt, card.TimeLeft = clock(card.DueAt, card.TimeLeft, now)
	run := p.Run(card)
	if run == nil {
		return
	}
	if p.keepWithheld(card, run); run.Status == domain.RunQueued {
		if run.Held && !p.Held {
			// An idle server leaves no marks, so without this the pause would be taken for its outage.
			run.AvailableAt = later(now, &run.AvailableAt)
			p.Order.Tx.Wake(queueKey(p.Factory, run.Queue))
		}
		run.DueAt, run.TimeLeft = clock(run.DueAt, run.TimeLeft, now)
	}
	run.Held = p.Held
}
