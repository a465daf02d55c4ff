package view

import (
	"context"
	"strings"

	"github.com/andon/andon/client"
)

// Card is a card with its item, its runs and the decisions about it.
type Card struct {
	client.Card
	Item      client.WorkOrderItem `json:"item"`
	Runs      []client.RunLine     `json:"runs"`
	Decisions []client.Decision    `json:"decisions"`
}

// ReadCard gathers a card.
func ReadCard(ctx context.Context, api *client.Client, id string) (card Card, err error) {
	if card.Card, err = api.Card(ctx, id); err != nil {
		return card, err
	}
	if card.Item, err = api.CardItem(ctx, id); err != nil {
		return card, err
	}
	if card.Runs, err = client.Collect(api.LatestRuns(ctx, client.RunFilter{Search: id})); err != nil {
		return card, err
	}
	card.Decisions, err = client.Collect(api.Decisions(ctx, client.DecisionFilter{WorkOrderID: card.WorkOrder.ID, CardID: id}))
	return card, err
}

// Text says where the card stands, and how it came there.
func (card Card) Text() string {
	var p page
	p.linef("%s  %s in %s, at %s/%s", card.ID, card.Status, card.Factory.Name, card.Workflow, card.Station)
	p.field("title", card.Title)
	p.field("why", card.StatusReason)
	p.field("order", joined(" ", card.WorkOrder.ID, quoted(card.WorkOrder.Goal)))
	p.field("item", card.Item.Key)
	p.field("labels", strings.Join(card.Item.Labels, ", "))
	if card.Parent != nil {
		p.field("called by", cardLabel(*card.Parent))
	}
	p.field("input", jsonDetail(card.Input))
	p.field("artifacts", jsonDetail(card.Artifacts))
	p.field("opened", stamp(card.CreatedAt))
	if card.DueAt != nil {
		p.field("due", stamp(*card.DueAt))
	}
	if len(card.Runs) > 0 {
		p.section("Runs, newest first")
	}
	for _, run := range card.Runs {
		p.linef("  %s\t%s\t%s\t%s\t%s", run.ID, joined(": ", string(run.Status), run.FailureCode), run.Station, stamp(run.CreatedAt), run.Worker)
	}
	if len(card.Decisions) > 0 {
		p.section("Decisions")
	}
	for _, d := range card.Decisions {
		p.linef("  %s\t%s\t%s\t%s", d.ID, d.Status, words(d.Tier), joined(": ", choice(d), detail(d.Situation)))
	}
	return p.String()
}

// jsonDetail is empty for a value that holds nothing.
func jsonDetail(value []byte) string {
	if text := string(value); text != "null" && text != "{}" {
		return detail(text)
	}
	return ""
}
