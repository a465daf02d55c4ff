package settle

import (
	"context"

	"github.com/andon/andon/client"
)

// Request is a choice, with the words that go with it.
type Request struct {
	Choice
	// Message is for a paused run, and Guidance and Reason are for a decision.
	Message, Guidance, Reason string
}

// Outcome is what became of one entry.
type Outcome string

// The outcomes.
const (
	Settled Outcome = "SETTLED"
	// Waiting is an approval that counts, of an action that needs another.
	Waiting Outcome = "WAITING"
	// Skipped means that nothing was sent.
	Skipped Outcome = "SKIPPED"
	Refused Outcome = "REFUSED"
	// Unknown means that the server gave no answer, and may have carried it out.
	Unknown Outcome = "UNKNOWN"
)

// Result is what became of one entry, and why.
type Result struct {
	EntryID string `json:"entryId"`
	// SubjectID is its run or its decision.
	SubjectID string      `json:"subjectId"`
	Outcome   Outcome     `json:"outcome"`
	Code      client.Code `json:"code,omitzero"`
	Message   string      `json:"message,omitzero"`
}

// Done reports whether the choice was made.
func (r Result) Done() bool { return r.Outcome == Settled || r.Outcome == Waiting }

// Each makes the request for each entry in turn. One that fails holds up no other.
func Each(ctx context.Context, api *client.Client, entries []client.InboxEntry, request Request) []Result {
	results := make([]Result, len(entries))
	for i, entry := range entries {
		results[i] = request.settle(ctx, api, entry)
		results[i].EntryID, results[i].SubjectID = entry.ID, SubjectID(entry)
	}
	return results
}

// WhyNot says why an entry does not offer an action.
func WhyNot(entry client.InboxEntry, action Action) string {
	switch run := pausedRun(entry); {
	case run == nil || action != Approve:
	case run.Approvers != nil && run.Approvers.Refusal != "":
		return run.Approvers.Refusal
	case Repeats(entry):
		return "it may have been done before, so it can only be approved alone"
	}
	return "that choice is not open to you for this one"
}

func (r Request) settle(ctx context.Context, api *client.Client, entry client.InboxEntry) Result {
	var offered bool
	switch r.Choice, offered = r.For(entry); {
	case !offered:
		return Result{Outcome: Skipped, Message: WhyNot(entry, r.Action)}
	case ctx.Err() != nil:
		return Result{Outcome: Skipped, Message: "the command was interrupted"}
	}
	shown := pausedRun(entry)
	if shown == nil {
		return resultOf(r.decide(ctx, api, entry.Decision.ID))
	}
	run, err := r.resume(ctx, api, *shown)
	if err == nil && StillWaits(run, shown.StopContext.ID) {
		return Result{Outcome: Waiting}
	}
	return resultOf(err)
}

// StillWaits reports whether a run that was just approved is paused on the same stop, for another approver.
func StillWaits(run client.Run, stopID string) bool {
	return run.Status == client.RunStatusPaused && run.StopContext != nil && run.StopContext.ID == stopID
}

func (r Request) resume(ctx context.Context, api *client.Client, run client.InboxRun) (client.Run, error) {
	stopID := run.StopContext.ID
	switch r.Action {
	case Approve:
		return api.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, StopID: stopID, ActionDigest: run.HeldProposal.ActionDigest})
	case Decline:
		return api.DeclineRun(ctx, client.RunMessageInput{RunID: run.ID, StopID: stopID, Message: r.Message})
	case Clarify:
		return api.ClarifyRun(ctx, client.RunMessageInput{RunID: run.ID, StopID: stopID, Message: r.Message})
	case Revoke:
		return api.RevokeRun(ctx, run.ID)
	default:
		return api.RetryRun(ctx, client.RunRetryInput{RunID: run.ID, StopID: stopID})
	}
}

func (r Request) decide(ctx context.Context, api *client.Client, id string) (err error) {
	if r.Action == Refresh {
		_, err = api.RefreshDecision(ctx, id)
		return err
	}
	_, err = api.ResolveDecision(ctx, client.DecisionResolveInput{
		DecisionID: id, Action: client.DecisionAction(r.Action), Destination: r.Destination, Guidance: r.Guidance, Reason: r.Reason,
	})
	return err
}

func resultOf(err error) Result {
	switch code := client.CodeOf(err); {
	case err == nil:
		return Result{Outcome: Settled}
	case code == "" || code == client.CodeUnavailable || code == client.CodeInternal:
		return Result{Outcome: Unknown, Code: code, Message: err.Error()}
	default:
		return Result{Outcome: Refused, Code: code, Message: err.Error()}
	}
}
