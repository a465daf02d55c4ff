package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/webpage"
)

// ExecutorReply is what an executor came up with.
type ExecutorReply struct {
	Outcome domain.AttemptOutcome
	Message string
	// Proposal is set for a proposal only. Its action may be one that was not offered.
	Proposal *domain.Proposal
	// masked is the proposal as it is stored.
	masked *domain.Proposal
}

// Read takes the model's output. Its error says what is wrong with the shape, and is fit to show the model.
func (b ExecutorBrief) Read(output string) (ExecutorReply, error) {
	written, err := inference.Decode[struct {
		Outcome   string          `json:"outcome"`
		Message   string          `json:"message"`
		Action    string          `json:"action"`
		Arguments json.RawMessage `json:"arguments"`
	}](output)
	reply := ExecutorReply{Outcome: domain.AttemptOutcome(strings.ToUpper(written.Outcome)), Message: inference.Words(written.Message)}
	switch {
	case err != nil:
	case !slices.Contains(outcomes, string(reply.Outcome)):
		err = errors.New("outcome must be one of " + strings.Join(outcomes, ", "))
	case reply.Outcome == domain.OutcomeProposal:
		reply.Proposal, err = b.proposal(written.Action, written.Arguments)
	case domain.Blank(reply.Message) && reply.Outcome == domain.OutcomeRefusal:
		reply.Message = "The executor refused, and gave no reason." // A refusal is never repaired.
	case domain.Blank(reply.Message):
		err = errors.New("message is empty")
	}
	if err != nil {
		return ExecutorReply{}, err
	}
	return reply, nil
}

func (b ExecutorBrief) proposal(action string, arguments json.RawMessage) (*domain.Proposal, error) {
	// A server with no strict mode may let its model write the object itself.
	var text string
	if json.Unmarshal(arguments, &text) == nil {
		arguments = json.RawMessage(text)
	}
	arguments, err := unmask(b.secrets, action, arguments)
	if err != nil {
		return nil, err
	}
	exact, err := policy.NewProposal(action, arguments)
	if err == nil && exact.Arguments[0] != '{' {
		err = errors.New("arguments must be a JSON object")
	}
	if tool, _ := b.tool(action); err == nil && tool.Targets {
		exact, err = b.aim(exact)
	}
	if refusal := fault.As(err); refusal != nil {
		err = errors.New(refusal.Message)
	}
	return &domain.Proposal{Action: exact.Action, Arguments: exact.Arguments, ActionDigest: exact.Digest}, err
}

func (b ExecutorBrief) tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(b.Tools, func(tool Tool) bool { return tool.Name == name }); i >= 0 {
		return b.Tools[i], true
	}
	return Tool{}, false
}

// aim sets the argument "target" from the observation, whatever the model wrote there.
func (b ExecutorBrief) aim(proposal policy.Proposal) (policy.Proposal, error) {
	var (
		arguments map[string]json.RawMessage
		page      webpage.Page
		id        int
	)
	if json.Unmarshal(proposal.Arguments, &arguments) != nil || json.Unmarshal(arguments["element"], &id) != nil {
		return proposal, errors.New("arguments.element must be the id of an element, as a number")
	}
	// The executor compares the target with its page, so it must have no masks.
	seen := cmp.Or(b.seen, b.Seen)
	if seen == nil || json.Unmarshal(seen.Data, &page) != nil {
		return proposal, errors.New("there is no page with elements to act on")
	}
	target, found := page.Target(seen.URL, id)
	if !found {
		return proposal, fmt.Errorf("the page has no element with the id %d", id)
	}
	var err error
	if arguments["target"], err = json.Marshal(target); err != nil {
		return proposal, err
	}
	aimed, err := json.Marshal(arguments)
	if err != nil {
		return proposal, err
	}
	return policy.NewProposal(proposal.Action, aimed)
}
