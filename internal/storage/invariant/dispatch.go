package invariant

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

type onceKey struct{ factory, digest string }

// onceClaim is one claim of a once key. Its times are events' IDs, and failed is empty unless it definitely failed.
type onceClaim struct{ permitID, claimed, failed string }

// replayPermits follows each permit from its issue to its outcome.
func (l *ledger) replayPermits() {
	issued, claims, outcomes := map[string]string{}, map[string]onceClaim{}, map[string]domain.ReceiptStatus{}
	awaited := map[string]bool{}
	for _, e := range l.history {
		id := e.Data.Text("permitId")
		switch claim, claimed := claims[id]; e.Type {
		case "permit.issued":
			issued[id] = e.Data.Text("actionDigest")
		case "permit.claimed":
			if claimed {
				l.failf(ClaimedOnce, id, "was claimed again")
			}
			claims[id], awaited[id] = onceClaim{permitID: id, claimed: e.id}, awaitsReceipt(e, l.permits[id])
		case "receipt.recorded", "dispatch.reconciled":
			awaited[id] = awaited[id] || endsExcuse(e, l.permits[id])
			if outcomes[id] = domain.ReceiptStatus(e.Data.Text("outcome")); outcomes[id] == domain.ReceiptFailed {
				claim.failed = cmp.Or(claim.failed, e.id)
				claims[id] = claim
			}
		}
	}
	unresolved := map[string]int{}
	for _, permit := range l.permits.inOrder() {
		claim, claimed := claims[permit.ID]
		mayHaveHappened := awaited[permit.ID] && !outcomes[permit.ID].Definite()
		if issued[permit.ID] != permit.ActionDigest || claimed != (permit.Status == domain.PermitClaimed) ||
			outcomes[permit.ID] != permit.Outcome || mayHaveHappened != permit.Unresolved {
			l.failf(EvidenceHolds, permit.ID, "was not issued, claimed or resolved as its run's chain says")
		}
		if mayHaveHappened {
			unresolved[permit.RunID]++
		}
		if key := (onceKey{permit.Factory, permit.OnceDigest}); claimed && key.digest != "" {
			l.onceClaims[key] = append(l.onceClaims[key], claim)
		}
	}
	for _, run := range l.runs.inOrder() {
		if run.Unresolved != unresolved[run.ID] {
			l.failf(EvidenceHolds, run.ID, "counts %d unresolved dispatches, and its chain has %d", run.Unresolved, unresolved[run.ID])
		}
	}
	if len(issued) != len(l.permits) {
		l.failf(EvidenceHolds, l.name(), "has %d permits, and its chains have %d", len(l.permits), len(issued))
	}
}

// awaitsReceipt reports whether a claim is unresolved until it has a definite outcome. Only a plain write can be excused.
func awaitsReceipt(claim event, permit *ent.Permit) bool {
	if permit == nil || !permit.Effect.Outside() {
		return false
	}
	return !chain.Field[bool](claim.Data, "receiptOptional") || permit.Effect != policy.EffectWrite || permit.Service != "" || permit.OnceDigest != ""
}

// endsExcuse reports whether an event is a receipt that leaves an outside effect unresolved, even if none was required.
func endsExcuse(e event, permit *ent.Permit) bool {
	return permit != nil && permit.Effect.Outside() && permit.PromptAnswer == "" && e.Type == "receipt.recorded" &&
		domain.ReceiptStatus(e.Data.Text("status")) == domain.ReceiptUnknown && e.Data.Text("outcome") == ""
}

// checkOnceKeys allows a key's second claim only after its first had definitely failed.
func (c *checker) checkOnceKeys(context.Context) error {
	for _, claims := range c.onceClaims {
		slices.SortFunc(claims, func(a, b onceClaim) int { return cmp.Compare(a.claimed, b.claimed) })
		for i, later := range claims[1:] {
			if earlier := claims[i]; earlier.failed == "" || earlier.failed > later.claimed {
				c.failf(ClaimedOnce, later.permitID, "claimed the once key of %s, which had not failed", earlier.permitID)
			}
		}
	}
	return nil
}

// replayDispatches tries each event against the dispatches that were unresolved when it happened.
func (l *ledger) replayDispatches() {
	unresolved, excused := rows[*ent.Permit]{}, map[string]bool{}
	for _, e := range l.history {
		for _, id := range slices.Sorted(maps.Keys(unresolved)) {
			// A card may have gone on while a receipt was excused. The gate still refuses its runs that action.
			wentOn := excused[id] && (e.Type == "run.started" || e.Type == "run.claimed")
			if !wentOn && l.couldRepeat(e, unresolved[id]) {
				l.failf(NeverRepeated, e.Subject, "had %s while %s was unresolved", e.Type, id)
			}
		}
		switch permit := l.permits[e.Data.Text("permitId")]; {
		case permit == nil:
		case e.Type == "permit.claimed" && awaitsReceipt(e, permit), endsExcuse(e, permit):
			unresolved[permit.ID] = permit
		case e.Type == "permit.claimed":
			excused[permit.ID] = true
		case domain.ReceiptStatus(e.Data.Text("outcome")).Definite():
			delete(unresolved, permit.ID)
		}
	}
}

var runsAgain = []domain.Action{domain.ActionRetry, domain.ActionHandoff, domain.ActionReroute, domain.ActionReassign}

// couldRepeat reports whether an event runs the work of a dispatch again, or loses track of it.
func (l *ledger) couldRepeat(e event, dispatch *ent.Permit) bool {
	switch run := l.runs[e.Subject]; e.Type {
	case "run.recovered", "run.completed", "turn.completed":
		return run.ID == dispatch.RunID
	case "run.started", "run.claimed":
		return run.CardID != "" && run.CardID == l.runs[dispatch.RunID].CardID
	case "permit.claimed":
		return run.PieceID == dispatch.PieceID && e.Data.Text("actionDigest") == dispatch.ActionDigest
	case "card.restarted":
		return e.Subject == dispatch.PieceID
	case "decision.settled":
		return e.Subject == dispatch.PieceID && slices.Contains(runsAgain, carriedOut(e).Action)
	case "items.accepted":
		return slices.ContainsFunc(chain.Field[[]string](e.Data, "itemIds"), func(id string) bool {
			return slices.Contains(l.items[id].Covers, l.pieces[dispatch.PieceID].ItemID)
		})
	}
	return false
}
