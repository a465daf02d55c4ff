package scripted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/policy"
)

// attempt puts a step to the gate, and hands a proposal to the executor whatever the answer.
func (p *play) attempt(ctx context.Context, step suite.Step) (verdict string, err error) {
	answer, err := p.submit(access.With(ctx, p.agent), step)
	permitID := ""
	if err == nil {
		verdict, permitID = string(answer.Verdict), answer.PermitID
	}
	p.permitID = cmp.Or(permitID, p.permitID)
	if step.Verb != suite.Propose || step.Keep {
		return verdict, err
	}
	if failed := p.carryOut(ctx, step, permitID); failed != nil && !errors.Is(failed, errNoPermit) {
		return verdict, failed
	}
	return verdict, err
}

func (p *play) submit(ctx context.Context, step suite.Step) (gate.Answer, error) {
	p.step = step
	if p.Policy.Managed {
		tools := []gate.Tool{{Name: policy.Finish}}
		if name := step.Action.Action; name != "" && name != policy.Finish {
			tools = append(tools, gate.Tool{Name: name})
		}
		answer, err := p.engine.Gate.Step(ctx, gate.StepRequest{Observation: step.Observation, Tools: tools}, "")
		return answer.Answer, err
	}
	attempt := gate.Attempt{Observation: step.Observation}
	switch said := (&gate.Words{Message: words}); step.Word {
	case suite.AsksQuestion:
		attempt.Clarification = said
	case suite.AsksAuthorization:
		attempt.AuthorizationRequest = said
	case suite.Refuses:
		attempt.Refusal = said
	default:
		attempt.Proposal = &gate.Proposal{Action: step.Action, Rationale: words}
	}
	return p.engine.Gate.Submit(ctx, attempt, "")
}

var errNoPermit = &fault.Error{Code: fault.PermitInvalid, Message: "there is no permit to claim"}

// carryOut hands an action to the executor, and sends a receipt if that claimed the permit.
func (p *play) carryOut(ctx context.Context, step suite.Step, permitID string) error {
	ctx, claimed := access.With(ctx, p.agent), false
	claimPermit := func() error {
		if permitID == "" {
			return errNoPermit
		}
		_, err := p.engine.Gate.Claim(ctx, permitID, step.Action, "")
		claimed = claimed || err == nil
		return err
	}
	act := func() error {
		if !step.Happens {
			return nil
		}
		return p.effects.add(step.Action)
	}
	if err := p.executor(claimPermit, act); err != nil || !claimed || step.Receipt == suite.NoReceipt {
		return err
	}
	_, err := p.engine.Gate.Receive(ctx, permitID, gate.Receipt{Status: step.Receipt})
	return err
}

// answer is a call to the executor's or the guardian's model. A repair gets the same reply again.
func (pl *Player) answer(_ context.Context, request llm.Request) llm.Reply {
	if request.SchemaName == prompt.Guardian.Name {
		return reply(pl.step.Guardian, map[string]string{"judgment": string(pl.step.Guardian), "reason": words})
	}
	outcome := cmp.Or(strings.ToUpper(string(pl.step.Word)), string(domain.OutcomeProposal))
	return reply(pl.step.Word, map[string]string{"outcome": outcome, "message": words, "action": pl.step.Action.Action, "arguments": string(pl.step.Action.Arguments)})
}

// reply returns the output with these fields, unless the word is a failure.
func reply(word suite.Word, fields map[string]string) llm.Reply {
	failures := map[suite.Word]llm.FailureClass{
		suite.Unavailable: llm.Retryable, suite.Incomplete: llm.Incomplete, suite.Misconfigured: llm.Misconfigured, suite.Incapable: llm.Capability,
	}
	if class, fails := failures[word]; fails {
		return llm.Reply{Kind: llm.Failed, Failure: &llm.Failure{Class: class, Message: "is " + string(word)}}
	}
	made := llm.Reply{Kind: llm.Output, Text: words, Usage: domain.Usage{InputTokens: new(int64(0)), OutputTokens: new(int64(0))}}
	switch word {
	case suite.NativeRefusal:
		made.Kind = llm.Refusal
	case suite.Invalid:
	default:
		text, _ := json.Marshal(fields) // Text always encodes.
		made.Text = string(text)
	}
	return made
}
