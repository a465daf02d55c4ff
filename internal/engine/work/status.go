package work

import (
	"fmt"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/recovery"
)

// face is what subscribers are told of when it changes.
type face struct {
	status                     domain.CardStatus
	reason, place, title, data string
	runID                      string
	refusals                   int
	deleted                    bool
}

func faceOf(card *ent.Card) face {
	return face{
		status: card.Status, reason: card.StatusReason, place: placeOf(card).String(), title: card.Title,
		data: string(card.Input), runID: card.RunID, refusals: len(card.Refusals), deleted: card.Deleted,
	}
}

// publish gives each live card its status and reason, and tells the feed and the inbox what changed.
func (p *Piece) publish() {
	tx := p.Order.Tx
	for _, card := range p.cards {
		if card.Status.Live() {
			card.Status, card.StatusReason = p.describe(card)
		}
		before, known := p.published[card.ID]
		if faceOf(card) == before {
			continue
		}
		p.published[card.ID], card.UpdatedAt = faceOf(card), tx.Now
		if !known {
			feed.Publish(tx, domain.TopicCards, domain.Opened, p.Factory, card.ID)
		}
		switch {
		case !card.Status.Live() && before.status.Live():
			feed.Publish(tx, domain.TopicCards, domain.Settled, p.Factory, card.ID)
		case known:
			feed.Publish(tx, domain.TopicCards, domain.Updated, p.Factory, card.ID)
		}
		p.reviewInbox(card, before)
	}
}

func (p *Piece) reviewInbox(card *ent.Card, before face) {
	switch {
	case card.Status == domain.CardSuperseded && !p.Covered:
		inbox.Open(p.Order.Tx, &ent.InboxEntry{
			Factory: p.Factory, Kind: domain.InboxSupersededCard, SubjectID: card.ID,
			Summary: fmt.Sprintf("%q was superseded. %s", domain.Excerpt(card.Title), card.StatusReason),
			OrderID: p.OrderID, PieceID: p.ID, CardID: card.ID,
		})
	case before.status == domain.CardSuperseded:
		inbox.Close(p.Order.Tx, card.ID)
	}
}

const (
	heldReason    = "Its work order or factory is paused."
	coveredReason = "Another item covers its item, so it can only be dropped."
)

// describe says what a live card is doing and why. Every live card matches one case.
func (p *Piece) describe(card *ent.Card) (domain.CardStatus, string) {
	if run := p.Run(card); run != nil {
		return p.describeRun(card, run)
	}
	status, reason := domain.CardWaiting, ""
	switch {
	case card.Cause != nil:
		return domain.CardStuck, card.Cause.Failure.String() + " — " + p.placeOnLadder(card)
	case card.Awaits == domain.AwaitResume:
		status, reason = domain.CardSuperseded, heldReason+" It starts again when the pause ends."
	case card.Awaits == domain.AwaitRestart:
		status, reason = domain.CardSuperseded, card.LastFailure.Message+" Restart it or drop it."
	case p.Held:
		status, reason = domain.CardPaused, heldReason
	case card.Awaits == domain.AwaitSignal:
		reason = "Waiting for the signal " + p.Station(card).Wait.Signal + "."
	case card.Awaits == domain.AwaitChildren:
		reason = "Waiting for the cards that it called."
	}
	if p.Covered {
		reason = coveredReason
	}
	return status, reason
}

func (p *Piece) describeRun(card *ent.Card, run *ent.Run) (domain.CardStatus, string) {
	switch {
	case card.Cause != nil:
		return domain.CardPaused, card.Cause.Failure.String() + " — " + p.placeOnLadder(card)
	case run.Status == domain.RunPaused:
		return domain.CardPaused, recovery.FailureOf(run).String() + " — Its run is in the inbox."
	case p.Held:
		return domain.CardPaused, heldReason
	case run.Status == domain.RunRunning:
		return domain.CardRunning, "A worker from " + run.Queue + " has it."
	case run.ClaimNumber == 0 && run.AvailableAt.After(run.CreatedAt):
		return domain.CardQueued, fmt.Sprintf("Queued for %s, to be retried from %s.", run.Queue, run.AvailableAt.Format(time.RFC3339))
	default:
		return domain.CardQueued, "Queued for " + run.Queue + "."
	}
}

// placeOnLadder says who has a stuck card, or why nobody does yet.
func (p *Piece) placeOnLadder(card *ent.Card) string {
	claim := p.Claim
	switch {
	case p.Covered:
		return coveredReason
	case claim != nil && claim.Open && claim.CardID == card.ID:
		return "A decision is open at the " + strings.ToLower(string(claim.Tier)) + " rung."
	case p.Held:
		return heldReason
	case claim != nil && claim.ReplanID != "":
		return "The planner is replanning its order."
	case claim != nil:
		return "It waits behind the claim of another card in its piece."
	default:
		return "A proposed item, which is in the inbox, would cover its item."
	}
}
