// Package total adds up what a policy's runs do, in rolling windows.
//
// A total has an account for each value of its key. A permit adds a charge to it, under the account's
// lock, which is taken after the run's and before a standing grant's. Each charge holds the running sum,
// so a window costs two lookups however many it has, and one more row for each that is void.
package total

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/shopspring/decimal"

	"github.com/andon/andon/ent"
	entcharge "github.com/andon/andon/ent/charge"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// idOf names a total. An edit of its limit or its window keeps what it has counted.
func idOf(factory, policyName, name string) string {
	return evidence.DigestJSON([]string{factory, policyName, name})
}

func accountOf(totalID, key string) string { return evidence.DigestJSON([]string{totalID, key}) }

// account is one sum, as it stands.
type account struct {
	id string
	// last is nil until it has a charge.
	last *ent.Charge
	// uncounted is the part of the running sum that is outside a window of each length, or void. A new charge does not change it.
	uncounted map[time.Duration]decimal.Decimal
}

func readAccount(ctx context.Context, db *ent.Client, id string) (*account, error) {
	last, err := db.Charge.Query().Where(entcharge.Account(id)).Order(ent.Desc(entcharge.FieldNumber)).First(ctx)
	return &account{id: id, last: last, uncounted: map[time.Duration]decimal.Decimal{}}, ent.MaskNotFound(err)
}

// lockAccounts takes the locks in one order, so that two proposals never wait for each other.
func lockAccounts(ids []string, factory string, lock func(store.Scope, string) (*account, error)) (_ map[string]*account, err error) {
	locked := map[string]*account{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if locked[id], err = lock(store.Scope{Factory: factory, Piece: "total/" + id}, id); err != nil {
			return nil, err
		}
	}
	return locked, nil
}

// time keeps a replica whose clock is behind from taking the account back to an earlier moment.
func (a *account) time(now time.Time) time.Time {
	if a.last != nil && a.last.CreatedAt.After(now) {
		return a.last.CreatedAt
	}
	return now
}

// used adds up the charges that count, in the window that ends now.
func (a *account) used(ctx context.Context, db *ent.Client, now time.Time, per time.Duration) (decimal.Decimal, error) {
	if a.last == nil {
		a.uncounted[per] = decimal.Zero
		return decimal.Zero, nil
	}
	uncounted, known := a.uncounted[per]
	if !known {
		var err error
		if uncounted, err = a.readUncounted(ctx, db, a.time(now), per); err != nil {
			return decimal.Zero, err
		}
		a.uncounted[per] = uncounted
	}
	running, err := sum(a.last.Running)
	return running.Sub(uncounted), err
}

// selectUncounted lists the running sum from before a window, and each amount within it that is void.
// As a condition, the second test of created_at would draw the query away from the index of void charges.
const selectUncounted = `
SELECT running FROM (SELECT running FROM charges WHERE account = $1 AND created_at <= $2 ORDER BY created_at DESC, number DESC LIMIT 1) AS earlier
UNION ALL
SELECT CASE WHEN created_at > $2 THEN amount ELSE '0' END FROM charges WHERE account = $1 AND void_at >= $2 AND void_at <= $3`

func (a *account) readUncounted(ctx context.Context, db *ent.Client, now time.Time, per time.Duration) (decimal.Decimal, error) {
	since := now.Add(-per)
	if !a.last.CreatedAt.After(since) {
		return sum(a.last.Running)
	}
	rows, err := db.QueryContext(ctx, selectUncounted, a.id, since, now)
	if err != nil {
		return decimal.Zero, err
	}
	var amounts []string
	if err := errors.Join(sql.ScanSlice(rows, &amounts), rows.Close()); err != nil {
		return decimal.Zero, err
	}
	return sum(amounts...)
}

// sum adds up stored amounts.
func sum(amounts ...string) (total decimal.Decimal, err error) {
	for _, text := range amounts {
		amount, err := decimal.NewFromString(text)
		if err != nil {
			return decimal.Zero, fmt.Errorf("read a total's charges: %w", err)
		}
		total = total.Add(amount)
	}
	return total, nil
}
