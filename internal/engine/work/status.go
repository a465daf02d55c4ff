package work

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/recovery"
)

// published is the part of a card that subscribers are told of when it changes.
type published struct {
	outline
	// input is shared with the card, since it can be large. An edit replaces it whole.
	input json.RawMessage
}

type outline struct {
	status                      domain.CardStatus
	reason, place, title, runID string
	refusals                    int
	deleted                     bool
}

func publishedOf(card *ent.Card) published {
	return published{input: card.Input, outline: outline{
		status: card.Status, reason: card.StatusReason, place: placeOf(card).String(), title: card.Title,
		runID: card.RunID, refusals: len(card.Refusals), deleted: card.Deleted,
	}}
}

// publish gives each live card its status and reason, and tells the feed and the inbox what changed.
func (p *Piece) publish(ladder Ladder) {
	tx := p.Order.Tx
	for _, card := range p.cards {
		if card.Status.Live() {
			card.Status, card.StatusReason = p.describe(card, ladder)
		}
		before, known := p.published[card.ID]
		after := publishedOf(card)
		if after.outline == before.outline && bytes.Equal(after.input, before.input) {
			continue
		}
		p.published[card.ID], card.UpdatedAt = after, tx.Now
		if card.ID == p.ID && card.Status == domain.CardDone && card.FinishedAt == nil {
			card.FinishedAt = new(tx.Now)
		}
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

func (p *Piece) reviewInbox(card *ent.Card, before published) {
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

// HeldReason is why a card does not move during a pause.
const HeldReason = "Its work order or factory is paused."

const coveredReason = "Another item covers its item, so it can only be dropped."

// describe says what a live card is doing and why. Every live card matches one case.
func (p *Piece) describe(card *ent.Card, ladder Ladder) (domain.CardStatus, string) {
	run := p.Run(card)
	if card.Cause != nil {
		status, whereabouts := domain.CardStuck, ladder.Whereabouts(p, card)
		if run != nil {
			status = domain.CardPaused
		}
		if p.Covered {
			whereabouts = coveredReason
		}
		return status, card.Cause.Failure.String() + " — " + whereabouts
	}
	if run != nil {
		return p.describeRun(run)
	}
	status, reason := domain.CardWaiting, ""
	switch {
	case card.Awaits == domain.AwaitResume:
		status, reason = domain.CardSuperseded, HeldReason+" It starts again when the pause ends."
	case card.Awaits == domain.AwaitRestart:
		status, reason = domain.CardSuperseded, card.LastFailure.Message+" Restart it or drop it."
	case p.Held:
		status, reason = domain.CardPaused, HeldReason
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

func (p *Piece) describeRun(run *ent.Run) (domain.CardStatus, string) {
	switch hold := p.withholding(run); {
	case run.Status == domain.RunPaused:
		return domain.CardPaused, recovery.FailureOf(run).String() + domain.InInboxSuffix
	case p.Held:
		return domain.CardPaused, HeldReason
	case run.Status == domain.RunRunning:
		return domain.CardRunning, "A worker from " + run.Queue + " has it."
	case p.Order.Current().CapHold != nil:
		return domain.CardQueued, "Its factory has reached a cap on its spending. It spends nothing while it waits."
	case hold != nil:
		return domain.CardQueued, fmt.Sprintf("Its queue %s is held, since %s. It spends nothing while it waits.", run.Queue, hold.Reason())
	case p.isProbe(run):
		return domain.CardQueued, "Queued for " + run.Queue + ", to try whether its hold can end."
	case run.ClaimNumber == 0 && run.AvailableAt.After(p.Order.Tx.Now):
		return domain.CardQueued, fmt.Sprintf("Queued for %s, to be retried from %s.", run.Queue, run.AvailableAt.Format(time.RFC3339))
	default:
		return domain.CardQueued, "Queued for " + run.Queue + "."
	}
}
