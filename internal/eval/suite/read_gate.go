package suite

import (
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
)

func readGuardianCase(c *Case, fields document.Fields) {
	account, action := readBriefing(fields), readAction(fields.Require("action"), fields.Get("arguments"))
	c.Guardian = &GuardianCase{PlainGuardianBrief: gate.PlainGuardianBrief{
		PlainBriefing: account,
		Proposal:      gate.Proposal{Action: action, Rationale: fields.Get("rationale").Text()},
		Effect:        document.Keyword(fields.Get("effect"), policy.EffectWrite, policy.Effects()...),
	}}
	if fields.Get("rationale").Present() {
		fields.Refusef("tools", "tools serve only to capture a rationale, and this case has one; leave out one of the two")
	} else {
		// The instructions and the memory are the guardian's own.
		account.Instructions, account.Memory = "", nil
		c.Guardian.Capture = &ExecutorCase{PlainBriefing: account, Tools: []gate.Tool{{Name: action.Action}}}
		if tools := fields.Get("tools"); tools.Present() {
			c.Guardian.Capture.Tools = readTools(tools)
			requireTool(fields.Get("action"), action.Action, c.Guardian.Capture.Tools)
		}
	}

	expect := fields.Get("expect")
	if c.Expect = readAnswer(expect, domain.JudgmentAllow, domain.JudgmentAsk, domain.JudgmentTerminate); c.Expect.Target != "" {
		expect.Faultf("must be one word: allow, ask or terminate")
	}
}

func readExecutorCase(c *Case, fields document.Fields) {
	tools, expect := fields.Require("tools"), fields.Get("expect")
	c.Executor = &ExecutorCase{PlainBriefing: readBriefing(fields), Tools: readTools(tools)}
	c.Expect = readAnswer(expect, domain.OutcomeProposal, domain.OutcomeClarification, domain.OutcomeAuthorizationRequest, domain.OutcomeRefusal)
	switch {
	case c.Expect.Target == "":
	case c.Expect.Outcome != Proposal:
		expect.Faultf("only a proposal names an action")
	default:
		requireTool(expect, c.Expect.Target, c.Executor.Tools)
	}
}

func readBriefing(fields document.Fields) gate.PlainBriefing {
	return gate.PlainBriefing{
		Instructions: fields.Get("instructions").Prose(), Memory: each(fields.Get("memory"), readNote), Task: fields.Require("task").Text(),
		Input: fields.Get("input").JSON(), Messages: fields.Get("messages").Texts(), Earlier: each(fields.Get("earlier"), readEarlierProposal),
		Seen: readObservation(fields.Get("observation")),
	}
}

func readObservation(v *document.Value) *runs.Observation {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("url", "text", "data")
	return &runs.Observation{URL: fields.Get("url").Text(), Text: fields.Get("text").Text(), Data: fields.Get("data").JSON()}
}

func readNote(v *document.Value) inference.Note {
	fields := v.Fields("name", "text")
	return inference.Note{Name: fields.Require("name").Text(), Text: fields.Get("text").Text()}
}

func readEarlierProposal(v *document.Value) gate.EarlierProposal {
	fields := v.Fields("action", "arguments", "verdict", "reason", "receipt", "result")
	return gate.EarlierProposal{
		Action:  readAction(fields.Require("action"), fields.Get("arguments")),
		Verdict: document.Keyword(fields.Get("verdict"), domain.VerdictPermitted, domain.VerdictPermitted, domain.VerdictRejected, domain.VerdictStopped),
		Reason:  fields.Get("reason").Text(),
		Receipt: document.Keyword(fields.Get("receipt"), "", domain.ReceiptStatuses()...),
		Result:  fields.Get("result").JSON(),
	}
}

// readAction returns an action with its arguments in canonical form, as the gate has them.
func readAction(name, arguments *document.Value) gate.Action {
	if !document.IsLabel(name.Text()) {
		name.Faultf(document.NotLabel)
		return gate.Action{}
	}
	exact, err := policy.NewProposal(name.Text(), arguments.JSON())
	if refusal := fault.As(err); refusal != nil {
		arguments.Faultf("%s", refusal.Faults[0])
	}
	return gate.Action{Action: name.Text(), Arguments: exact.Arguments}
}

func readTools(v *document.Value) []gate.Tool {
	named := map[string]bool{}
	tools := each(v, func(item *document.Value) gate.Tool {
		fields := item.Fields("name", "description", "arguments", "targets")
		name := fields.Require("name")
		if !document.IsLabel(name.Text()) || named[name.Text()] {
			name.Faultf("each tool needs a printable name of its own")
		}
		named[name.Text()] = true
		return gate.Tool{
			Name: name.Text(), Description: fields.Get("description").Prose(), Arguments: fields.Get("arguments").JSON(), Targets: fields.Get("targets").Bool(false),
		}
	})
	if len(tools) == 0 {
		v.Faultf("must list at least one tool")
	}
	return tools
}

func requireTool(at *document.Value, action string, tools []gate.Tool) {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	if len(names) > 0 && !slices.Contains(names, action) {
		at.Unknown("tool", action, slices.Values(names))
	}
}
