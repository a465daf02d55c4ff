package supervisor

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/llm/prompt"
)

// Brief is all that a supervisor is told. Under readable evidence it is kept with its decision, and
// can be put to a model again.
type Brief struct {
	Rung domain.Tier `json:"rung"`
	// Instructions and Memory are the agent's own.
	Instructions string          `json:"instructions,omitempty"`
	Memory       inference.Notes `json:"memory,omitempty"`
	Goal         string          `json:"goal"`
	Situation    string          `json:"situation"`
	// Card is nil for a decision about a whole order, which has StuckCards.
	Card          *CardBrief        `json:"card,omitempty"`
	StuckCards    []string          `json:"stuckCards,omitempty"`
	StationMemory inference.Notes   `json:"stationMemory,omitempty"`
	Earlier       []EarlierDecision `json:"earlier,omitempty"`
	Options       []domain.Option   `json:"options"`
	// Withheld names the texts that it had when it was given, and that were not kept.
	Withheld []string `json:"withheld,omitempty"`
}

// record returns the brief as it is stored: masked, or without its texts unless prompts are to be kept.
func (b Brief) record(models *inference.Service) (json.RawMessage, error) {
	if !models.ReadableEvidence {
		return json.Marshal(b.withoutTexts())
	}
	facts, err := json.Marshal(b)
	return models.Store.Secrets.JSON(facts), err
}

// withoutTexts keeps only names, codes and what the factory's definition says of the station.
func (b Brief) withoutTexts() Brief {
	bare := Brief{Rung: b.Rung, Options: b.Options}
	withhold := func(name string, present bool) {
		if present {
			bare.Withheld = append(bare.Withheld, name)
		}
	}
	withhold("instructions", b.Instructions != "")
	withhold("memory", len(b.Memory)+len(b.StationMemory) > 0)
	withhold("goal", true)
	withhold("situation", true)
	withhold("stuck cards", len(b.StuckCards) > 0)
	if c := b.Card; c != nil {
		bare.Card = &CardBrief{Station: c.Station, Produces: c.Produces, Checks: c.Checks, Prerequisites: c.Prerequisites}
		withhold("title", true)
		if c.Failure != nil {
			bare.Card.Failure = &FailureBrief{Code: c.Failure.Code, Class: c.Failure.Class}
			withhold("failure message", c.Failure.Message != "")
		}
		withhold("input", c.Input != nil)
		withhold("artifacts", len(c.Artifacts)+len(c.FailedArtifacts) > 0)
	}
	withhold("earlier decisions", len(b.Earlier) > 0)
	return bare
}

// CardBrief is what a supervisor is told of a card.
type CardBrief struct {
	Title     string           `json:"title"`
	Station   string           `json:"station"`
	Failure   *FailureBrief    `json:"failure,omitempty"`
	Input     json.RawMessage  `json:"input,omitempty"`
	Produces  []string         `json:"produces,omitempty"`
	Checks    []CheckBrief     `json:"checks,omitempty"`
	Artifacts domain.Artifacts `json:"artifacts,omitempty"`
	// FailedArtifacts are those of its last run, if that failed.
	FailedArtifacts domain.Artifacts `json:"failedArtifacts,omitempty"`
	Prerequisites   []Prerequisites  `json:"prerequisites,omitempty"`
}

// FailureBrief is why a card is stuck.
type FailureBrief struct {
	Code    string              `json:"code"`
	Class   domain.FailureClass `json:"class,omitempty"`
	Message string              `json:"message,omitempty"`
}

// CheckBrief is one of a station's checks.
type CheckBrief struct {
	Name      string `json:"name"`
	Condition string `json:"condition"`
}

// Prerequisites are what a destination on offer asks of a card.
type Prerequisites struct {
	Destination string   `json:"destination,omitempty"`
	Requires    []string `json:"requires,omitempty"`
	Accepts     string   `json:"accepts,omitempty"`
}

// EarlierDecision is another decision about the same piece of work.
type EarlierDecision struct {
	Rung        domain.Tier           `json:"rung"`
	Status      domain.DecisionStatus `json:"status"`
	By          domain.Decider        `json:"decidedBy,omitempty"`
	Action      domain.Action         `json:"action,omitempty"`
	Destination string                `json:"destination,omitempty"`
	Escalation  domain.Escalation     `json:"escalation,omitempty"`
	Outcome     domain.Outcome        `json:"outcome,omitempty"`
	Guidance    string                `json:"guidance,omitempty"`
	Reason      string                `json:"reason,omitempty"`
	Situation   string                `json:"situation"`
}

// Prompt returns the question that the supervisor is asked.
func (b Brief) Prompt() prompt.Prompt {
	lines := []prompt.Line{
		prompt.Fact(prompt.Whole, b.Rung, "your rung"),
		prompt.Fact(prompt.Gist, b.Goal, "goal of the order"),
		prompt.Fact(prompt.Gist, b.Situation, "situation"),
	}
	if b.Card != nil {
		lines = append(lines, b.Card.lines()...)
	}
	for _, card := range b.StuckCards {
		lines = append(lines, prompt.Fact(prompt.Detail, card, "stuck card"))
	}
	lines = slices.Concat(lines, b.StationMemory.StationLines(), b.Memory.AgentLines())
	for i, earlier := range b.Earlier {
		lines = append(lines, prompt.Fact(prompt.History, earlier, fmt.Sprintf("earlier decision %d", i+1)))
	}
	lines = append(lines, prompt.Fact(prompt.Whole, namesOf(b.Options), "options"))
	return prompt.Prompt{Role: prompt.Supervisor, Instructions: b.Instructions, Brief: lines, Schema: choiceSchema(b.Options)}
}

func (c *CardBrief) lines() []prompt.Line {
	lines := []prompt.Line{prompt.Fact(prompt.Gist, c.Title, "card"), prompt.Fact(prompt.Whole, c.Station, "station")}
	if failure := c.Failure; failure != nil {
		lines = append(lines,
			prompt.Fact(prompt.Whole, []string{failure.Code, string(failure.Class)}, "failure code and class"),
			prompt.Fact(prompt.Gist, failure.Message, "failure message"))
	}
	if c.Input != nil {
		lines = append(lines, prompt.Fact(prompt.Detail, c.Input, "card input"))
	}
	if len(c.Produces) > 0 {
		lines = append(lines, prompt.Fact(prompt.Detail, c.Produces, "a run must produce"))
	}
	for _, check := range c.Checks {
		lines = append(lines, prompt.Fact(prompt.Detail, check.Condition, "check", check.Name))
	}
	lines = slices.Concat(lines, artifactLines(c.Artifacts, "artifact"), artifactLines(c.FailedArtifacts, "the failed run's artifact"))
	for _, of := range c.Prerequisites {
		lines = append(lines, prompt.Fact(prompt.Detail, Prerequisites{Requires: of.Requires, Accepts: of.Accepts}, "prerequisites of", of.Destination))
	}
	return lines
}

func artifactLines(artifacts domain.Artifacts, label string, names ...string) []prompt.Line {
	var lines []prompt.Line
	for _, name := range slices.Sorted(maps.Keys(artifacts)) {
		lines = append(lines, prompt.Named(prompt.Detail, artifacts[name], label, append(slices.Clone(names), name)...))
	}
	return lines
}

// Read takes the model's output, whether or not its choice is on offer. Its error says what is
// wrong with the shape, and is fit to show the model.
func (b Brief) Read(output string) (Choice, error) {
	choice, err := readChoice(output)
	choice.Destination = asSpelled(choice.Destination, destinationsOf(b.Options))
	return choice, err
}
