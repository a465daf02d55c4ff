// Package total adds up what a policy's runs do, in rolling windows.
//
// A total has an account for each value of its key. A permit adds a charge to it, under the account's
// lock, which is taken after the run's and before a standing grant's. Each charge holds the running sum,
// so a window costs two lookups however many it has, and one more row for each that is void.
package total

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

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
}

func readAccount(ctx context.Context, db *ent.Client, id string) (*account, error) {
	last, err := db.Charge.Query().Where(entcharge.Account(id)).Order(ent.Desc(entcharge.FieldNumber)).First(ctx)
	return &account{id: id, last: last}, ent.MaskNotFound(err)
}

// lockAccounts takes the locks in one order, so that two proposals never wait for each other.
func lockAccounts(ctx context.Context, tx *store.Tx, factory string, ids []string) (map[string]*account, error) {
	locked := map[string]*account{}
	for _, id := range ids {
		locked[id] = nil
	}
	for _, id := range slices.Sorted(maps.Keys(locked)) {
		err := tx.Lock(ctx, store.Scope{Factory: factory, Piece: "total/" + id})
		if err == nil {
			locked[id], err = readAccount(ctx, tx.Client, id)
		}
		if err != nil {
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
	now = a.time(now)
	since := now.Add(-per)
	if a.last == nil || !a.last.CreatedAt.After(since) {
		return decimal.Zero, nil
	}
	charges := db.Charge.Query().Where(entcharge.Account(a.id))
	before, err := charges.Clone().Where(entcharge.CreatedAtLTE(since)).Order(ent.Desc(entcharge.FieldCreatedAt, entcharge.FieldNumber)).
		Limit(1).Select(entcharge.FieldRunning).Strings(ctx)
	if err != nil {
		return decimal.Zero, err
	}
	void, err := charges.Where(entcharge.VoidAtGTE(since), entcharge.VoidAtLTE(now)).Select(entcharge.FieldAmount, entcharge.FieldCreatedAt).All(ctx)
	if err != nil {
		return decimal.Zero, err
	}
	for _, charge := range void {
		if charge.CreatedAt.After(since) {
			before = append(before, charge.Amount)
		}
	}
	return difference(a.last.Running, before...)
}

// difference takes stored amounts from another.
func difference(from string, less ...string) (decimal.Decimal, error) {
	rest, err := decimal.NewFromString(from)
	for i := 0; i < len(less) && err == nil; i++ {
		var amount decimal.Decimal
		amount, err = decimal.NewFromString(less[i])
		rest = rest.Sub(amount)
	}
	if err != nil {
		return decimal.Zero, fmt.Errorf("read a total's charges: %w", err)
	}
	return rest, nil
}
