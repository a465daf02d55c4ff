package invariant

import (
	"cmp"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

const replanSlots = 3

// replayDecisions follows each piece's decisions as they open and settle.
func (l *ledger) replayDecisions() {
	open, status := map[string]string{}, map[string]domain.DecisionStatus{}
	for _, e := range l.history {
		id := e.Data.Text("decisionId")
		switch e.Type {
		case "decision.opened":
			if open[e.Subject] != "" {
				l.failf(OneDecision, id, "opened while %s was open", open[e.Subject])
			}
			open[e.Subject], status[id] = id, domain.DecisionPending
		case "decision.stale", "decision.settled":
			if !status[id].Open() {
				l.failf(EndsAreFinal, id, "changed after it was %s", status[id])
			}
			if status[id] = domain.DecisionStatus(cmp.Or(e.Data.Text("status"), string(domain.DecisionStale))); !status[id].Open() {
				delete(open, e.Subject)
				l.checkChoice(id, e)
			}
		}
	}
	for _, d := range l.decisions.inOrder() {
		if d.Status != status[d.ID] {
			l.failf(EvidenceHolds, d.ID, "is %s, and its chain says %q", d.Status, status[d.ID])
		}
		if parent := l.decisions[d.ParentID]; parent != nil && rung(d.Tier) < rung(parent.Tier) {
			l.failf(WithinLimits, d.ID, "came down from the %s rung", parent.Tier)
		}
	}
}

func rung(tier domain.Tier) int {
	return slices.Index([]domain.Tier{domain.TierWorkflow, domain.TierFactory, domain.TierPerson}, tier)
}

// carriedOut returns what a settled decision did, or the zero option if it only passed up or was cancelled.
func carriedOut(settled event) domain.Option {
	if settled.Data.Text("status") != string(domain.DecisionDecided) || settled.Data.Text("escalation") != "" {
		return domain.Option{}
	}
	return domain.Option{Action: domain.Action(settled.Data.Text("action")), Destination: settled.Data.Text("destination")}
}

func (l *ledger) checkChoice(id string, settled event) {
	switch chosen := carriedOut(settled); {
	case chosen.Action == "":
	case !slices.Contains(chain.Field[[]domain.Option](settled.Data, "options"), chosen):
		l.failf(WithinLimits, id, "carried out %s, which was not on offer", chosen)
	case chosen.Action == domain.ActionRetry && settled.Data.Text("tier") == string(domain.TierFactory) && settled.Data.Text("decidedBy") != string(domain.ByPerson):
		l.failf(WithinLimits, id, "is a retry by the factory's supervisor")
	}
}

// replayAsks counts each time that a supervisor was asked, against the limits of the version that it was asked under.
func (l *ledger) replayAsks() {
	type counter struct{ subject, workflow string }
	asks, workflowOf, uncounted := map[counter]int{}, map[string]string{}, l.uncountedAsks()
	count := func(decisionID string, of counter, most int) {
		if asks[of]++; asks[of] > most {
			l.failf(WithinLimits, decisionID, "is turn %d for %s, whose limit was %d", asks[of], strings.TrimSpace(of.subject+" "+of.workflow), most)
		}
	}
	for _, e := range l.history {
		if place := cmp.Or(e.Data.Text("intake"), e.Data.Text("to")); place != "" {
			workflowOf[e.Data.Text("cardId")], _, _ = strings.Cut(place, "/")
		}
		run := l.runs[e.Subject]
		if e.Type != "run.started" || run.Kind != domain.SupervisorRun || uncounted[run.ID] {
			continue
		}
		d, limits := l.decisions[run.JobID], l.versions[l.factory][run.DefinitionVersion]
		if d.Tier == domain.TierWorkflow {
			count(d.ID, counter{d.PieceID, workflowOf[d.CardID]}, limits.Workflow(workflowOf[d.CardID]).Supervisor.LimitPerPiece)
			continue
		}
		count(d.ID, counter{subject: d.OrderID}, limits.Supervisor.LimitPerOrder)
		if d.PieceID != "" {
			count(d.ID, counter{subject: d.PieceID}, limits.Supervisor.LimitPerPiece)
		}
	}
}

// uncountedAsks lists the supervisors' runs that no limit counts: those of a decision that went stale,
// those withdrawn before a model was called, those that a hold excused, and any that follows the one that was counted.
func (l *ledger) uncountedAsks() map[string]bool {
	uncounted, done := map[string]bool{}, map[string]bool{}
	for _, e := range l.history {
		if e.Type == "decision.stale" {
			done[e.Data.Text("decisionId")] = true
		}
	}
	for _, run := range l.runs.inOrder() {
		withdrawn := run.Stop != nil && run.Stop.ReasonCode == "SUPERSEDED"
		uncounted[run.ID] = done[run.JobID] || withdrawn || run.Excused
		done[run.JobID] = done[run.JobID] || !withdrawn
	}
	return uncounted
}

// replayReplans counts the order's replans.
func (l *ledger) replayReplans() {
	if l.order == nil {
		return
	}
	var replans int
	for _, e := range l.history {
		switch {
		case e.Type == "replan.started":
			if replans++; replans > replanSlots {
				l.failf(WithinLimits, l.order.ID, "has had %d replans", replans)
			}
		case e.Type == "replan.ended" && e.Data.Text("status") == string(domain.ReplanRefunded):
			replans--
		}
	}
	if replans != l.order.ReplansUsed {
		l.failf(EvidenceHolds, l.order.ID, "has used %d replans, and its chain says %d", l.order.ReplansUsed, replans)
	}
}

// checkTotal holds the running total that an order's budget is judged by to the sum of its runs.
func (l *ledger) checkTotal() {
	total := l.totals[l.name()]
	if total == nil || total.BudgetVersion != l.order.BudgetVersion {
		return
	}
	var sum domain.Spent
	for _, run := range l.runs {
		if run.Metered {
			sum.Runs++
		}
		sum.Steps += run.Steps
		spent := amountSpentBy(run)
		sum.Tokens, sum.Cost = sum.Tokens+spent.Tokens, sum.Cost+spent.Cost
		sum.ReservedTokens += run.ReservedTokens
		sum.ReservedCost += run.ReservedCost
	}
	if *total.Spent != sum {
		l.failf(WithinLimits, l.order.ID, "has a running total of %+v, and its runs add up to %+v", *total.Spent, sum)
	}
}
