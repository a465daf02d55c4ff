package gate

import (
	"encoding/json"

	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/recovery"
)

// Attempt is one step of an agent: what it saw, and exactly one outcome.
type Attempt struct {
	Observation *recovery.Observation `json:"observation"`
	// Claim asks for a permit to be claimed in the same commit.
	Claim bool `json:"claim"`

	Proposal             *Proposal `json:"proposal"`
	Clarification        *Words    `json:"clarification"`
	AuthorizationRequest *Words    `json:"authorizationRequest"`
	Refusal              *Words    `json:"refusal"`
}

// Proposal is the only outcome with anything to execute.
type Proposal struct {
	Action    string          `json:"action"`
	Arguments json.RawMessage `json:"arguments"`
	Rationale string          `json:"rationale"`
}

// Words is an outcome that only speaks to a person.
type Words struct {
	Message string `json:"message"`
}

// outcome is an attempt's one outcome. A proposal has no stop of its own.
type outcome struct {
	name    string
	message string
	stop    recovery.Code
}

func (a Attempt) outcome() (outcome, error) {
	var found []outcome
	if a.Proposal != nil {
		found = append(found, outcome{name: "proposal", message: a.Proposal.Rationale})
	}
	if a.Clarification != nil {
		found = append(found, outcome{"clarification", a.Clarification.Message, recovery.ClarificationRequested})
	}
	if a.AuthorizationRequest != nil {
		found = append(found, outcome{"authorizationRequest", a.AuthorizationRequest.Message, recovery.AuthorizationRequested})
	}
	if a.Refusal != nil {
		found = append(found, outcome{"refusal", a.Refusal.Message, recovery.ExecutorRefused})
	}
	switch {
	case len(found) != 1:
		return outcome{}, fault.New(fault.InvalidInput, "send exactly one of proposal, clarification, authorizationRequest and refusal, not %d", len(found))
	case a.Proposal != nil && a.Proposal.Action == "":
		return outcome{}, fault.New(fault.InvalidInput, "proposal.action is empty; name the action")
	case a.Proposal == nil && domain.Blank(found[0].message):
		return outcome{}, fault.New(fault.InvalidInput, "%s.message is empty; say what a person should read", found[0].name)
	}
	return found[0], nil
}
