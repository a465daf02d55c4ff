package simulate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/supervisor"
)

// What a model can do in place of choosing an action.
const (
	invalid     domain.Action = "INVALID"
	refusal     domain.Action = "REFUSAL"
	unavailable domain.Action = "UNAVAILABLE"
)

// What a person can do besides resolving a decision.
const (
	accept domain.Action = "ACCEPT"
	reject domain.Action = "REJECT"
	resume domain.Action = "RESUME"
	cancel domain.Action = "CANCEL"
)

func (r reader) readReplies(v *document.Value) {
	r.replies = map[string][]*reply{}
	for _, script := range v.Entries() {
		for _, value := range linesOf(script) {
			r.replies[script.Key()] = append(r.replies[script.Key()], r.readReply(value))
		}
		if r.factory.Agents[script.Key()] == nil {
			script.Unknown("agent", script.Key(), maps.Keys(r.factory.Agents))
		}
	}
}

func (r reader) readReply(v *document.Value) *reply {
	made := &reply{Reply: llm.Reply{Kind: llm.Output, Usage: domain.Usage{InputTokens: new(int64(0)), OutputTokens: new(int64(0))}}}
	l := r.readLine(v, &made.scriptLine, "choose", "reason", "guidance", "plan", "text")
	form := "choose"
	if v.IsMapping() {
		form = l.OneOf("choose", "plan", "text")
	}
	switch form {
	case "plan":
		l.refuse("a plan", "reason", "guidance")
		made.Text = encode(map[string][]plannedItem{"items": r.readPlan(l.Get("plan"))})
	case "text":
		l.refuse("a reply's own text", "reason", "guidance")
		made.Text = l.Get("text").Text()
	case "choose":
		switch chosen := r.readChoice(l, invalid, refusal, unavailable); chosen.Action {
		case invalid:
			made.Text = "This is not the JSON that was asked for."
		case refusal:
			made.Kind, made.Text = llm.Refusal, cmp.Or(chosen.Reason, "I will not do this.")
		case unavailable:
			made.Kind, made.Failure = llm.Failed, &llm.Failure{Class: llm.Retryable, Message: "is unavailable"}
		default:
			made.Text = encode(map[string]string{
				"action": string(chosen.Action), "destination": chosen.Destination, "guidance": chosen.Guidance, "reason": chosen.Reason,
			})
		}
	}
	return made
}

// plannedItem is an item as a planner's model writes it.
type plannedItem struct {
	Key       string   `json:"key"`
	Title     string   `json:"title"`
	Intake    string   `json:"intake"`
	Guidance  string   `json:"guidance"`
	Covers    []string `json:"covers"`
	DependsOn []string `json:"dependsOn"`
}

// readPlan leaves the rules for plans to the engine, so that a scenario can break them.
func (r reader) readPlan(v *document.Value) []plannedItem {
	plan := []plannedItem{}
	for _, value := range linesOf(v) {
		fields := value.Fields("key", "intake", "covers", "title", "guidance", "dependsOn")
		key, intake := fields.Require("key").Text(), fields.Require("intake")
		r.checkStation(intake, intake.Text())
		r.keys[key] = true
		plan = append(plan, plannedItem{
			Key: key, Title: cmp.Or(fields.Get("title").Prose(), key), Intake: intake.Text(), Guidance: fields.Get("guidance").Prose(),
			Covers: fields.Get("covers").Texts(), DependsOn: fields.Get("dependsOn").Texts(),
		})
	}
	return plan
}

func (r reader) readChoices(v *document.Value) {
	for _, value := range linesOf(v) {
		made := &choice{}
		l := r.readLine(value, &made.scriptLine, "choose", "reason", "guidance", "after", "item")
		if value.IsMapping() {
			l.Require("choose")
		}
		made.Choice, made.after = r.readChoice(l, accept, reject, resume, cancel), readDelay(l.Get("after"))
		r.choices = append(r.choices, made)
	}
}

// readChoice reads "ACTION [to] [workflow/station]". Whether that is on offer is for the engine to say.
func (r reader) readChoice(l line, others ...domain.Action) supervisor.Choice {
	chosen := supervisor.Choice{Reason: l.Get("reason").Prose(), Guidance: l.Get("guidance").Prose()}
	chosen.Action, chosen.Destination = document.Phrase(l.first, "choice", append(domain.Actions(), others...)...)
	word := strings.ToLower(string(chosen.Action))
	moves := slices.Contains([]domain.Action{domain.ActionHandoff, domain.ActionReroute, domain.ActionReassign}, chosen.Action)
	switch {
	case moves && chosen.Destination == "":
		l.first.Faultf("needs a destination: write %q", word+" workflow/station")
	case moves:
		r.checkStation(l.first, chosen.Destination)
	case chosen.Destination != "":
		l.first.Faultf("%s takes no destination; put a comma or a new line between choices", word)
	}
	return chosen
}

// encode is for values that always have a JSON form.
func encode[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
