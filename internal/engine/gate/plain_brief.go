package gate

import (
	"encoding/json"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
)

// PlainBriefing is a [Briefing] as plain data, which can be written down and put to a model later.
type PlainBriefing struct {
	Instructions string            `json:"instructions,omitempty"`
	Memory       inference.Notes   `json:"memory,omitempty"`
	Task         string            `json:"task"`
	Input        json.RawMessage   `json:"input,omitempty"`
	Messages     []string          `json:"messages,omitempty"`
	Earlier      []EarlierProposal `json:"earlier,omitempty"`
	Seen         *runs.Observation `json:"observation,omitempty"`
}

// EarlierProposal is an [EarlierAttempt] that proposed an action.
type EarlierProposal struct {
	Action
	Verdict domain.Verdict       `json:"verdict,omitempty"`
	Reason  string               `json:"reason,omitempty"`
	Receipt domain.ReceiptStatus `json:"receipt,omitempty"`
	Result  json.RawMessage      `json:"result,omitempty"`
}

// Briefing returns what an agent is told.
func (p PlainBriefing) Briefing() Briefing {
	b := Briefing{Instructions: p.Instructions, Memory: p.Memory, Task: p.Task, Input: p.Input, Seen: p.Seen}
	for _, text := range p.Messages {
		b.Messages = append(b.Messages, domain.RunMessage{Text: text})
	}
	for _, e := range p.Earlier {
		b.Earlier = append(b.Earlier, EarlierAttempt{
			Outcome: domain.OutcomeProposal, Proposal: &domain.Proposal{Action: e.Action.Action, Arguments: e.Arguments},
			Verdict: e.Verdict, Reason: e.Reason, Receipt: e.Receipt, Result: e.Result,
		})
	}
	return b
}

// PlainGuardianBrief is a [GuardianBrief] as plain data.
type PlainGuardianBrief struct {
	PlainBriefing
	Proposal
	Effect policy.Effect `json:"effect"`
}

// Brief returns what a guardian is told.
func (p PlainGuardianBrief) Brief() GuardianBrief {
	return GuardianBrief{Briefing: p.Briefing(), Action: p.Action.Action, Arguments: p.Arguments, Rationale: p.Rationale, Effect: p.Effect}
}

// Offers reports whether the executor may propose the action.
func (b ExecutorBrief) Offers(action string) bool {
	_, offered := b.tool(action)
	return offered
}
