package client

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// CardFilter narrows cards. Its zero value matches all.
type CardFilter struct {
	Factory     string       `json:"factory,omitzero"`
	WorkOrderID string       `json:"workOrderId,omitzero"`
	RootCardID  string       `json:"rootCardId,omitzero"`
	Workflow    string       `json:"workflow,omitzero"`
	Station     string       `json:"station,omitzero"`
	Status      []CardStatus `json:"status,omitzero"`
	Since       time.Time    `json:"since,omitzero"`
	Until       time.Time    `json:"until,omitzero"`
	Person      string       `json:"person,omitzero"`
	Label       string       `json:"label,omitzero"`
	// Search holds words, tickets' keys and IDs, all of which must match.
	Search string `json:"search,omitzero"`
}

// CardEditInput is a card's new requirements. What is unset stays as it is.
type CardEditInput struct {
	CardID string `json:"cardId"`
	Title  string `json:"title,omitzero"`
	// Input is the JSON null to empty it.
	Input json.RawMessage `json:"input,omitzero"`
	// ExpectedVersion must be the card's version, if it is set.
	ExpectedVersion *int `json:"expectedVersion,omitzero"`
}

// CardSignalInput is a signal for a card.
type CardSignalInput struct {
	CardID string `json:"cardId"`
	Signal string `json:"signal"`
	// Data becomes an artifact, under the signal's name.
	Data json.RawMessage `json:"data,omitzero"`
	// IdempotencyKey makes the request safe to send again.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
}

// Card returns a card by its ID.
func (c *Client) Card(ctx context.Context, id string) (Card, error) {
	reply, err := getCard(ctx, c.api, id)
	return found(reply.Card, err, "card", id)
}

// Cards lists cards, oldest first, except deleted ones.
func (c *Client) Cards(ctx context.Context, filter CardFilter) iter.Seq2[Card, error] {
	return largePages(func(first int, after string) ([]Card, pagePlace, error) {
		reply, err := listCards(ctx, c.api, filter, first, after)
		return reply.Cards.Nodes, reply.Cards.PageInfo, err
	})
}

// CardRuns lists the runs of a card's workers, oldest first.
func (c *Client) CardRuns(ctx context.Context, id string) iter.Seq2[Run, error] {
	return largePages(func(first int, after string) ([]Run, pagePlace, error) {
		reply, err := listCardRuns(ctx, c.api, id, first, after)
		card, err := found(reply.Card, err, "card", id)
		return card.Runs.Nodes, card.Runs.PageInfo, err
	})
}

// EditCard changes a live card's title or input, superseding its run.
func (c *Client) EditCard(ctx context.Context, input CardEditInput) (Card, error) {
	reply, err := cardEdit(ctx, c.api, input)
	return reply.CardEdit.Card, err
}

// SignalCard sends a signal to a card. One that comes early is kept, and one that could never be used is refused.
func (c *Client) SignalCard(ctx context.Context, input CardSignalInput) (Card, error) {
	reply, err := cardSignal(ctx, c.api, input)
	return reply.CardSignal.Card, err
}

// RestartCards starts live cards again at their stations, all or none.
func (c *Client) RestartCards(ctx context.Context, ids ...string) ([]Card, error) {
	reply, err := cardRestart(ctx, c.api, ids)
	return reply.CardRestart.Cards, err
}

// DropCards gives up live cards and their descendants, all or none.
func (c *Client) DropCards(ctx context.Context, ids ...string) ([]Card, error) {
	reply, err := cardDrop(ctx, c.api, ids)
	return reply.CardDrop.Cards, err
}

// DeleteCards hides cards and their descendants, dropping the live ones. Their texts stay readable until [Client.EraseWorkOrder].
func (c *Client) DeleteCards(ctx context.Context, ids ...string) ([]Card, error) {
	reply, err := cardDelete(ctx, c.api, ids)
	return reply.CardDelete.Cards, err
}
