package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/loop"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// findings are what was loaded and worked out about a proposal.
type findings struct {
	ruling
	situation policy.Situation
	past      history
	terms     terms
	// earlier is what came of the proposal before, for an agent that may be replaying it.
	earlier string
	// approval may be nil. folder is where the agent says that it is, if it does.
	approval *domain.Approval
	folder   string
	// grant is set only if it gives the permit.
	grant *ent.Grant
	// call is the proposal as it is compared with the recent ones.
	call   loop.Call
	recent loop.Watch
}

// decide takes a proposal through the gate. After a guardian has answered it starts again from
// the top, since anything may have changed.
func (a *lockedAttempt) decide(ctx context.Context) error {
	found, err := a.load(ctx)
	if err != nil {
		return err
	}
	facts := a.factsOf(found)
	if found.grant, err = a.findGrant(ctx, facts, found); err != nil {
		return err
	}
	facts.Granted = found.grant != nil
	row := Decide(facts)

	a.RepeatsID = found.past.repeatsID()
	a.noteRuling(found.ruling, facts.NeedsGuardian)
	a.Waived = cmp.Or(a.Waived, found.terms.waived)
	if row > AskGuardian && facts.Judgment != a.Judgment {
		a.Waived = "The guardian says " + string(a.Judgment) + ": " + a.JudgmentReason
	}
	if err := a.makeWay(ctx, row, found.Effect); err != nil {
		return err
	}
	return a.carryOut(ctx, row, found)
}

// load runs hard policy between its two reads, since that gives the effect and the once key to look for.
func (a *lockedAttempt) load(ctx context.Context) (found findings, err error) {
	if found.situation, err = a.situation(ctx); err != nil {
		return found, err
	}
	if found.ruling, err = a.judge(found.situation); err != nil {
		return found, err
	}
	if found.past, err = a.history(ctx, a.Proposal.ActionDigest, found.Effect, onceDigest(found.Once)); err != nil {
		return found, err
	}
	if found.earlier, err = a.earlierAnswer(ctx, found.Effect); err != nil {
		return found, err
	}
	if found.terms, err = a.loadTerms(ctx, found.ruling); err != nil {
		return found, err
	}
	found.folder = runs.FolderOf(found.situation.Observation)
	if a.policies.loopLimit() > 0 {
		found.call, found.recent = loop.NewCall(a.Proposal.Action, a.Proposal.Arguments, found.folder, a.Turn), recentCalls(a.run)
	}
	// An approval counts only if whoever gave it knew where the action would run, and what it would repeat.
	approval, repeatsID := a.approvalOf(a.Proposal.ActionDigest), found.past.repeatsID()
	if approval == nil || approval.Folder != found.folder || (repeatsID != "" && repeatsID != approval.RepeatsID) {
		return found, nil
	}
	met, err := a.meets(ctx, approval, found.terms.ApprovalTerms)
	if met {
		found.approval = approval
	}
	return found, err
}

// judge shows the rules the whole proposal, and masks what a denial quotes of it.
func (a *lockedAttempt) judge(in policy.Situation) (r ruling, err error) {
	if in, err = a.asSeen(in); err != nil {
		return r, err
	}
	if schemas := a.policies.writeOnlySchemas(a.whole); a.Ruling != "" && len(schemas) > 0 {
		a.secrets.Arguments(a.whole.Arguments, schemas...) // A resent request has yet to learn what these hide.
	}
	r = a.policies.judge(exactly(a.whole), in)
	// Any other reason is in the owner's own words, which an agent must not be able to blank out.
	for _, each := range []*policy.Ruling{&r.Ruling, &r.stated} {
		if each.Verdict == policy.Deny {
			each.Reason = a.secrets.Text(each.Reason)
		}
	}
	r.waived = a.secrets.Text(r.waived)
	return r, nil
}

func (a *lockedAttempt) factsOf(found findings) Facts {
	current := a.policies.current()
	facts := Facts{
		Ruling:        rulingOf(found.Ruling),
		DenialsLeft:   current.Policy != nil && current.OnDeny == policy.Reject && a.run.Denials < current.MaxDenials,
		Loop:          found.recent.Judge(found.call, a.policies.loopLimit(), a.tx.Now),
		Conversation:  a.Conversation && runs.StandsAlone(a.run),
		Unresolved:    found.past.unresolved != nil,
		Answered:      found.earlier != "",
		KeyClaimed:    found.past.keyHolder != nil,
		FactoryPaused: current.factory.Paused,
		Approved:      found.approval != nil,
		NeedsGuardian: found.guardian != nil && found.Verdict != policy.Deny && found.approval == nil,
		Judgment:      a.Judgment,
		Repeats:       found.past.repeatsID() != "",
		Exact:         found.needsEachApproved(),
		PassesTotal:   len(found.terms.Totals) > 0,
		NeedsQuorum:   len(found.terms.Quorums) > 0,
		MayPrompt:     a.mayPrompt(found.ruling),
	}
	if facts.Judgment != "" && found.guardian != nil && !found.guardian.Enforce {
		facts.Judgment = domain.JudgmentAllow
	}
	return facts
}

