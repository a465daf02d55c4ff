package invariant

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/logchunk"
	entreceipt "github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// replayErasure requires that work was at rest when its erasure began, and that each subject's is signed once.
func (l *ledger) replayErasure() {
	var (
		signed            = map[string]int{}
		live              = map[string]bool{}
		awaited, definite = map[string]bool{}, map[string]bool{}
	)
	for _, e := range l.history {
		permitID := e.Data.Text("permitId")
		switch {
		case orderStatusAfter[e.Type] != "":
			live[e.Subject] = orderStatusAfter[e.Type].Live()
		case runStatusAfter[e.Type] != "":
			live[e.Subject] = runStatusAfter[e.Type].Live()
		case e.Type == "run.stopped":
			live[e.Subject] = domain.RunStatus(e.Data.Text("status")).Live()
		case e.Type == "permit.claimed":
			awaited[permitID] = awaitsReceipt(e, l.permits[permitID])
		case e.Type == "receipt.recorded" || e.Type == "dispatch.reconciled":
			awaited[permitID] = awaited[permitID] || endsExcuse(e, l.permits[permitID])
			definite[permitID] = domain.ReceiptStatus(e.Data.Text("outcome")).Definite()
		case e.Type != chain.ErasedEvent:
		case e.Subject == l.name():
			l.requireAtRest(live, awaited, definite)
		case signed[l.name()] == 0:
			l.failf(ErasedWhole, e.Subject, "was erased without its order")
		}
		if e.Type == chain.ErasedEvent {
			signed[e.Subject]++
		}
	}
	agree := func(id string, erased bool) {
		if signed[id] > 1 || (signed[id] == 1) != erased {
			l.failf(EvidenceHolds, id, "was not erased as its chain says")
		}
	}
	if l.order != nil {
		agree(l.order.ID, l.order.ErasedAt != nil)
	}
	for _, run := range l.runs.inOrder() {
		agree(run.ID, run.ErasedAt != nil)
	}
}

func (l *ledger) requireAtRest(live, awaited, definite map[string]bool) {
	for _, id := range slices.Sorted(maps.Keys(live)) {
		if live[id] {
			l.failf(ErasedWhole, l.name(), "was erased while %s was live", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(awaited)) {
		if awaited[id] && !definite[id] {
			l.failf(ErasedWhole, l.name(), "was erased while %s was unresolved", id)
		}
	}
}

// checkErased looks for the main texts in work whose erasure has finished.
func (l *ledger) checkErased(ctx context.Context) (err error) {
	if l.order != nil && l.order.ErasedAt != nil && !l.order.Erasing {
		l.checkErasedOrder()
	}
	for _, run := range l.runs.inOrder() {
		if run.ErasedAt != nil && !run.Erasing && err == nil {
			err = l.checkErasedRun(ctx, run)
		}
	}
	return err
}

func (l *ledger) checkErasedOrder() {
	l.requireBlank(l.order.ID, l.order.Goal)
	for _, item := range l.items.inOrder() {
		l.requireBlank(item.ID, item.Title, string(item.Input), item.Guidance, item.UnmetReason)
	}
	for _, card := range l.cards.inOrder() {
		l.requireBlank(card.ID, card.Title, string(card.Input), card.Guidance, card.StatusReason, encoded(card.Artifacts))
	}
	for _, d := range l.decisions.inOrder() {
		l.requireBlank(d.ID, d.Situation, d.Guidance, d.Reason)
	}
	for _, replan := range l.replans.inOrder() {
		l.requireBlank(replan.ID, replan.Reason)
	}
	for _, run := range l.runs.inOrder() {
		if run.ErasedAt == nil || run.Erasing {
			l.failf(ErasedWhole, run.ID, "was left out of its order's erasure")
		}
	}
}

func (l *ledger) checkErasedRun(ctx context.Context, run *ent.Run) (err error) {
	l.requireBlank(run.ID, run.Task, run.Guidance, run.Workspace, encoded(run.Artifacts), string(run.RecentCalls))
	for _, message := range run.Messages {
		l.requireBlank(run.ID, message.Text)
	}
	if run.Stop != nil {
		l.requireBlank(run.ID, run.Stop.Message)
	}
	its := sql.FieldEQ("run_id", run.ID)
	for _, attempt := range load(ctx, l.db.Attempt.Query, its, &err).inOrder() {
		l.requireBlank(attempt.ID, attempt.Message, attempt.Reason, attempt.RulingReason, attempt.JudgmentReason)
		if attempt.Proposal != nil {
			l.requireBlank(attempt.ID, string(attempt.Proposal.Arguments))
		}
	}
	for _, call := range load(ctx, l.db.ModelCall.Query, its, &err).inOrder() {
		l.requireBlank(call.ID, call.Input, call.Reply, call.Reasoning, call.Detail)
	}
	for _, permit := range load(ctx, l.db.Permit.Query, its, &err).inOrder() {
		for _, receipt := range load(ctx, l.db.Receipt.Query, entreceipt.PermitID(permit.ID), &err).inOrder() {
			l.requireBlank(receipt.ID, string(receipt.Result), receipt.Reference, receipt.Note)
		}
	}
	if err != nil {
		return err
	}
	output, err := l.db.LogChunk.Query().Where(its, logchunk.TextNEQ(domain.Erased+"\n")).Select(logchunk.FieldText).Strings(ctx)
	l.requireBlank(run.ID, output...)
	return err
}

func (l *ledger) requireBlank(id string, texts ...string) {
	blanks := []string{"", "null", "{}", domain.Erased, domain.ErasedJSON}
	if slices.ContainsFunc(texts, func(text string) bool { return !slices.Contains(blanks, text) }) {
		l.failf(ErasedWhole, id, "has a text, though it was erased")
	}
}

func encoded(artifacts domain.Artifacts) string {
	text, _ := json.Marshal(artifacts) // They were read from JSON.
	return string(text)
}

// hasItsPattern reports whether a grant's pattern is the one that was signed, or its erasure was.
func hasItsPattern(grant *ent.Grant, events []event) bool {
	if countOf(events, chain.ErasedEvent) > 0 {
		return string(grant.Pattern) == domain.ErasedJSON
	}
	return events[0].Data.Text("patternDigest") == chain.Digest(string(grant.Pattern))
}
