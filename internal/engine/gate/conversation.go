package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Circumstances are what an agent says of itself with a proposal. Nothing proves them, so only the
// policy's owner can let one of them stand in for a person.
type Circumstances struct {
	// CanPrompt says that the agent will put a question to its own user before it acts.
	CanPrompt bool `json:"canPrompt,omitzero"`
	// ReceiptOptional says that the agent may never learn what came of the action, and so send no receipt.
	ReceiptOptional bool `json:"receiptOptional,omitzero"`
	// MovedOn says that nothing waits any more for the approval over which the run may be paused.
	MovedOn bool `json:"movedOn,omitzero"`
	// Conversation says that the run is a person's own conversation, which a loop must not pause.
	Conversation bool `json:"conversation,omitzero"`
	// Turn is any text that is the same for the calls that a model asked for at once.
	Turn string `json:"turn,omitzero"`
	// Resumable says that the agent may be replaying the calls of another process, so that what the run has
	// done, or a person has declined, must be answered from the record.
	Resumable bool `json:"resumable,omitzero"`
}

// needReceipt reports whether an action is one that a run never goes on from without knowing its outcome.
func (all policies) needReceipt(effect policy.Effect, service, once string) bool {
	return effect == policy.EffectTransaction || service != "" || once != "" ||
		slices.ContainsFunc(all, func(version policyVersion) bool { return isExact(version.Policy) })
}

// mayPrompt reports whether a rule's question can be left to the agent. Its user may take any
// time over it, or leave, so the action must be one that can do without a receipt.
func (a *lockedAttempt) mayPrompt(r ruling) bool {
	keepsToInbox := func(version policyVersion) bool { return version.Policy == nil || version.AskIn != policy.Conversation }
	return a.CanPrompt && runs.StandsAlone(a.run) && !slices.ContainsFunc(a.policies, keepsToInbox) && !a.policies.needReceipt(r.Effect, r.Service, r.Once)
}

// Question is what the agent must ask its user before it uses the permit, or "".
func (a Answer) Question() string {
	if a.Permit == nil || a.Permit.PromptAnswer == "" {
		return ""
	}
	return cmp.Or(a.RulingReason, "The action needs approval.")
}

// notePromptAnswer records what a receipt says that the agent's user answered. An approval is never taken back.
func notePromptAnswer(tx *store.Tx, permit *ent.Permit, receipt Receipt) error {
	switch answer := receipt.PromptAnswer; {
	case answer == "":
	case answer != domain.PromptApproved && (answer != domain.PromptRefused || receipt.Status != domain.ReceiptFailed):
		return fault.New(fault.InvalidInput, "promptAnswer must be APPROVED, or REFUSED with the status FAILED")
	case permit.PromptAnswer == "":
		return fault.New(fault.InvalidInput, "the permit came with no question, so it can have no promptAnswer")
	case permit.PromptAnswer != answer && permit.PromptAnswer != domain.PromptApproved:
		permit.PromptAnswer = answer
		tx.Record(permit.RunID, "prompt.answered", store.Data{"permitId": permit.ID, "actionDigest": permit.ActionDigest, "promptAnswer": answer})
	}
	return nil
}

// requireOpen refuses a run that is not running, unless it is paused over a request that its agent has moved on from.
func (a *lockedAttempt) requireOpen(ctx context.Context) error {
	if a.MovedOn && recovery.CanMoveOn(a.run) && a.run.HeldProposal.ActionDigest != a.whole.ActionDigest {
		return nil
	}
	return runs.RequireRunning(ctx, a.tx, a.run)
}

// makeWay withdraws the request that a paused run holds, unless the row can be carried out beside it.
// One that a guardian asked for stays, or an agent could ask until it was judged otherwise.
func (a *lockedAttempt) makeWay(ctx context.Context, row Row, effect policy.Effect) error {
	if a.run.Status != domain.RunPaused || row.leavesRunAlone(effect) {
		return nil
	}
	if recovery.CanWithdraw(a.run) && a.run.Unresolved == 0 {
		held, err := store.Get(ctx, a.tx, a.run.Stop.AttemptID, a.tx.Attempt.Get)
		if err != nil {
			return err
		}
		if held.Judgment != domain.JudgmentAsk {
			return recovery.Withdraw(ctx, a.tx, a.run, "its agent went on to something else")
		}
	}
	a.reject("The run waits for a person to answer an earlier request.")
	return store.CommitAnyway(runs.RequireRunning(ctx, a.tx, a.run))
}

// leavesRunAlone reports whether a row neither stops the run nor lets it reach outside.
func (r Row) leavesRunAlone(effect policy.Effect) bool {
	if slices.Contains([]Row{Permit, PermitApproved, PermitGranted, PermitToPrompt}, r) {
		return !effect.Outside()
	}
	return slices.Contains([]Row{WarnLooping, RejectLooping, RejectDenied, RefuseUnresolved, RejectAnswered, RejectKeyClaimed, RejectPaused, AskGuardian}, r)
}
