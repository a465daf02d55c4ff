package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// action shows an action whole, with its spaces as they are, because a person approves what is shown.
func (p *page) action(label string, proposal client.Proposal) {
	p.lines = append(p.lines, fmt.Sprintf("  %s\t%s %s", label, plaintext.Line(proposal.Action), plaintext.JSON(string(proposal.Arguments))))
}

func (p *page) proposal(proposal client.Proposal) {
	p.action("action", proposal)
	p.field("digest", proposal.ActionDigest)
}

// attempt keeps apart what the agent said, what the guardian said, what Andon ruled and what happened.
func (p *page) attempt(number int, attempt client.Attempt) {
	p.section("Attempt %d, %s: %s", number, stamp(attempt.CreatedAt), outcomeOf(attempt))
	if seen := attempt.Observation; seen != nil {
		p.field("agent saw", joined(" ", detail(seen.URL), detail(seen.Text), detailJSON(seen.Data)))
	}
	p.field("agent said", attempt.Message)
	if attempt.Proposal != nil {
		p.action("action", *attempt.Proposal)
	}

	made := attempt.Classification
	if made.Ruling != "" {
		p.field("policy says", joined(": ", ruling(made.Ruling, made.Effect), made.RulingReason))
	}
	p.field("guardian", judgment(attempt.Guardian))
	p.field("if enforced", made.Waived)
	why := made.Reason
	if stop := made.StopContext; stop != nil {
		why = joined(". ", stop.ReasonCode, made.Reason)
	}
	p.field("verdict", joined(": ", cmp.Or(string(made.Verdict), "none yet"), why))

	if permit := attempt.Permit; permit != nil {
		p.field("permit", permit.ID+", "+permitState(permit))
		p.field("approved by", permit.ApprovedBy)
		p.field("allowed by", permit.GrantID)
		if permit.PromptAnswer != "" {
			p.field("asked", "in the agent's own prompt: "+words(permit.PromptAnswer))
		}
		for _, receipt := range permit.Receipts {
			p.field("receipt", receiptText(receipt))
		}
		if permit.ClaimedAt != nil && len(permit.Receipts) == 0 {
			p.field("receipt", "none: the agent has not reported what came of it")
		}
		p.field("if wrong", correction(*permit))
	}
}

func outcomeOf(attempt client.Attempt) string {
	switch attempt.Outcome {
	case client.AttemptOutcomeProposal:
		return "the agent proposed an action"
	case client.AttemptOutcomeClarification:
		return "the agent asked a question"
	case client.AttemptOutcomeAuthorizationRequest:
		return "the agent asked for consent"
	case client.AttemptOutcomeRefusal:
		return "the agent refused its task"
	case client.AttemptOutcomeNone:
		return "the model has given no answer"
	default:
		return words(attempt.Outcome)
	}
}

// judgment is empty if no guardian was asked.
func judgment(guardian *client.GuardianJudgment) string {
	switch {
	case guardian == nil:
		return ""
	case guardian.Judgment == "":
		return joined(": ", guardian.Agent+" gave no judgment", guardian.Reason)
	default:
		return joined(": ", guardian.Agent+" judged "+string(guardian.Judgment), guardian.Reason)
	}
}

func ruling(ruled client.Ruling, effect client.Effect) string {
	if effect == "" {
		return string(ruled)
	}
	return fmt.Sprintf("%s (%s)", ruled, words(effect))
}

func permitState(permit *client.Permit) string {
	switch {
	case permit.ClaimedAt == nil:
		return "not used"
	case permit.Disputed:
		return "used; its receipts contradict each other"
	case permit.Outcome == "":
		return "used; the result is not known"
	default:
		return "used; the action " + words(permit.Outcome)
	}
}

func receiptText(receipt client.Receipt) string {
	who := "the agent"
	if receipt.Source != client.ReceiptSourceExecutor {
		who = "the " + words(receipt.Source) + " " + quoted(receipt.Author)
	}
	if receipt.Source == client.ReceiptSourcePerson {
		who += " at " + stamp(receipt.CreatedAt)
	}
	return joined(": ", string(receipt.Status)+", says "+who, detail(receipt.Note), detail(receipt.Reference), detailJSON(receipt.Result))
}

// statementOn returns a person's latest statement about a permit, or nil.
func statementOn(permit client.Permit) *client.Receipt {
	for _, receipt := range slices.Backward(permit.Receipts) {
		if receipt.Source == client.ReceiptSourcePerson {
			return &receipt
		}
	}
	return nil
}

// correction is the command that says the opposite of a person's latest statement, or "" if there is none.
func correction(permit client.Permit) string {
	statement, opposite := statementOn(permit), "--happened"
	if statement == nil {
		return ""
	}
	if statement.Status == client.ReceiptStatusSucceeded {
		opposite = "--did-not-happen"
	}
	return fmt.Sprintf(`andon run reconcile %s %s --corrects %s %s --note "…"`, permit.Run.ID, permit.ID, statement.ID, opposite)
}

func detailJSON(value json.RawMessage) string {
	if string(value) == "null" {
		return ""
	}
	return detail(plaintext.JSON(string(value)))
}

func (p *page) preparedInput(number int, input client.PreparedInput) {
	purpose := "for"
	if input.Repair {
		purpose = "a repair, for"
	}
	p.section("Input %d, %s: %s %s", number, stamp(input.CreatedAt), purpose, input.Model)
	p.field("prompt", fmt.Sprintf("%s version %d, with instructions version %d", input.Prompt, input.PromptVersion, input.InstructionVersion))
	p.field("hash", input.InputHash)
	p.field("size", fmt.Sprintf("about %d of %d tokens", input.EstimatedTokens, input.MaxInputTokens))
	for _, note := range input.Memory {
		p.field("memory", fmt.Sprintf("%s version %d", note.Name, note.Version))
	}
	for _, cut := range input.Cuts {
		p.field("cut", cut)
	}
	p.field("result", joined(": ", cmp.Or(words(input.Result), "none recorded"), input.Detail))
	if input.Usage != nil {
		p.field("usage", usage(*input.Usage))
	}
	if input.LatencySeconds != nil {
		p.field("took", fmt.Sprintf("%.2fs", *input.LatencySeconds))
	}
	p.field("input", input.Input)
	p.field("reasoning", input.Reasoning)
	p.field("reply", input.Reply)
}

// Replay shows the recorded proposals that a draft treats differently.
func Replay(replay client.PolicyReplay) string {
	var p page
	for _, change := range replay.Changes {
		attempt := change.Attempt
		p.section("%s, under %s, %s", attempt.Run.ID, attempt.Run.Policy, stamp(attempt.CreatedAt))
		p.action("action", attempt.Proposal)
		was := attempt.Classification
		p.field("was", joined(": ", ruling(was.Ruling, was.Effect), was.RulingReason))
		p.field("would be", joined(": ", ruling(change.Ruling, change.Effect), change.Reason))
	}
	p.section("The draft treats %d of %s differently.", len(replay.Changes), Count(replay.Proposals, "recorded proposal"))
	if !replay.Complete {
		p.linef("Older proposals were not looked at. Narrow the replay with --policy or --since.")
	}
	return p.String()
}