// carryOut writes what a row of the table calls for.
func (a *lockedAttempt) carryOut(ctx context.Context, row Row, found findings) error {
	action, past := a.Proposal.Action, found.past
	switch row {
	case StopUnlisted:
		message := fmt.Sprintf("The action %.80q is not in the run's catalog.", action)
		return a.stop(ctx, recovery.Reason{Code: recovery.UnknownAction, Source: domain.SourceRuntime, Message: message})
	case WarnLooping, RejectLooping, StopLooping:
		return a.breakLoop(ctx, row, found)
	case RejectDenied:
		a.run.Denials++
		a.rejectAsFailure(found, found.Reason)
	case StopDenied:
		a.run.Denials++
		a.Reason = found.Reason
		return a.stop(ctx, recovery.Reason{Code: recovery.PolicyDenied, Source: domain.SourcePolicy, Message: found.Reason})
	case RefuseUnresolved:
		a.reject("The same action is unresolved under " + past.unresolved.ID + ".")
		return store.CommitAnyway(errUnresolved(past.unresolved))
	case RejectAnswered: // Each restart replays the call, so this is no failure that counts toward a loop.
		runs.RetireApproval(a.run, a.Proposal.ActionDigest)
		a.reject(found.earlier)
	case RejectKeyClaimed:
		runs.RetireApproval(a.run, a.Proposal.ActionDigest)
		a.rejectAsFailure(found, fmt.Sprintf("The key %.80q may be used once, and %s has claimed it.", a.maskKey(found.Once), describe(past.keyHolder)))
	case RejectPaused:
		a.reject("The factory is paused. Propose the action again once it has been resumed.")
	case AskGuardian:
		return a.askGuardian(ctx, *found.guardian, found.situation)
	case StopTerminated:
		return a.stop(ctx, recovery.Reason{Code: recovery.GuardianTerminated, Source: domain.SourceGuardian, Message: a.JudgmentReason})
	case HoldRepeat:
		return a.hold(ctx, domain.SourceRuntime, found, past.confirmation()+" Approve "+action+" only to have it done again.")
	case HoldForPeople, HoldForRule:
		message := strings.TrimSpace(action + " needs approval. " + found.Reason)
		if row == HoldForPeople && a.Judgment == domain.JudgmentAsk {
			message += " The guardian asks: " + a.JudgmentReason
		}
		return a.hold(ctx, domain.SourcePolicy, found, message)
	case HoldForGuardian:
		return a.hold(ctx, domain.SourceGuardian, found, action+" needs approval. The guardian asks: "+a.JudgmentReason)
	case HoldExact:
		return a.hold(ctx, domain.SourcePolicy, found, action+" needs approval. The policy has each transaction approved.")
	case PermitApproved, PermitToPrompt, PermitGranted, Permit:
		if err := a.permit(row, found); err != nil {
			return err
		}
		a.noteCall(a.PermitID, found)
	}
	return nil
}

func (a *lockedAttempt) situation(ctx context.Context) (in policy.Situation, err error) {
	var (
		card *ent.Card
		seen *ent.Observation
	)
	if a.policies.readCard() {
		if card, err = a.cardText(ctx); err != nil {
			return in, err
		}
	}
	if added := store.Loaded[*ent.Observation](a.tx); len(added) > 0 {
		seen = added[0]
	} else if a.ObservationID != "" {
		seen, err = a.tx.Observation.Get(ctx, a.ObservationID)
	}
	return situationOf(a.run, card, seen), err
}

// cardText reads the title and the input of the run's card, and not its artifacts. Both are empty if the run has no card.
func (a *lockedAttempt) cardText(ctx context.Context) (*ent.Card, error) {
	if a.run.CardID == "" {
		return &ent.Card{}, nil
	}
	return a.tx.Card.Query().Where(entcard.ID(a.run.CardID)).Select(entcard.FieldTitle, entcard.FieldInput).Only(ctx)
}

// noteRuling records hard policy's word once, and again only if it changed while a guardian was asked.
func (a *lockedAttempt) noteRuling(r ruling, asksGuardian bool) {
	stated, reason := rulingOf(r.Ruling), r.Reason
	if r.waived != "" && r.Verdict == policy.Allow {
		stated, reason = rulingOf(r.stated), r.stated.Reason
	}
	if stated == a.Ruling {
		return
	}
	a.Ruling, a.RulingReason, a.Effect, a.Waived = stated, reason, r.Effect, r.waived
	current := a.policies.current()
	a.record("policy.verdict", store.Data{
		"verdict": stated, "effect": r.Effect, "reasonDigest": evidence.Digest(reason), "waived": r.waived != "", "needsGuardian": asksGuardian,
		"policy": a.run.Policy, "policyDigest": current.Digest(), "definitionVersion": current.factory.Version,
	})
}

// approvalOf returns the run's unused, unexpired approval of that very action, or nil.
func (a *lockedAttempt) approvalOf(actionDigest string) *domain.Approval {
	rules := a.policies.current().Policy
	i := slices.IndexFunc(a.run.Approvals, func(approval domain.Approval) bool {
		return approval.ActionDigest == actionDigest && !approval.Used && expiryOf(approval, rules).After(a.tx.Now)
	})
	if i < 0 {
		return nil
	}
	return &a.run.Approvals[i]
}

func (a *lockedAttempt) hold(ctx context.Context, source domain.StopSource, found findings, message string) error {
	message = found.terms.after(message)
	if found.folder != "" && found.folder != a.run.Workspace {
		message += fmt.Sprintf(" It would run in %.200q.", found.folder)
	}
	message += describeLinks(a.Proposal.Action, a.Proposal.Arguments, found.situation)
	// An agent that changes an approved action's arguments will not come back to the first, and the person is here to be told.
	for i := range a.run.Approvals {
		if earlier := &a.run.Approvals[i]; earlier.Outstanding() && !earlier.Used && earlier.Action == a.Proposal.Action {
			earlier.Mentioned = true
			message += fmt.Sprintf(" What %s approved earlier has not been carried out.", earlier.By)
		}
	}
	return a.stop(ctx, recovery.Reason{Code: recovery.ApprovalRequired, Source: source, Message: message, Held: a.Proposal, Terms: found.terms.ApprovalTerms})
}
