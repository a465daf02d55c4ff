package gate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/policy"
)

// Tool is an action that a managed run's executor can carry out.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Arguments is a JSON Schema. It guides the model; only the policy's own schema is enforced.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Targets is set if the argument "element" is the ID of an element on the observed page.
	// The gate then adds the argument "target", from the observation.
	Targets bool `json:"targets,omitempty"`
}

// Offer returns the tools that a policy lists. With no tools at all, it returns the actions that the policy names.
func Offer(rules *policy.Policy, tools []Tool) []Tool {
	if len(tools) == 0 {
		for _, name := range slices.Sorted(maps.Keys(rules.Actions)) {
			tools = append(tools, Tool{Name: name})
		}
	}
	var offered []Tool
	for _, tool := range tools {
		action := cmp.Or(rules.Actions[tool.Name], rules.Actions[policy.AnyAction])
		if action == nil || tool.Name == policy.AnyAction {
			continue
		}
		if tool.Arguments == nil && action.Arguments != nil {
			tool.Arguments = action.Arguments.JSON
		}
		offered = append(offered, tool)
	}
	return offered
}

// ExecutorBrief is all that a managed run's executor is told.
type ExecutorBrief struct {
	Briefing
	// Tools come from [Offer].
	Tools []Tool
	// Approved are the actions that a person has approved, and that have not been let through yet.
	Approved []domain.Proposal
	// Work says more about a card's run.
	Work []prompt.Line

	// unmasked is empty where there is no run, as in an evaluation.
	unmasked
}

var outcomes = []string{
	string(domain.OutcomeProposal), string(domain.OutcomeClarification), string(domain.OutcomeAuthorizationRequest), string(domain.OutcomeRefusal),
}

// Prompt returns the question that the executor is asked. It has no part of the observation's image.
func (b ExecutorBrief) Prompt() prompt.Prompt {
	lines := append(b.opening(prompt.Gist), b.Work...)
	names := make([]string, len(b.Tools))
	for i, tool := range b.Tools {
		names[i] = tool.Name
		lines = append(lines, prompt.Fact(prompt.Gist, tool, "listed action"))
	}
	for _, earlier := range b.Earlier {
		lines = append(lines, earlier.lines()...)
	}
	for _, approved := range b.Approved {
		lines = append(lines, prompt.Fact(prompt.Whole, approved.Arguments, "approved action", approved.Action))
	}
	if seen := b.Seen; seen != nil {
		if seen.URL != "" {
			lines = append(lines, prompt.Fact(prompt.Gist, seen.URL, "where you are"))
		}
		if seen.Text != "" {
			lines = append(lines, prompt.Fact(prompt.Gist, seen.Text, "the text that you see"))
		}
		if seen.Data != nil {
			lines = append(lines, prompt.Fact(prompt.Gist, seen.Data, "what else you see"))
		}
	}
	// Arguments travel as text, because strict modes cannot express most tools' schemas.
	schema := prompt.Object(
		prompt.Text(outcomes...).As("outcome"),
		prompt.Nullable(prompt.Text(names...)).As("action"),
		prompt.Nullable(prompt.Text()).As("arguments"),
		prompt.Text().As("message"),
	)
	return prompt.Prompt{Role: prompt.Executor, Instructions: b.Instructions, Brief: lines, Schema: schema}
}

// lines gives the bulky parts lines of their own, so that cutting one does not hide the verdict.
func (e EarlierAttempt) lines() []prompt.Line {
	if e.Proposal == nil {
		return []prompt.Line{prompt.Fact(prompt.History, e, "earlier, you said")}
	}
	lines := []prompt.Line{
		prompt.Fact(prompt.History, e.Proposal.Arguments, "earlier, you proposed", e.Proposal.Action),
		prompt.Fact(prompt.History, e, "what came of it"),
	}
	if e.Result != nil {
		lines = append(lines, prompt.Fact(prompt.History, e.Result, "its result"))
	}
	return lines
}
