package gate

import (
	"encoding/json"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/recovery"
)

// Attempt is one step of an agent: what it saw, and exactly one outcome.
type Attempt struct {
	Observation *runs.Observation `json:"observation"`
	// Claim asks for the permit to be claimed in the same commit.
	Claim bool `json:"claim"`
	Circumstances

	Proposal             *Proposal `json:"proposal"`
	Clarification        *Words    `json:"clarification"`
	AuthorizationRequest *Words    `json:"authorizationRequest"`
	Refusal              *Words    `json:"refusal"`
}

// Action is something to carry out.
type Action struct {
	Action    string          `json:"action"`
	Arguments json.RawMessage `json:"arguments"`
}

// Proposal is the only outcome with anything to execute.
type Proposal struct {
	Action
	Rationale string `json:"rationale"`
}

// Words is an outcome that only speaks to a person.
type Words struct {
	Message string `json:"message"`
}

// stopFor has the outcomes that stop their run before any permit exists.
var stopFor = map[domain.AttemptOutcome]recovery.Code{
	domain.OutcomeClarification:        recovery.ClarificationRequested,
	domain.OutcomeAuthorizationRequest: recovery.AuthorizationRequested,
	domain.OutcomeRefusal:              recovery.ExecutorRefused,
}

// read returns the attempt's one outcome, as the start of its record.
func (a Attempt) read() (ent.Attempt, error) {
	var found []ent.Attempt
	for outcome, words := range map[domain.AttemptOutcome]*Words{
		domain.OutcomeClarification: a.Clarification, domain.OutcomeAuthorizationRequest: a.AuthorizationRequest, domain.OutcomeRefusal: a.Refusal,
	} {
		if words != nil {
			found = append(found, ent.Attempt{Outcome: outcome, Message: words.Message})
		}
	}
	if a.Proposal != nil {
		found = append(found, ent.Attempt{Outcome: domain.OutcomeProposal, Message: a.Proposal.Rationale})
	}
	switch {
	case len(found) != 1:
		return ent.Attempt{}, fault.New(fault.InvalidInput, "send exactly one of proposal, clarification, authorizationRequest and refusal, not %d", len(found))
	case a.Circumstances != Circumstances{} && (a.Proposal == nil || !a.Claim):
		return ent.Attempt{}, fault.New(fault.InvalidInput, "canPrompt, receiptOptional, movedOn, conversation, turn and resumable go only with a proposal and claim: true")
	case a.Proposal == nil && domain.Blank(found[0].Message):
		return ent.Attempt{}, fault.New(fault.InvalidInput, "the message is empty; say what a person should read")
	case a.Proposal == nil:
		return found[0], nil
	}
	exact, err := policy.NewProposal(a.Proposal.Action.Action, a.Proposal.Arguments)
	found[0].Proposal = &domain.Proposal{Action: exact.Action, Arguments: exact.Arguments, ActionDigest: exact.Digest}
	return found[0], err
}
