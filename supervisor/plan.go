package supervisor

import (
	"context"
	"errors"
	"fmt"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/llm/prompt"
)

// planPrompt tells the planner the goal, the met items with their artifacts, and the unmet items with their reasons.
func (l *orderLadder) planPrompt(ctx context.Context, agent inference.Persona, items *work.Items) (prompt.Prompt, error) {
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

func planSchema(intakes []string) prompt.Schema {
	return prompt.Object(prompt.List(prompt.Object(
		prompt.Text().As("key"),
		prompt.Text().As("title"),
		prompt.Text(intakes...).As("intake"),
		prompt.Text().As("guidance"),
		prompt.List(prompt.Text()).As("covers"),
		prompt.List(prompt.Text()).As("dependsOn"),
	)).As("items"))
}

func readPlan(output string) ([]work.ItemSpec, error) {
	reply, err := inference.Decode[struct {
		Items *[]struct {
			Key       *string  `json:"key"`
			Title     *string  `json:"title"`
			Intake    *string  `json:"intake"`
			Guidance  string   `json:"guidance"`
			Covers    []string `json:"covers"`
			DependsOn []string `json:"dependsOn"`
		} `json:"items"`
	}](output)
	if err != nil {
		return nil, err
	}
	if reply.Items == nil {
		return nil, errors.New("items is missing")
	}
	var plan []work.ItemSpec
	for i, item := range *reply.Items {
		if item.Key == nil || item.Title == nil || item.Intake == nil {
			return nil, fmt.Errorf("items/%d lacks its key, title or intake", i)
		}
		plan = append(plan, work.ItemSpec{
			Key: *item.Key, Title: inference.Words(*item.Title), Intake: *item.Intake, Guidance: inference.Words(item.Guidance),
			Covers: item.Covers, DependsOn: item.DependsOn,
		})
	}
	return plan, nil
}

// planFaults checks what only a plan must hold to: each item covers something unmet, and depends on nothing unmet.
func planFaults(plan []work.ItemSpec, existing []*ent.Item) []fault.Fault {
	status := make(map[string]domain.ItemStatus, len(existing))
	for _, item := range existing {
		status[item.Key] = item.Status
	}
	var faults []fault.Fault
	for i, spec := range plan {
		refuse := func(field, format string, args ...any) {
			faults = append(faults, fault.Fault{Path: fmt.Sprintf("items[%d].%s", i, field), Message: fmt.Sprintf(format, args...)})
		}
		if len(spec.Covers) == 0 {
			refuse("covers", "a new item must cover at least one unmet item")
		}
		for _, key := range spec.Covers {
			if status[key] != domain.ItemUnmet {
				refuse("covers", "%.80q is not an unmet item", key)
			}
		}
		for _, key := range spec.DependsOn {
			if status[key] == domain.ItemUnmet || status[key] == domain.ItemRejected {
				refuse("dependsOn", "a new item cannot depend on %q, which is %s", key, status[key])
			}
		}
	}
	return faults
}
