package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/total"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/recovery"
)

// terms are what a proposal needs of people beyond a rule's plain question: a quorum, or leave to pass a total.
type terms struct {
	domain.ApprovalTerms
	quotes []total.Quote
	// passes says how the totals would be passed, and waived how those would be that are not enforced.
	passes []string
	waived string
}

// loadTerms locks the totals that the proposal would add to, so they stand as read until its permit has been counted.
func (a *lockedAttempt) loadTerms(ctx context.Context, r ruling) (t terms, err error) {
	if r.Verdict == policy.Deny {
		return t, nil
	}
	if t.quotes, err = total.Quotes(ctx, a.tx, a.run, r.Amounts, a.maskKey); err != nil {
		return t, err
	}
	quorums := slices.Clone(r.Quorums)
	for _, quote := range t.quotes {
		switch {
		case !quote.Passes():
		case !a.policies.enforce(quote.Total):
			t.waived = cmp.Or(t.waived, "The totals say ask: "+quote.String())
		default:
			if quorums = append(quorums, quote.Total.Quorum); !slices.Contains(t.Totals, quote.Total.Name) {
				t.Totals, t.passes = append(t.Totals, quote.Total.Name), append(t.passes, quote.String())
			}
		}
	}
	for _, quorum := range quorums {
		if quorum.CountsPeople() && !slices.Contains(t.Quorums, quorum) {
			t.Quorums = append(t.Quorums, quorum)
		}
	}
	if slices.ContainsFunc(t.Quorums, func(quorum domain.Quorum) bool { return quorum.ExcludeOrderer }) {
		t.OrdererID, err = a.ordererID(ctx)
	}
	return t, err
}

func (all policies) enforce(t *policy.Total) bool {
	return slices.ContainsFunc(all, func(version policyVersion) bool { return version.Enforce && slices.Contains(version.Totals, t) })
}

// lifetime is how long a new permit lasts. One that is yet to be claimed ends with the window in which
// it counts, or permits could be saved up and claimed all at once.
func (a *lockedAttempt) lifetime(t terms) time.Duration {
	lifetime := a.policies.current().PermitLifetime
	for _, quote := range t.quotes {
		if !a.claim && a.policies.enforce(quote.Total) {
			lifetime = min(lifetime, quote.Total.Per)
		}
	}
	return lifetime
}

// ordererID is the person who placed the run's order, or who started a run that has none. It may be "".
func (a *lockedAttempt) ordererID(ctx context.Context) (string, error) {
	if a.run.OrderID == "" {
		return a.run.StarterID, nil
	}
	order, err := a.tx.OrderOutline(ctx, a.run.OrderID)
	if err != nil {
		return "", err
	}
	return order.OrdererID, nil
}

// after adds the terms to a request for approval, which may end in a rule's name.
func (t terms) after(message string) string {
	if t.Plain() {
		return message
	}
	sentences := append([]string{strings.TrimSuffix(message, ".") + "."}, t.passes...)
	if len(t.Quorums) > 0 {
		sentences = append(sentences, "It needs "+t.Who()+".")
	}
	return strings.Join(sentences, " ")
}

// meets reports whether an approval holds under the terms: its approvers were told of each total
// that the action now passes, and those of them who may still approve make up each quorum.
func (a *lockedAttempt) meets(ctx context.Context, approval *domain.Approval, needed domain.ApprovalTerms) (bool, error) {
	if slices.ContainsFunc(needed.Totals, func(name string) bool { return !slices.Contains(approval.Totals, name) }) {
		return false, nil
	}
	standing, err := recovery.Standing(ctx, a.tx.Client, a.run.Factory, approval.Everyone())
	return err == nil && needed.Missing(standing) == 0, err
}

// checkTerms refuses a permit whose room in a total has lapsed, or whose approvers have lost their say, since it was issued.
func (a *lockedAttempt) checkTerms(ctx context.Context) error {
	if kept, err := total.Kept(ctx, a.tx, a.Permit); !kept {
		return cmp.Or(err, errPermit("it has expired"))
	}
	if a.Permit.ApprovedBy == "" {
		return nil
	}
	for i := range a.run.Approvals {
		if approval := &a.run.Approvals[i]; approval.ActionDigest == a.Permit.ActionDigest {
			if met, err := a.meets(ctx, approval, approval.ApprovalTerms); !met {
				return cmp.Or(err, errPermit("someone who approved it may no longer do so"))
			}
		}
	}
	return nil
}
