package supervisor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/inference"
	"github.com/andon/andon/internal/prompt"
	"github.com/andon/andon/internal/work"
)

// stuckCardsInBrief is how many of an order's stuck cards its supervisor is shown.
const stuckCardsInBrief = 50

// decisionPrompt tells a supervisor the situation, the piece's earlier decisions, the memory and the options.
func (l *ladder) decisionPrompt(ctx context.Context, s situation, agent inference.Persona, stationNotes []*ent.Note) (prompt.Prompt, error) {
	d := s.decision
	describe := l.orderLines
	if s.card != nil {
		describe = l.cardLines
	}
	about, err := describe(ctx, s)
	if err != nil {
		return prompt.Prompt{}, err
	}
	earlier, err := l.tx.Decision.Query().Where(entdecision.OrderID(d.OrderID), entdecision.PieceID(d.PieceID), entdecision.IDNEQ(d.ID)).
		Order(ent.Asc(entdecision.FieldID)).All(ctx)
	return prompt.Prompt{
		Role: prompt.Supervisor, Instructions: agent.Instructions, Schema: choiceSchema(d.Offered),
		Brief: slices.Concat(
			[]prompt.Line{
				prompt.Fact(prompt.Whole, d.Tier, "your rung"),
				prompt.Fact(prompt.Gist, l.order.Goal, "goal of the order"),
				prompt.Fact(prompt.Gist, d.Situation, "situation"),
			},
			about, inference.NoteLines(stationNotes, "the station's memory note"), agent.Memory(), historyLines(earlier),
			[]prompt.Line{prompt.Fact(prompt.Whole, d.Offered, "options")},
		),
	}, err
}

func (l *ladder) cardLines(ctx context.Context, s situation) ([]prompt.Line, error) {
	card, station := s.card, s.piece.Station(s.card)
	lines := []prompt.Line{
		prompt.Fact(prompt.Gist, card.Title, "card"),
		prompt.Fact(prompt.Whole, station.Route().String(), "station"),
	}
	if cause := card.Cause; cause != nil {
		lines = append(lines,
			prompt.Fact(prompt.Whole, []string{cause.Failure.Code, string(cause.Class)}, "failure code and class"),
			prompt.Fact(prompt.Gist, cause.Failure.Message, "failure message"))
	}
	if card.Input != nil {
		lines = append(lines, prompt.Fact(prompt.Detail, card.Input, "card input"))
	}
	if len(station.Produces) > 0 {
		lines = append(lines, prompt.Fact(prompt.Detail, station.Produces, "a run must produce"))
	}
	for _, check := range station.Checks {
		lines = append(lines, prompt.Fact(prompt.Detail, check.Condition.Text, "check", check.Name))
	}
	lines = append(lines, artifactLines(card.Artifacts, "artifact")...)
	last, err := l.tx.Run.Query().Where(entrun.CardID(card.ID)).Order(ent.Desc(entrun.FieldID)).First(ctx)
	if ent.MaskNotFound(err) != nil {
		return nil, err
	}
	if last != nil && last.Status == domain.RunFailed {
		lines = append(lines, artifactLines(last.Artifacts, "the failed run's artifact")...)
	}
	for _, option := range s.decision.Offered {
		if to := l.order.Definition.Station(definition.ParseRoute(option.Destination, "")); to != nil && (to.Accepts != nil || len(to.Requires) > 0) {
			lines = append(lines, prompt.Fact(prompt.Detail, prerequisitesOf(to), "prerequisites of", option.Destination))
		}
	}
	return lines, nil
}

func (l *ladder) orderLines(ctx context.Context, _ situation) ([]prompt.Line, error) {
	stuck, err := l.tx.Card.Query().Where(entcard.OrderID(l.order.ID), entcard.StatusEQ(domain.CardStuck)).
		Order(ent.Asc(entcard.FieldID)).Limit(stuckCardsInBrief).All(ctx)
	var lines []prompt.Line
	for _, card := range stuck {
		lines = append(lines, prompt.Fact(prompt.Detail, describeCard(card)+": "+card.StatusReason, "stuck card"))
	}
	return lines, err
}

func artifactLines(artifacts domain.Artifacts, label string, names ...string) []prompt.Line {
	var lines []prompt.Line
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		lines = append(lines, prompt.Fact(prompt.Detail, artifacts[name], label, append(slices.Clone(names), name)...))
	}
	return lines
}

func historyLines(earlier []*ent.Decision) []prompt.Line {
	type summary struct {
		Rung        domain.Tier           `json:"rung"`
		Status      domain.DecisionStatus `json:"status"`
		By          domain.Decider        `json:"by,omitempty"`
		Action      domain.Action         `json:"action,omitempty"`
		Destination string                `json:"destination,omitempty"`
		Escalation  domain.Escalation     `json:"escalation,omitempty"`
		Outcome     domain.Outcome        `json:"outcome,omitempty"`
		Guidance    string                `json:"guidance,omitempty"`
		Reason      string                `json:"reason,omitempty"`
		Situation   string                `json:"situation"`
	}
	lines := make([]prompt.Line, len(earlier))
	for i, d := range earlier {
		lines[i] = prompt.Fact(prompt.History,
			summary{d.Tier, d.Status, d.DecidedBy, d.Action, d.Destination, d.Escalation, d.Outcome, d.Guidance, d.Reason, d.Situation},
			fmt.Sprintf("earlier decision %d", i+1))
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
