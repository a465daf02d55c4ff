package invariant

import (
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// Whatever is live must have something that will move it: a deadline that a sweep acts on, a
// pause that a person will end, a hold, or an entry in the inbox.

// checkSupervisions holds each piece's supervision to its open decision.
func (l *ledger) checkSupervisions() {
	for _, subject := range slices.Sorted(maps.Keys(l.open)) {
		if open := l.open[subject]; len(open) > 1 {
			l.failf(OneDecision, open[0].ID, "and %s are both open", open[1].ID)
		}
	}
	for _, piece := range l.pieces.inOrder() {
		open, saysOpen := l.open[piece.ID], piece.Supervision != nil && piece.Supervision.Open
		if saysOpen != (len(open) > 0) || (saysOpen && open[0].ID != piece.Supervision.DecisionID) {
			l.failf(OneDecision, piece.ID, "has %d open decisions, and its supervision says otherwise", len(open))
		}
	}
}

func (l *ledger) checkCards() {
	parents := map[string]bool{}
	for _, card := range l.cards {
		parents[card.ParentID] = parents[card.ParentID] || card.Status.Live()
	}
	for _, card := range l.cards.inOrder() {
		switch {
		case !card.Status.Live():
			if parents[card.ID] {
				l.failf(EndsAreFinal, card.ID, "is %s, and has a live child", card.Status)
			}
		case !l.order.Status.Live():
			l.failf(EndsAreFinal, card.ID, "is live in an order that is %s", l.order.Status)
		case card.StatusReason == "":
			l.failf(NeverStuck, card.ID, "is %s, and does not say why", card.Status)
		case !l.willMove(card, parents[card.ID]):
			l.failf(NeverStuck, card.ID, "is %s, and nothing will move it: %s", card.Status, card.StatusReason)
		}
	}
}

func (l *ledger) willMove(card *ent.Card, hasLiveChild bool) bool {
	piece, run := l.pieces[card.PieceID], l.runs[card.RunID]
	switch {
	case card.RunID != "" && (run == nil || !run.Status.Live()):
		return false
	case l.held() || l.items[piece.ItemID].Status == domain.ItemCovered:
		return true
	case card.Cause != nil:
		return len(l.open[piece.ID]) > 0 || l.isBusy(piece.Supervision) || l.isProposedFor(l.items[piece.ItemID])
	case run != nil:
		return true // Its run is checked by itself.
	case card.Awaits == domain.AwaitSignal:
		return card.DueAt != nil
	case card.Awaits == domain.AwaitChildren:
		return hasLiveChild && (card.DueAt != nil || l.hasWithheldRun(piece))
	default:
		return card.Awaits == domain.AwaitRestart && l.inbox[card.ID] != nil
	}
}

// isBusy reports whether what a piece's last decision started is still under way.
func (l *ledger) isBusy(supervision *domain.Supervision) bool {
	if supervision == nil {
		return false
	}
	run, replan := l.runs[supervision.RunID], l.replans[supervision.ReplanID]
	return (run != nil && (run.Status == domain.RunQueued || run.Status == domain.RunRunning)) || (replan != nil && replan.Status == domain.ReplanRunning)
}

func (l *ledger) isProposedFor(item *ent.Item) bool {
	return slices.ContainsFunc(item.CoveredBy, func(id string) bool { return l.items[id].Status == domain.ItemProposed })
}

// hasJob reports whether a job is due to start, or is running under a lease.
func (l *ledger) hasJob(enqueued bool, runID string) bool {
	run := l.runs[runID]
	return l.held() || l.capped[l.factory] != nil || enqueued || (run != nil && run.Status == domain.RunRunning)
}

func (l *ledger) checkDecisions() {
	for _, d := range l.decisions.inOrder() {
		switch card := l.cards[d.CardID]; {
		case d.Status.Open() != (d.SettledAt == nil):
			l.failf(EndsAreFinal, d.ID, "is %s, and its time of settling says otherwise", d.Status)
		case !d.Status.Open():
		case !l.order.Status.Live() || (card != nil && !card.Status.Live()):
			l.failf(EndsAreFinal, d.ID, "is open about work that has ended")
		case d.Tier == domain.TierPerson || d.Status == domain.DecisionStale:
			l.requireEntry(d.ID, "waits for a person")
		case !l.hasJob(d.DueAt != nil, d.RunID):
			l.failf(NeverStuck, d.ID, "is pending, and no job has it")
		}
	}
}

func (l *ledger) checkRuns() {
	for _, run := range l.runs.inOrder() {
		switch card := l.cards[run.CardID]; {
		case !run.Status.Live():
		case card != nil && card.RunID != run.ID:
			l.failf(NeverRepeated, run.ID, "is live, and its card has moved on")
		case run.Status == domain.RunPaused && (card == nil || card.Cause == nil):
			l.requireEntry(run.ID, "is paused")
		case run.Status == domain.RunQueued && !l.held() && (run.Held || (run.DueAt == nil && !run.Withheld)):
			l.failf(NeverStuck, run.ID, "is queued with no deadline")
		case run.Status == domain.RunQueued && l.held() && !run.Held && !l.behind[l.factory]:
			l.failf(WithinLimits, run.ID, "can be claimed during a pause")
		case run.Status == domain.RunRunning && l.order != nil && run.LeaseExpiresAt == nil:
			l.failf(NeverStuck, run.ID, "is running with no lease")
		case run.Status == domain.RunRunning && l.order == nil && !run.Held && run.ReviewAt == nil:
			l.failf(NeverStuck, run.ID, "is running with no card, and nothing will notice if its agent goes")
		}
	}
	for _, permit := range l.permits.inOrder() {
		if permit.Disputed || (permit.Unresolved && permit.DueAt == nil) {
			l.requireEntry(permit.ID, "has an overdue or disputed outcome")
		}
	}
}

func (l *ledger) checkOrder() {
	if l.order == nil {
		return
	}
	for _, replan := range l.replans.inOrder() {
		if replan.Status == domain.ReplanRunning && !l.hasJob(replan.DueAt != nil, replan.RunID) {
			l.failf(NeverStuck, replan.ID, "is running, and no job has it")
		}
	}
	busy, outstanding := false, false
	for _, item := range l.items.inOrder() {
		root, unmet := l.cards[item.CardID], func(id string) bool { return !l.items[id].Met }
		busy = busy || (root != nil && root.Status.Live() && item.Status != domain.ItemCovered)
		outstanding = outstanding || (!item.Met && item.Status != domain.ItemRejected)
		switch {
		case item.Status == domain.ItemProposed:
			l.requireEntry(item.ReplanID, "has proposed items")
		case item.Status == domain.ItemWaiting && !slices.ContainsFunc(item.BlockedBy, unmet):
			l.failf(NeverStuck, item.ID, "waits, and its dependencies are met")
		}
	}
	switch order := l.order; {
	case order.Status == domain.OrderCompleted && outstanding:
		l.failf(EndsAreFinal, order.ID, "is completed with an item that is not met")
	case order.Status == domain.OrderOpen && !outstanding:
		l.failf(NeverStuck, order.ID, "is open, and all of its items are met")
	case order.Status == domain.OrderOpen && !busy:
		l.requireEntry(order.ID, "is open with no live card")
	case order.Status == domain.OrderPaused && order.PauseDecisionID != "":
		l.requireEntry(order.ID, "was paused by a supervisor")
	}
}

func (l *ledger) requireEntry(subject, why string) {
	if l.inbox[subject] == nil {
		l.failf(NeverStuck, subject, "%s, and is not in the inbox", why)
	}
}

// checkInbox finds the entries that nothing could settle, since their subjects have stopped waiting.
func (l *ledger) checkInbox() {
	for _, subject := range slices.Sorted(maps.Keys(l.inbox)) {
		d, run, card, permit := l.decisions[subject], l.runs[subject], l.cards[subject], l.permits[subject]
		waits := (d != nil && d.Status.Open()) || (run != nil && run.Status == domain.RunPaused) ||
			(card != nil && card.Status == domain.CardSuperseded) || (permit != nil && (permit.Disputed || permit.Unresolved)) ||
			(l.order != nil && l.order.Status.Live() && (subject == l.order.ID || subject == l.order.OpenReplanID))
		if !waits && !l.hasConflict(subject) {
			l.failf(NeverStuck, subject, "is in the inbox, and waits for nobody")
		}
	}
}

// hasConflict reports whether an entry's subject is the order's landing, and an item's conflict waits for a person.
func (l *ledger) hasConflict(subject string) bool {
	return l.order != nil && subject == domain.LandingSubject(l.order.ID) && slices.ContainsFunc(l.items.inOrder(), func(item *ent.Item) bool {
		return item.Landing.Unsettled() && item.Landing.Status == domain.LandingConflict
	})
}
