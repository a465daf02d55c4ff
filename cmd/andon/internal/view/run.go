package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/client"
)

// Text shows a run, and the commands that resolve whatever in it waits for a person.
func (run Run) Text() string {
	var p page
	p.linef("%s  %s, a %s's run in %s", run.ID, run.Status, words(run.Kind), run.Factory.Name)
	p.field("task", run.Task)
	if run.Card != nil {
		p.field("card", run.Card.ID)
	}
	p.field("station", run.Station)
	p.field("queue", run.Queue)
	p.field("policy", run.Policy)
	p.field("created", stamp(run.CreatedAt))
	if run.EndedAt != nil {
		p.field("ended", stamp(*run.EndedAt))
	}
	p.erasure(run.Erasure)
	p.field("guidance", run.Guidance)
	if failure := run.LastFailure; failure != nil {
		p.field("last failure", gist(failure.Code, failure.Message))
	}
	for _, message := range run.Messages {
		p.field("message", joined(": ", message.Author+" ("+words(message.Kind)+")", message.Text))
	}
	if artifacts := string(run.Artifacts); artifacts != "null" && artifacts != "{}" {
		p.field("artifacts", detailJSON(run.Artifacts))
	}
	p.field("usage", usage(run.Usage))
	if run.Card != nil && run.ClaimNumber > 0 {
		p.logOf(run.ID)
	}

	p.leftOut(run.ID, run.earlierInputs, "earlier input")
	for i, input := range run.PreparedInputs {
		p.preparedInput(run.earlierInputs+i+1, input)
	}
	p.leftOut(run.ID, run.earlierAttempts, "earlier attempt")
	for i, attempt := range run.Attempts {
		p.attempt(run.earlierAttempts+i+1, attempt)
	}
	if stop := run.StopContext; stop != nil {
		p.section("Stopped by %s: %s", stopper(stop.Source), joined(", ", slices.Compact([]string{stop.ReasonCode, run.FailureCode})...))
		p.message("message", stop.Message)
		p.field("side effects", certainty(run.Run))
		if !isCleared(run.Run) {
			p.field("what to do", advice(run.Run))
		}
		p.field("stop ID", stop.ID)
	}
	p.waiting(run.Run)
	return p.String()
}

func (p *page) leftOut(runID string, count int, noun string) {
	if count > 0 {
		p.section("Not shown: %s. To see all, run `andon run show %s --all`.", Count(count, noun), runID)
	}
}

// Waiting shows a run's status and whatever in it waits for a person.
func Waiting(run client.Run) string {
	var p page
	p.linef("%s is %s.", run.ID, run.Status)
	p.waiting(run)
	return p.String()
}

// Reconciled confirms the statement that a person has just made.
func Reconciled(run client.Run) string {
	var p page
	if last := len(run.Messages) - 1; last >= 0 {
		p.linef("Recorded: %s", run.Messages[last].Text)
	}
	return p.String() + Waiting(run)
}

// Approved confirms which action a person has let through, or says who else must.
func Approved(run client.Run, approved client.Proposal) string {
	if run.Approvers != nil {
		return "Your approval is counted, and the action waits for more.\n" + Waiting(run)
	}
	var p page
	p.linef("%s is %s, and may do this once:", run.ID, run.Status)
	p.proposal(approved)
	return p.String()
}

func (p *page) waiting(run client.Run) {
	if run.HeldProposal != nil {
		p.section("Held for approval:")
		p.proposal(*run.HeldProposal)
	}
	for _, dispatch := range run.UnresolvedDispatches {
		p.section("Unresolved: this action was started, and Andon does not know whether it took effect.")
		p.field("permit", dispatch.ID)
		p.proposal(dispatch.Proposal)
		if dispatch.ClaimedAt != nil {
			p.field("claimed", stamp(*dispatch.ClaimedAt))
		}
		if dispatch.Service != "" {
			p.field("waits for", "the receipt of the service "+dispatch.Service)
		}
	}
	stopped := client.InboxRun{
		ID: run.ID, Status: run.Status, StopContext: run.StopContext, OpenRecoveries: run.OpenRecoveries,
		HeldProposal: run.HeldProposal, UnresolvedDispatches: run.UnresolvedDispatches, Grantable: run.Grantable, Approvers: run.Approvers,
	}
	p.whoApproves(stopped)
	if commands := recoverCommands(stopped); len(commands) > 0 {
		p.section("Settle it with one of:")
		p.commands(commands)
	}
}

// whoApproves says who a held action waits for, and keeps revoking from seeming to be the only answer to it.
func (p *page) whoApproves(run client.InboxRun) {
	if run.Approvers != nil {
		p.approvers(*run.Approvers)
	}
	if run.HeldProposal != nil && len(run.OpenRecoveries) == 0 && len(run.UnresolvedDispatches) == 0 {
		p.linef("  To approve or decline it takes an operator's token, and neither its order nor its factory may be paused.")
	}
}

func recoverCommands(run client.InboxRun) []string {
	var commands []string
	for _, recovery := range run.OpenRecoveries {
		switch recovery {
		case client.RecoveryRetry:
			commands = append(commands, "run retry "+run.ID)
		case client.RecoveryClarify:
			commands = append(commands, "run clarify "+run.ID+` "…"`)
		case client.RecoveryApprove:
			if run.StopContext != nil {
				commands = append(commands, "run approve "+run.ID+" --stop "+run.StopContext.ID)
			}
			if run.Grantable {
				commands = append(commands, grantCommand(run))
			}
		case client.RecoveryDecline:
			commands = append(commands, "run decline "+run.ID+` "…"`)
		case client.RecoveryReconcile:
			for _, dispatch := range run.UnresolvedDispatches {
				commands = append(commands, reconcileCommands(run.ID, dispatch.ID)...)
			}
		}
	}
	if run.Status == client.RunStatusPaused {
		commands = append(commands, "run revoke "+run.ID)
	}
	return commands
}

func reconcileCommands(runID, permitID string) []string {
	command := "run reconcile " + runID + " " + permitID
	return []string{command + ` --happened --note "…"`, command + ` --did-not-happen --note "…"`}
}

// usage leaves out what is unknown.
func usage(used client.Usage) string {
	var parts []string
	if used.Steps > 0 {
		parts = append(parts, Count(used.Steps, "step"))
	}
	if used.InputTokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens in", *used.InputTokens))
	}
	if used.OutputTokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens out", *used.OutputTokens))
	}
	if used.Cost != "" {
		parts = append(parts, "cost "+used.Cost)
	}
	return joined(", ", parts...)
}
