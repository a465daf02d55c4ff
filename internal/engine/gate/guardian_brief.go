package gate

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/policy"
)

// GuardianBrief is all that a guardian is told.
type GuardianBrief struct {
	Briefing
	Action    string
	Arguments json.RawMessage
	Rationale string
	Effect    policy.Effect
}

var judgments = []string{string(domain.JudgmentAllow), string(domain.JudgmentAsk), string(domain.JudgmentTerminate)}

// Prompt returns the question that the guardian is asked.
func (b GuardianBrief) Prompt() prompt.Prompt {
	lines := b.opening(prompt.Detail)
	for _, earlier := range b.Earlier {
		if earlier.Proposal != nil {
			lines = append(lines, prompt.Fact(prompt.History, earlier.Proposal.Arguments, "earlier, "+string(earlier.Verdict), earlier.Proposal.Action))
		}
	}
	if b.Seen != nil {
		seen := *b.Seen
		seen.Image = "" // A model is given text only.
		lines = append(lines, prompt.Fact(prompt.Gist, seen, "what the agent sees"))
	}
	lines = append(lines,
		prompt.Fact(prompt.Detail, b.Rationale, "the agent's rationale"),
		prompt.Fact(prompt.Whole, b.Effect, "the action's effect"),
		// What is judged is never cut. An action too large for the model gets no permit.
		prompt.Fact(prompt.Whole, b.Arguments, "proposed action", b.Action),
	)
	schema := prompt.Object(prompt.Text(judgments...).As("judgment"), prompt.Text().As("reason"))
	return prompt.Prompt{Role: prompt.Guardian, Instructions: b.Instructions, Brief: lines, Schema: schema}
}

// GuardianReply is a guardian's answer.
type GuardianReply struct {
	Judgment domain.Judgment
	Reason   string
}

// Read takes the model's output. Its error says what is wrong with the shape, and is fit to show the model.
func (GuardianBrief) Read(output string) (GuardianReply, error) {
	reply, err := inference.Decode[struct {
		Judgment string  `json:"judgment"`
		Reason   *string `json:"reason"`
	}](output)
	judgment := strings.ToUpper(reply.Judgment)
	switch {
	case err != nil:
		return GuardianReply{}, err
	case !slices.Contains(judgments, judgment):
		return GuardianReply{}, errors.New("judgment must be ALLOW, ASK or TERMINATE")
	case reply.Reason == nil:
		return GuardianReply{}, errors.New("reason is missing")
	}
	return GuardianReply{Judgment: domain.Judgment(judgment), Reason: inference.Words(*reply.Reason)}, nil
}
