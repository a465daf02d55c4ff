package invariant

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// grantedPermit is a permit that names a standing grant. claimed is the ID of its claim's event, if it has one.
type grantedPermit struct {
	*ent.Permit
	claimed string
}

// replayGranted holds each permit that names a grant to what the gate had found, and keeps it for checkGrants.
func (l *ledger) replayGranted() {
	// These are by attempt.
	rulings, objected := map[string]domain.Ruling{}, map[string]bool{}
	for _, e := range l.history {
		attemptID, permit := e.Data.Text("attemptId"), l.permits[e.Data.Text("permitId")]
		switch {
		case e.Type == "policy.verdict":
			rulings[attemptID] = domain.Ruling(e.Data.Text("verdict"))
		case e.Type == "guardian.judgment":
			objected[attemptID] = domain.Judgment(e.Data.Text("judgment")) != domain.JudgmentAllow
		case permit == nil:
		case e.Type == "permit.issued" && e.Data.Text("grantId") != permit.GrantID:
			l.failf(EvidenceHolds, permit.ID, "does not name the grant that its run's chain does")
		case permit.GrantID == "":
		case e.Type == "permit.issued":
			if waived := chain.Field[bool](e.Data, "waived"); !waived && (rulings[attemptID] != domain.RulingAsk || objected[attemptID]) {
				l.failf(WithinGrant, permit.ID, "came from a grant, though more than a rule's question stood in its way")
			}
			l.granted[permit.ID] = &grantedPermit{Permit: permit}
		case e.Type == "permit.claimed" && l.granted[permit.ID] != nil:
			l.granted[permit.ID].claimed = e.id
		}
	}
}

// checkGrants follows each grant's chain, and then looks for a permit that none of them counted.
func (c *checker) checkGrants(ctx context.Context) error {
	err := each(ctx, c.db.Grant.Query, everything, func(grant *ent.Grant) error {
		events, err := c.readChain(ctx, grant)
		if len(events) > 0 {
			c.replayGrant(grant, events)
		}
		return err
	})
	for _, id := range slices.Sorted(maps.Keys(c.granted)) {
		c.failf(WithinGrant, id, "names %s, which did not count it", c.granted[id].GrantID)
	}
	return err
}

func (c *checker) replayGrant(grant *ent.Grant, events []event) {
	terms := events[0].Data
	maxUses, expiresAt := chain.Field[int](terms, "maxUses"), chain.Field[time.Time](terms, "expiresAt")
	uses, revocation := countOf(events, "grant.used"), slices.IndexFunc(events, func(e event) bool { return e.Type == "grant.revoked" })
	if events[0].Type != "grant.created" || maxUses != grant.MaxUses || !expiresAt.Equal(grant.ExpiresAt) ||
		!hasItsPattern(grant, events) || uses != grant.Uses || (revocation >= 0) != (grant.RevokedAt != nil) {
		c.failf(EvidenceHolds, grant.ID, "was not made, used or revoked as its chain says")
	}
	if maxUses > 0 && uses > maxUses {
		c.failf(WithinGrant, grant.ID, "gave %d permits, and may give %d", uses, maxUses)
	}
	within := func(field, id string) bool { return terms.Text(field) == "" || terms.Text(field) == id }
	for i, e := range events {
		if e.Type != "grant.used" {
			continue
		}
		switch permit := c.granted[e.Data.Text("permitId")]; {
		case revocation >= 0 && revocation < i:
			c.failf(WithinGrant, grant.ID, "gave a permit after it was revoked")
		case !e.At.Before(expiresAt):
			c.failf(WithinGrant, grant.ID, "gave a permit after it had expired")
		case permit == nil || permit.GrantID != grant.ID:
			c.failf(EvidenceHolds, grant.ID, "counts a permit that does not name it")
		case revocation >= 0 && permit.claimed > events[revocation].id:
			c.failf(WithinGrant, permit.ID, "was claimed after %s was revoked", grant.ID)
		case !within("factory", permit.Factory) || !within("workOrderId", permit.OrderID) || !within("runId", permit.RunID) || !within("policyDigest", permit.PolicyDigest):
			c.failf(WithinGrant, permit.ID, "is outside the scope or the policy of %s", grant.ID)
		}
		delete(c.granted, e.Data.Text("permitId"))
	}
}
