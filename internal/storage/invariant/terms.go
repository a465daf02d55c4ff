package invariant

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// limit is a total that a permit was held to, as its event says.
type limit struct {
	Name, ChargeID, Per string
	Max                 decimal.Decimal
}

// chargedPermit is a permit that adds to a total. Its issue and its first failure are events' IDs.
type chargedPermit struct {
	*ent.Permit
	issued, failed string
	// limits leaves out the totals that people let it pass, or that were not enforced.
	limits []limit
}

// replayTerms holds each permit to its quorums, and keeps those that add to a total for checkCharges.
func (l *ledger) replayTerms() {
	// approvers is by run and action, since its last permit or refusal.
	approvers := map[[2]string]map[string]bool{}
	for _, e := range l.history {
		action, permit := [2]string{e.Subject, e.Data.Text("actionDigest")}, l.permits[e.Data.Text("permitId")]
		switch {
		case e.Type == "approval.given":
			if approvers[action] == nil {
				approvers[action] = map[string]bool{}
			}
			approvers[action][e.Person.ID] = true
		case e.Type == "run.recovered" && domain.Recovery(e.Data.Text("recovery")) == domain.RecoverDecline:
			delete(approvers, action)
		case permit == nil:
		case e.Type == "permit.issued":
			l.checkQuorums(e, permit, approvers[action])
			delete(approvers, action)
			l.noteCharged(e, permit)
		case l.charged[permit.ID] != nil && l.charged[permit.ID].failed == "" && domain.ReceiptStatus(e.Data.Text("outcome")) == domain.ReceiptFailed:
			l.charged[permit.ID].failed = e.id
		}
	}
}

// checkQuorums counts only people whose own signed approval came before the permit.
func (l *ledger) checkQuorums(issued event, permit *ent.Permit, signed map[string]bool) {
	orderer := l.runs[permit.RunID].StarterID
	if l.order != nil {
		orderer = l.order.OrdererID
	}
	for _, quorum := range chain.Field[[]domain.Quorum](issued.Data, "quorums") {
		people := map[string]bool{}
		for _, approver := range chain.Field[[]domain.Approver](issued.Data, "approvers") {
			if signed[approver.UserID] && (quorum.Group == "" || slices.Contains(approver.Groups, quorum.Group)) && (!quorum.ExcludeOrderer || approver.UserID != orderer) {
				people[approver.UserID] = true
			}
		}
		if len(people) < quorum.Approvals {
			l.failf(QuorumMet, permit.ID, "needed %s, and had %d", quorum, len(people))
		}
	}
}

func (l *ledger) noteCharged(issued event, permit *ent.Permit) {
	limits := chain.Field[[]limit](issued.Data, "totals")
	if (len(limits) > 0) != permit.Charged {
		l.failf(EvidenceHolds, permit.ID, "does not add to the totals that its run's chain says")
	}
	if permit.Charged {
		approved, waived := chain.Field[[]string](issued.Data, "approvedTotals"), chain.Field[bool](issued.Data, "waived")
		limits = slices.DeleteFunc(limits, func(each limit) bool { return waived || slices.Contains(approved, each.Name) })
		l.charged[permit.ID] = &chargedPermit{Permit: permit, issued: issued.id, limits: limits}
	}
}

// checkCharges goes through each account in order.
func (c *checker) checkCharges(ctx context.Context) error {
	accounts, found := map[string][]*ent.Charge{}, map[string]bool{}
	err := each(ctx, c.db.Charge.Query, everything, func(charge *ent.Charge) error {
		if found[charge.PermitID] = true; c.charged[charge.PermitID] == nil {
			c.failf(EvidenceHolds, charge.ID, "is of no permit whose chain names a total")
		} else {
			accounts[charge.Account] = append(accounts[charge.Account], charge)
		}
		return nil
	})
	for _, id := range slices.Sorted(maps.Keys(c.charged)) {
		if !found[id] {
			c.failf(WithinTotal, id, "has lost its charges")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(accounts)) {
		slices.SortFunc(accounts[id], func(a, b *ent.Charge) int { return a.Number - b.Number })
		c.replayAccount(accounts[id])
	}
	return err
}

func (c *checker) replayAccount(charges []*ent.Charge) {
	// sums[i] is that of the first i charges. Those in mayBeVoid have failed at some time, or were never claimed.
	sums, mayBeVoid := []decimal.Decimal{{}}, []int{}
	for i, charge := range charges {
		permit := c.charged[charge.PermitID]
		amount, err := decimal.NewFromString(charge.Amount)
		sums = append(sums, sums[i].Add(amount))
		counts := permit.Status == domain.PermitClaimed && permit.Outcome != domain.ReceiptFailed
		if err != nil || !amount.IsPositive() || charge.Number != i+1 || charge.Running != sums[i+1].String() || counts != (charge.VoidAt == nil) {
			c.failf(WithinTotal, charge.ID, "does not follow from the charges before it, or from what came of %s", permit.ID)
		}
		for _, held := range permit.limits {
			if held.ChargeID != charge.ID {
				continue
			}
			per, _ := time.ParseDuration(held.Per) // The gate wrote it.
			first, _ := slices.BinarySearchFunc(charges[:i], charge.CreatedAt.Add(1-per), func(earlier *ent.Charge, at time.Time) int { return earlier.CreatedAt.Compare(at) })
			used := sums[i+1].Sub(sums[first])
			for k := len(mayBeVoid) - 1; k >= 0 && mayBeVoid[k] >= first; k-- {
				if j := mayBeVoid[k]; c.charged[charges[j].PermitID].voidBy(permit.issued, charge.CreatedAt) {
					used = used.Sub(sums[j+1].Sub(sums[j]))
				}
			}
			if used.GreaterThan(held.Max) {
				c.failf(WithinTotal, permit.ID, "took %s to %s of %s, and no person approved that", held.Name, used, held.Max)
			}
		}
		if permit.failed != "" || permit.Status != domain.PermitClaimed {
			mayBeVoid = append(mayBeVoid, i)
		}
	}
}

// voidBy reports whether a permit had failed, or expired unclaimed, by the time of an event.
func (p *chargedPermit) voidBy(eventID string, at time.Time) bool {
	if p.Status != domain.PermitClaimed {
		return !p.ExpiresAt.After(at)
	}
	return p.failed != "" && p.failed < eventID
}
