package work

import (
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Piece is a root card and all cards opened on its behalf. Its methods do no I/O.
//
// A live card has a run, or awaits something, or has a cause for the ladder. Its status is
// derived from those once the order has come to rest.
type Piece struct {
	*ent.Piece
	Order *Order
	Item  *ent.Item

	// Unresolved is set while one of its actions may or may not have happened. Nothing then runs it again.
	Unresolved bool

	// deserted is set when one of its runs has found no worker, in a queue where several pieces wait.
	deserted bool

	cards []*ent.Card // in order of creation
	runs  map[string]*ent.Run
	// published is each card as the feed last showed it.
	published map[string]published
}

// Root returns the card that the item started.
func (p *Piece) Root() *ent.Card { return p.Card(p.ID) }

// Card returns one of the piece's cards, or nil.
func (p *Piece) Card(id string) *ent.Card {
	if i := slices.IndexFunc(p.cards, func(card *ent.Card) bool { return card.ID == id }); i >= 0 {
		return p.cards[i]
	}
	return nil
}

// Live lists the cards that have not ended, oldest first.
func (p *Piece) Live() []*ent.Card {
	return slices.DeleteFunc(slices.Clone(p.cards), func(card *ent.Card) bool { return !card.Status.Live() })
}

// Run returns the card's live run, or nil.
func (p *Piece) Run(card *ent.Card) *ent.Run { return p.runs[card.RunID] }

// Station returns where a live card stands. No version may remove it.
func (p *Piece) Station(card *ent.Card) *definition.Station {
	return p.Order.Definition.Station(placeOf(card))
}

func placeOf(card *ent.Card) definition.Route {
	return definition.Route{Workflow: card.Workflow, Station: card.Station}
}

// NeedsPerson reports whether only a person may start the card again: it is superseded, or its run is paused.
func (p *Piece) NeedsPerson(card *ent.Card) bool {
	run := p.Run(card)
	return card.Awaits == domain.AwaitRestart || card.Awaits == domain.AwaitResume || (run != nil && run.Status == domain.RunPaused)
}

// RequireLive refuses a card that has ended.
func RequireLive(card *ent.Card) error {
	if card.Status.Live() {
		return nil
	}
	return fault.New(fault.Conflict, "the card is %s, and nothing reopens it", card.Status)
}

// RequireWorkable refuses a card that can only be dropped, or not even that.
func (p *Piece) RequireWorkable(card *ent.Card) error {
	if p.Covered && card.Status.Live() {
		return fault.New(fault.Conflict, "another item covers this card's item, so the card can only be dropped")
	}
	return RequireLive(card)
}

// RequireMovable refuses a card that may not be restarted or moved.
func (p *Piece) RequireMovable(card *ent.Card) error {
	if slices.ContainsFunc(p.Live(), func(child *ent.Card) bool { return child.ParentID == card.ID }) {
		return fault.New(fault.Conflict, "the card has live children; restart or drop those instead")
	}
	if err := p.RequireWorkable(card); err != nil || !p.Unresolved {
		return err
	}
	return runs.ErrUnresolved("the card's piece of work")
}

func (p *Piece) record(card *ent.Card, fact string, data store.Data) {
	data["cardId"] = card.ID
	p.Order.Tx.Record(p.ID, fact, data)
}

// open adds a card at an intake. It is not yet admitted there.
func (p *Piece) open(card *ent.Card, intake definition.Route) *ent.Card {
	now := p.Order.Tx.Now
	card.Factory, card.OrderID, card.PieceID = p.Factory, p.OrderID, p.ID
	card.Workflow, card.Station, card.Status = intake.Workflow, intake.Station, domain.CardQueued
	card.CreatedAt, card.UpdatedAt = now, now
	p.Order.Tx.Add(card)
	p.cards = append(p.cards, card)
	p.record(card, "card.opened", store.Data{"parentId": card.ParentID, "intake": intake.String(), "titleDigest": evidence.Digest(card.Title)})
	return card
}

// release ends whatever the card is doing or waiting for. A live run stops for the reason given.
func (p *Piece) release(card *ent.Card, reason recovery.Reason) {
	if run := p.Run(card); run != nil && run.Status.Live() {
		if run.Status == domain.RunPaused {
			reason.Code = recovery.Revoked
		}
		recovery.Stop(p.Order.Tx, run, reason)
	}
	card.RunID, card.Awaits, card.DueAt, card.TimeLeft = "", "", nil, 0
	card.Cause, card.CauseID = nil, ""
}

// moveOn is release for a card that starts something new, which outdates any decision about it.
func (p *Piece) moveOn(card *ent.Card, why string) {
	p.release(card, superseded(why))
	card.Moves++
}

func superseded(why string) recovery.Reason {
	return recovery.Reason{Code: recovery.Superseded, Source: domain.SourceRuntime, Message: why}
}

// supersede ends a card's run if it is running, and queues nothing in its place.
func (p *Piece) supersede(card *ent.Card, until domain.Awaited, why string) {
	if run := p.Run(card); run != nil && run.Status == domain.RunRunning {
		p.release(card, superseded(why))
		card.Awaits, card.LastFailure = until, new(recovery.FailureOf(run))
	}
}

// Drop gives up a card and its descendants, if they are live.
func (p *Piece) Drop(card *ent.Card, why string) {
	for _, member := range p.family(card) {
		if member.Status.Live() {
			p.release(member, recovery.Reason{Code: recovery.Revoked, Source: domain.SourceOwner, Message: why})
			member.Status, member.StatusReason, member.Signals = domain.CardDropped, why, nil
			forgetSetback(member)
			p.record(member, "card.dropped", store.Data{})
		}
	}
}

// family lists a card and its descendants.
func (p *Piece) family(card *ent.Card) []*ent.Card {
	family := []*ent.Card{card}
	for _, child := range p.cards {
		if child.ParentID == card.ID {
			family = append(family, p.family(child)...)
		}
	}
	return family
}

// RevokePausedRun ends the card's run if it is paused.
func (p *Piece) RevokePausedRun(card *ent.Card, why string) {
	if run := p.Run(card); run != nil && run.Status == domain.RunPaused {
		recovery.Stop(p.Order.Tx, run, recovery.Reason{Code: recovery.Revoked, Source: domain.SourceOwner, Message: why})
	}
}
