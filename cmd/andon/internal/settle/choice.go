// Package settle makes one choice for each of several inbox entries.
//
// It works from the entries as a person was shown them, and reads none again. Each request names the
// stop, the digest or the decision that was shown, so the server refuses whatever has changed since.
package settle

import (
	"path"
	"slices"
	"strings"

	"github.com/andon/andon/client"
)

// Action is a paused run's recovery, a decision's action, or one of the two below.
type Action string

// The actions that are neither a recovery nor a decision's.
const (
	Revoke  Action = "REVOKE"
	Refresh Action = "REFRESH"
)

// The recoveries that need no finding about one action. A decision can be retried too.
const (
	Approve = Action(client.RecoveryApprove)
	Decline = Action(client.RecoveryDecline)
	Clarify = Action(client.RecoveryClarify)
	Retry   = Action(client.RecoveryRetry)
)

// Actions lists every action.
func Actions() []Action {
	actions := []Action{Approve, Decline, Clarify, Revoke, Refresh}
	for _, action := range client.DecisionActionValues() {
		actions = append(actions, Action(action))
	}
	return actions
}

// TakesMessage reports whether the action tells the run something.
func (a Action) TakesMessage() bool { return a == Decline || a == Clarify }

// Choice is one way to settle an entry. Only a decision's action can have a destination.
type Choice struct {
	Action      Action
	Destination string
}

// Offers lists the choices that can be made for an entry together with others.
func Offers(entry client.InboxEntry) (choices []Choice) {
	if run := pausedRun(entry); run != nil {
		for _, recovery := range run.OpenRecoveries {
			if recovery != client.RecoveryReconcile && (recovery != client.RecoveryApprove || run.HeldProposal != nil && !Repeats(entry)) {
				choices = append(choices, Choice{Action: Action(recovery)})
			}
		}
		// A revocation names no stop, so it is only for a run that can never stop anew.
		if run.StopContext.RecoveryAction == client.RecoveryActionNewTask {
			choices = append(choices, Choice{Action: Revoke})
		}
	} else if decision := entry.Decision; decision != nil {
		if decision.Status == client.DecisionStatusStale {
			choices = append(choices, Choice{Action: Refresh})
		}
		for _, option := range decision.Options {
			choices = append(choices, Choice{Action(option.Action), option.Destination})
		}
	}
	return choices
}

// Repeats reports whether an entry holds an action that may have been carried out already. Such a one is approved alone.
func Repeats(entry client.InboxEntry) bool {
	return entry.Run != nil && entry.Run.HeldRepeats != nil && entry.Run.HeldRepeats.Outcome != client.ReceiptStatusFailed
}

// For returns what a typed choice comes to for an entry, and whether the entry offers that.
func (c Choice) For(entry client.InboxEntry) (Choice, bool) {
	if entry.Decision != nil {
		c.Destination = Destination(entry.Decision.Options, client.DecisionAction(c.Action), c.Destination)
	}
	return c, slices.Contains(Offers(entry), c)
}

// Destination spells out the one offered destination that the user can have meant. Anything else stays as it was typed.
func Destination(options []client.DecisionOption, action client.DecisionAction, typed string) string {
	var meant []string
	for _, option := range options {
		if option.Action != action {
			continue
		}
		if typed == "" || strings.EqualFold(typed, option.Destination) || strings.EqualFold(typed, path.Base(option.Destination)) {
			meant = append(meant, option.Destination)
		}
	}
	if len(meant) == 1 {
		return meant[0]
	}
	return typed
}

// SubjectID returns the ID of the run or the decision that waits.
func SubjectID(entry client.InboxEntry) string {
	switch {
	case entry.Decision != nil:
		return entry.Decision.ID
	case entry.Run != nil:
		return entry.Run.ID
	default:
		return entry.ID
	}
}

// pausedRun returns nil for a run with no stop to name, since a request that names none matches any.
func pausedRun(entry client.InboxEntry) *client.InboxRun {
	if run := entry.Run; entry.Kind == client.InboxKindPausedRun && run != nil && run.StopContext != nil && run.StopContext.ID != "" {
		return run
	}
	return nil
}
