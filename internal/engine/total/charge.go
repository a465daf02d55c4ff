package total

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/andon/andon/ent"
	entcharge "github.com/andon/andon/ent/charge"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// Quote is what a proposal would add to a total, and how that stands. Its account is locked.
type Quote struct {
	policy.Amount
	Used decimal.Decimal
	// Label is the key, masked.
	Label string

	totalID string
	account *account
}

// Quotes locks the accounts that a locked run's proposal would add to, and reads them.
func Quotes(ctx context.Context, tx *store.Tx, run *ent.Run, amounts []policy.Amount, mask func(string) string) ([]Quote, error) {
	quotes, ids := make([]Quote, len(amounts)), make([]string, len(amounts))
	for i, amount := range amounts {
		quotes[i] = Quote{Amount: amount, Label: domain.Excerpt(mask(amount.Key)), totalID: idOf(run.Factory, run.Policy, amount.Total.Name)}
		ids[i] = accountOf(quotes[i].totalID, amount.Key)
	}
	accounts, err := lockAccounts(ids, run.Factory, func(scope store.Scope, id string) (*account, error) {
		return store.Carry(ctx, tx, scope.Guard(), func() (*account, error) { return readAccount(ctx, tx.Client, id) }, func(last *account) *account {
			return &account{id: id, last: last.last, uncounted: maps.Clone(last.uncounted)}
		})
	})
	for i := 0; i < len(quotes) && err == nil; i++ {
		q := &quotes[i]
		q.account = accounts[ids[i]]
		q.Used, err = q.account.used(ctx, tx.Client, tx.Now, q.Total.Per)
	}
	return quotes, err
}

// Passes reports whether the amount would take the total past its limit.
func (q Quote) Passes() bool { return q.Used.Add(q.Value).GreaterThan(q.Total.Max) }

// String says how a total would be passed.
func (q Quote) String() string {
	name := q.Total.Name
	if q.Key != "" {
		name += fmt.Sprintf(" for %q", q.Label)
	}
	return fmt.Sprintf("It would exceed the total %s: %s of %s is used in the last %s, and this adds %s.",
		name, q.Used, q.Total.Max, document.FormatDuration(q.Total.Per), q.Value)
}

// Charge counts a new permit, and names its charges in its event. Until [Claim], they count only while it lasts.
// Where two versions of a policy add to one account, the larger amount counts.
func Charge(tx *store.Tx, quotes []Quote, permit *ent.Permit, issued store.Data) error {
	largestFirst := slices.Clone(quotes)
	slices.SortStableFunc(largestFirst, func(a, b Quote) int { return b.Value.Cmp(a.Value) })
	var limits []store.Data
	for _, q := range largestFirst {
		if last := q.account.last; last == nil || last.PermitID != permit.ID {
			if err := q.add(tx, permit); err != nil {
				return err
			}
		}
		// No amount is signed, since an event cannot be erased.
		limits = append(limits, store.Data{"name": q.Total.Name, "chargeId": q.account.last.ID, "max": q.Total.Max.String(), "per": q.Total.Per.String()})
	}
	if permit.Charged = len(limits) > 0; permit.Charged {
		issued["totals"] = limits
	}
	return nil
}

func (q Quote) add(tx *store.Tx, permit *ent.Permit) error {
	last := q.account.last
	if last == nil {
		last = &ent.Charge{Running: "0"}
	}
	running, err := sum(last.Running)
	if err != nil {
		return err
	}
	q.account.last = &ent.Charge{
		ID: domain.ChargeID.New(), Total: q.totalID, Account: q.account.id, Label: q.Label, Number: last.Number + 1,
		Amount: q.Value.String(), Running: running.Add(q.Value).String(),
		RunID: permit.RunID, PermitID: permit.ID, VoidAt: new(permit.ExpiresAt), CreatedAt: q.account.time(tx.Now),
	}
	tx.Add(q.account.last)
	return nil
}

// Kept locks the accounts of a permit that is about to be claimed, and reports whether each still has
// room set aside for it. One that has moved on past the permit's expiry may have given that away.
func Kept(ctx context.Context, tx *store.Tx, permit *ent.Permit) (bool, error) {
	charges, err := chargesOf(ctx, tx, permit)
	if err != nil {
		return false, err
	}
	ids := make([]string, len(charges))
	for i, charge := range charges {
		ids[i] = charge.Account
	}
	// A claim changes what is void, which an account that is carried through a batch would not show.
	accounts, err := lockAccounts(ids, permit.Factory, func(scope store.Scope, id string) (*account, error) {
		if err := tx.Lock(ctx, scope); err != nil {
			return nil, err
		}
		return readAccount(ctx, tx.Client, id)
	})
	for _, locked := range accounts {
		if !permit.ExpiresAt.After(locked.time(tx.Now)) {
			return false, nil
		}
	}
	return err == nil, err
}

// Claim makes a permit's charges count for good. It follows [Charge] or [Kept].
func Claim(tx *store.Tx, permit *ent.Permit) {
	for _, charge := range store.Loaded[*ent.Charge](tx) {
		if charge.PermitID == permit.ID {
			charge.VoidAt = nil
		}
	}
}

// Settle follows a change in a claimed permit's outcome: it counts unless it has definitely failed.
// That takes no account's lock, since what has happened counts whether or not it fits.
func Settle(ctx context.Context, tx *store.Tx, permit *ent.Permit) error {
	charges, err := chargesOf(ctx, tx, permit)
	for _, charge := range charges {
		if charge.VoidAt = nil; permit.Outcome == domain.ReceiptFailed {
			charge.VoidAt = new(charge.CreatedAt)
		}
	}
	return err
}

func chargesOf(ctx context.Context, tx *store.Tx, permit *ent.Permit) ([]*ent.Charge, error) {
	if !permit.Charged {
		return nil, nil
	}
	return store.All(ctx, tx, tx.Charge.Query().Where(entcharge.RunID(permit.RunID), entcharge.PermitID(permit.ID)))
}
