package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// Inbox shows what happened to each entry, and the commands that resolve it.
func Inbox(entries []client.InboxEntry) string {
	if len(entries) == 0 {
		return "Nothing waits for a person.\n"
	}
	var p page
	listed := map[string]int{}
	for _, entry := range entries {
		listed[entry.GroupKey]++
	}
	for _, entry := range entries {
		heading := fmt.Sprintf("%s in %s, since %s", strings.ToUpper(words(entry.Kind)), entry.Factory.Name, stamp(entry.CreatedAt))
		if entry.GroupSize > listed[entry.GroupKey] {
			heading += fmt.Sprintf(": the oldest of %d alike", entry.GroupSize)
		}
		p.section("%s", heading)
		p.entry(entry)
		p.entryCommands(entry)
	}
	return p.String()
}

// entry shows what happened.
func (p *page) entry(entry client.InboxEntry) {
	p.linef("  %s", entry.Summary)
	if entry.Failure != nil {
		// The entry has room for only the start of a reviewer's reasons, or of a command that settles it.
		p.rest(entry, domain.Summary(entry.Failure.Message))
		p.logOf(entry.Failure.RunID)
	} else if run := entry.Run; run != nil && run.HeldProposal != nil && run.StopContext != nil {
		p.rest(entry, run.StopContext.Message) // Its end may say where the action would run.
	}
}

// rest shows a cause in full, unless the entry's summary does.
func (p *page) rest(entry client.InboxEntry, cause string) {
	if !strings.Contains(plaintext.Line(entry.Summary), plaintext.Line(cause)) {
		p.field("in full", cause)
	}
}

// entryCommands puts the exact action that an entry is about above the commands that resolve it.
func (p *page) entryCommands(entry client.InboxEntry) {
	p.entryActions(entry)
	p.commands(commandsFor(entry))
	if entry.GroupSize > 1 {
		p.commands([]string{fmt.Sprintf("settle %s  # shows all %d like this, to settle them together", entry.GroupKey, entry.GroupSize)})
	}
}

func (p *page) entryActions(entry client.InboxEntry) {
	if entry.Permit != nil {
		p.action("in doubt", entry.Permit.Proposal)
	} else {
		if run := entry.Run; run != nil && run.HeldProposal != nil {
			p.action("held", *run.HeldProposal)
			p.repeat(run.HeldRepeats)
			p.whoApproves(*run)
		}
		for _, dispatch := range entry.Dispatches {
			p.dispatch(dispatch)
		}
	}
	if entry.Kind == client.InboxKindMergeConflict && entry.WorkOrder != nil {
		p.unlanded(entry.WorkOrder.ID, entry.Unlanded)
	}
}

// repeat says what is known now of an earlier claim of a held action, which may be more than its stop says.
func (p *page) repeat(earlier *client.Permit) {
	if earlier == nil || len(earlier.Receipts) == 0 {
		return
	}
	label := "done before"
	if earlier.Outcome == client.ReceiptStatusFailed {
		label = "not done after all"
	}
	p.field(label, earlier.Run.ID+": "+receiptText(earlier.Receipts[len(earlier.Receipts)-1]))
}

// dispatch shows an action that is in doubt, or what a person found out about it.
func (p *page) dispatch(permit client.Permit) {
	statement := statementOn(permit)
	if statement == nil || permit.Unresolved || permit.Disputed {
		p.action("in doubt", permit.Proposal)
		return
	}
	p.action("reconciled", permit.Proposal)
	p.field("statement", receiptText(*statement))
	p.field("if wrong", correction(permit))
}

func commandsFor(entry client.InboxEntry) []string {
	switch kind, order := entry.Kind, entry.WorkOrder; {
	case (kind == client.InboxKindDecision || kind == client.InboxKindStaleDecision) && entry.Decision != nil:
		return append(raiseFor(entry, entry.Decision.FailureCode), decideCommands(*entry.Decision)...)
	case kind == client.InboxKindPausedRun && entry.Run != nil && entry.Run.Status == client.RunStatusPaused:
		return recoverCommands(*entry.Run)
	case kind == client.InboxKindDispatch && entry.Run != nil && entry.Permit != nil &&
		(entry.Permit.Disputed || slices.Contains(entry.Run.OpenRecoveries, client.RecoveryReconcile)):
		return append([]string{"run show " + entry.Run.ID}, reconcileCommands(entry.Run.ID, entry.Permit.ID)...)
	case kind == client.InboxKindSupersededCard && entry.Card != nil:
		return []string{"card restart " + entry.Card.ID, "card drop " + entry.Card.ID}
	case kind == client.InboxKindProposedItems && order != nil:
		return []string{"order show " + order.ID, "order accept " + order.ID, "order reject " + order.ID}
	case kind == client.InboxKindWorkOrder && order != nil && order.Status == client.WorkOrderStatusPaused:
		return []string{"order resume " + order.ID, "order cancel " + order.ID}
	case kind == client.InboxKindWorkOrder && order != nil:
		return []string{"order show " + order.ID, "order cancel " + order.ID}
	case kind == client.InboxKindMergeConflict && order != nil:
		return []string{"order dismiss " + order.ID}
	case kind == client.InboxKindCapReached:
		return []string{"export " + entry.Factory.Name + "  # prints its file", "apply FILE  # with a higher cap"}
	case entry.Hold != nil:
		return []string{resumeQueueCommand(entry.Factory.Name, entry.Hold.Queue)}
	case entry.Run != nil:
		return []string{"run show " + entry.Run.ID}
	default:
		return nil
	}
}

// raiseFor leads to the one command that settles every entry of a spent budget.
func raiseFor(entry client.InboxEntry, code string) []string {
	if code != BudgetExhausted || entry.WorkOrder == nil {
		return nil
	}
	return []string{"order budget " + entry.WorkOrder.ID + " --max-…  # raises the cap, and retries all that it stopped"}
}

// subject names the work that something is about.
func subject(card *client.CardRef, order *client.WorkOrderRef) string {
	switch {
	case card != nil:
		return quoted(card.Title)
	case order != nil:
		return quoted(order.Goal)
	default:
		return ""
	}
}

func quoted(text string) string { return `"` + title(text) + `"` }

// Commands lists the commands that resolve one entry, below the action that it is about.
func Commands(entry client.InboxEntry) string {
	var p page
	p.entryCommands(entry)
	return p.String()
}

// ApprovedInPart confirms an approval of an action that needs another.
func ApprovedInPart(run client.Run, approved client.Proposal) string {
	var p page
	p.linef("%s has your approval, and waits for another approver:", run.ID)
	p.proposal(approved)
	return p.String()
}
