package gate

import (
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/loop"
)

// Facts are all that the gate's table reads of a proposal.
type Facts struct {
	// Ruling is hard policy's word, after any waiver.
	Ruling domain.Ruling
	// DenialsLeft is set if the policy would only reject one more denied proposal, and not stop the run.
	DenialsLeft bool
	// Loop is what the run's recent calls say of this one.
	Loop loop.Verdict
	// Conversation is set if the run has no card, and its agent says that it is a person's own conversation.
	Conversation bool
	// Unresolved is set if the same action has no definite receipt, in this work or by this agent.
	Unresolved bool
	// Answered is set if the agent may be replaying calls, and the run has done this one or a person has declined it.
	Answered bool
	// KeyClaimed is set if another permit has the action's once key.
	KeyClaimed    bool
	FactoryPaused bool
	// Approved is set if a person has approved this very action, knowing where it runs and what it repeats.
	Approved      bool
	NeedsGuardian bool
	// Judgment is empty until the guardian has answered. One that is not enforced counts as ALLOW.
	Judgment domain.Judgment
	// Repeats is set if the same outside effect has happened before.
	Repeats bool
	// Exact is set for a transaction under a policy that has each one approved.
	Exact bool
	// PassesTotal is set if the action would take one of the policy's totals past its limit.
	PassesTotal bool
	// NeedsQuorum is set if a rule that asks, or a total that would be passed, says who must answer.
	NeedsQuorum bool
	// Granted is set if a standing grant covers the proposal, and answers every rule that asks about it.
	Granted bool
	// MayPrompt is set if the policy leaves its rules' questions to this agent's own prompt.
	MayPrompt bool
}

// Row is a row of the gate's table.
type Row int

// The rows, in the order in which they are tried.
const (
	StopUnlisted Row = iota
	StopDenied
	WarnLooping
	RejectLooping
	StopLooping
	RejectDenied
	RefuseUnresolved
	RejectAnswered
	RejectKeyClaimed
	RejectPaused
	PermitApproved
	AskGuardian
	StopTerminated
	HoldRepeat
	HoldForPeople
	PermitToPrompt
	HoldForRule
	HoldForGuardian
	HoldExact
	PermitGranted
	Permit
)

// Decide returns the first row that applies.
func Decide(f Facts) Row {
	switch {
	case f.Ruling == domain.RulingUnlisted:
		return StopUnlisted
	case f.Ruling != domain.RulingAllow && f.Ruling != domain.RulingAsk && (f.Ruling != domain.RulingDeny || !f.DenialsLeft):
		return StopDenied
	case f.Loop == loop.Warn:
		return WarnLooping
	case f.Loop == loop.Stop && f.Conversation:
		return RejectLooping
	case f.Loop == loop.Stop:
		return StopLooping
	case f.Ruling == domain.RulingDeny:
		return RejectDenied
	case f.Unresolved:
		return RefuseUnresolved
	case f.Answered:
		return RejectAnswered
	case f.KeyClaimed:
		return RejectKeyClaimed
	case f.FactoryPaused:
		return RejectPaused
	case f.Approved:
		return PermitApproved
	case f.NeedsGuardian && f.Judgment == "":
		return AskGuardian
	case f.Judgment == domain.JudgmentTerminate:
		return StopTerminated
	case f.Repeats:
		return HoldRepeat
	case f.PassesTotal || f.NeedsQuorum:
		return HoldForPeople
	case f.Ruling == domain.RulingAsk && !f.Granted && f.MayPrompt && f.Judgment != domain.JudgmentAsk && !f.Exact:
		return PermitToPrompt
	case f.Ruling == domain.RulingAsk && !f.Granted:
		return HoldForRule
	case f.Judgment == domain.JudgmentAsk:
		return HoldForGuardian
	case f.Exact:
		return HoldExact
	case f.Ruling == domain.RulingAsk:
		return PermitGranted
	default:
		return Permit
	}
}
