package supervisor

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entbrief "github.com/andon/andon/ent/brief"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/factory"
	"github.com/andon/andon/internal/inference"
	"github.com/andon/andon/internal/prompt"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/internal/work"
)

// stuckCardsInBrief is how many of an order's stuck cards its supervisor is shown.
const stuckCardsInBrief = 50

// keepBrief gathers what a chooser is told: the situation, the piece's earlier decisions, the memory
// and the options. The caller gives the chooser's own part. The brief is stored, in place of any before it.
func (l *ladder) keepBrief(ctx context.Context, s situation, b Brief, stationNotes []*ent.Note) (_ Brief, err error) {
	d := s.decision
	b.Goal, b.Situation, b.Options, b.StationMemory = l.order.Goal, d.Situation, d.Offered, inference.NotesOf(stationNotes)
	if s.card != nil {
		b.Card, err = l.cardBrief(ctx, s)
	} else {
		b.StuckCards, err = l.stuckCards(ctx)
	}
	if err != nil {
		return b, err
	}
	if b.Earlier, err = l.earlierDecisions(ctx, d); err != nil {
		return b, err
	}
	kept, err := store.One(ctx, l.tx, l.tx.Brief.Query().Where(entbrief.ID(d.ID)))
	if err != nil {
		return b, err
	}
	if kept == nil {
		kept = &ent.Brief{ID: d.ID}
		l.tx.Add(kept)
	}
	kept.Facts, err = json.Marshal(b)
	return b, err
}

// stationNotes returns the memory of the card's station, if the decision is about a card.
func (l *ladder) stationNotes(ctx context.Context, s situation) ([]*ent.Note, error) {
	if s.card == nil {
		return nil, nil
	}
	return factory.Notes(ctx, l.tx.Client, s.decision.Factory, s.piece.Station(s.card).Memory)
}

func (l *ladder) cardBrief(ctx context.Context, s situation) (*CardBrief, error) {
	card, station := s.card, s.piece.Station(s.card)
	b := &CardBrief{Title: card.Title, Station: station.Route().String(), Input: card.Input, Produces: station.Produces, Artifacts: card.Artifacts}
	if cause := card.Cause; cause != nil {
		b.Failure = &FailureBrief{Code: cause.Failure.Code, Class: cause.Class, Message: cause.Failure.Message}
	}
	for _, check := range station.Checks {
		b.Checks = append(b.Checks, CheckBrief{Name: check.Name, Condition: check.Condition.Text})
	}
	for _, option := range s.decision.Offered {
		if to := l.order.Definition.Station(definition.ParseRoute(option.Destination, "")); to != nil && (to.Accepts != nil || len(to.Requires) > 0) {
			of := prerequisitesOf(to)
			b.Prerequisites = append(b.Prerequisites, Prerequisites{Destination: option.Destination, Requires: of.Requires, Accepts: of.Accepts})
		}
	}
	last, err := l.tx.Run.Query().Where(entrun.CardID(card.ID)).Order(ent.Desc(entrun.FieldID)).First(ctx)
	if last != nil && last.Status == domain.RunFailed {
		b.FailedArtifacts = last.Artifacts
	}
	return b, ent.MaskNotFound(err)
}

func (l *ladder) stuckCards(ctx context.Context) (described []string, err error) {
	stuck, err := l.tx.Card.Query().Where(entcard.OrderID(l.order.ID), entcard.StatusEQ(domain.CardStuck)).
		Order(ent.Asc(entcard.FieldID)).Limit(stuckCardsInBrief).All(ctx)
	for _, card := range stuck {
		described = append(described, describeCard(card)+": "+card.StatusReason)
	}
	return described, err
}

func (l *ladder) earlierDecisions(ctx context.Context, latest *ent.Decision) (earlier []EarlierDecision, err error) {
	rows, err := l.tx.Decision.Query().Where(entdecision.OrderID(latest.OrderID), entdecision.PieceID(latest.PieceID), entdecision.IDNEQ(latest.ID)).
		Order(ent.Asc(entdecision.FieldID)).All(ctx)
	for _, d := range rows {
		earlier = append(earlier, EarlierDecision{d.Tier, d.Status, d.DecidedBy, d.Action, d.Destination, d.Escalation, d.Outcome, d.Guidance, d.Reason, d.Situation})
	}
	return earlier, err
}

func artifactLines(artifacts domain.Artifacts, label string, names ...string) []prompt.Line {
	var lines []prompt.Line
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		lines = append(lines, prompt.Fact(prompt.Detail, artifacts[name], label, append(slices.Clone(names), name)...))
	}
	return lines
}

// planPrompt tells the planner the goal, the met items with their artifacts, and the unmet items with their reasons.
func (l *ladder) planPrompt(ctx context.Context, agent inference.Persona, items *work.Items) (prompt.Prompt, error) {
	done, err := l.tx.Card.Query().Where(entcard.OrderID(l.order.ID), entcard.ParentID(""), entcard.StatusEQ(domain.CardDone)).
		Select(entcard.FieldArtifacts).All(ctx)
	artifacts := make(map[string]domain.Artifacts, len(done))
	for _, card := range done {
		artifacts[card.ID] = card.Artifacts
	}
	intakes := l.order.Definition.IntakeNames()
	brief := append([]prompt.Line{prompt.Fact(prompt.Gist, l.order.Goal, "goal"), prompt.Fact(prompt.Whole, intakes, "intakes")}, agent.Memory()...)

	type summary struct {
		Status    domain.ItemStatus `json:"status,omitempty"`
		Intake    string            `json:"intake"`
		Title     string            `json:"title"`
		DependsOn []string          `json:"dependsOn,omitempty"`
		Reason    string            `json:"reason,omitempty"`
	}
	for _, item := range items.All {
		switch {
		case item.Met:
			brief = append(brief, prompt.Fact(prompt.History, item.Title, "met item", item.Key))
			brief = append(brief, artifactLines(artifacts[item.CardID], "item's artifact", item.Key)...)
		case item.Status == domain.ItemUnmet:
			brief = append(brief, prompt.Fact(prompt.Gist, summary{Intake: item.Intake, Title: item.Title, Reason: item.UnmetReason}, "unmet item", item.Key))
		default:
			brief = append(brief, prompt.Fact(prompt.Detail, summary{item.Status, item.Intake, item.Title, item.DependsOn, ""}, "other item", item.Key))
		}
	}
	return prompt.Prompt{Role: prompt.Planner, Instructions: agent.Instructions, Brief: brief, Schema: planSchema(intakes)}, err
}
