package total

import (
	"context"
	"maps"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/shopspring/decimal"

	"github.com/andon/andon/ent"
	entcharge "github.com/andon/andon/ent/charge"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/policy"
)

// shownKeys is how many of a total's keys are listed.
const shownKeys = 10

// Declared is one of a factory's totals.
type Declared struct {
	*policy.Total
	Factory, Policy string
}

// Use is how much of a total one value of its key has used. The key is masked, and empty if there is none.
type Use struct {
	Key  string
	Used decimal.Decimal
}

// List returns the totals of a factory's policies.
func List(current *factory.Current) (all []*Declared) {
	policies := current.Definition.Policies
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		for _, total := range policies[name].Totals {
			all = append(all, &Declared{Total: total, Factory: current.Name, Policy: name})
		}
	}
	return all
}

// Uses returns the one sum of a total that has no key. Otherwise it returns that of a given key, or else the largest few.
func (d *Declared) Uses(ctx context.Context, db *ent.Client, now time.Time, key string) ([]*Use, error) {
	id := idOf(d.Factory, d.Policy, d.Name)
	if d.By == nil {
		key = ""
	} else if key == "" {
		return d.largest(ctx, db, now, id)
	}
	use, err := d.use(ctx, db, now, accountOf(id, key))
	use.Key = key
	return []*Use{use}, err
}

// largest has the database rank the accounts, which it need not do exactly.
func (d *Declared) largest(ctx context.Context, db *ent.Client, now time.Time, id string) ([]*Use, error) {
	// Grouping by the bare column lets PostgreSQL read every charge that there ever was, to have them sorted by account.
	const account = "(account || '')"
	bySum := func(s *sql.Selector) {
		s.SelectExpr(sql.Expr(account)).GroupBy(account).OrderExpr(sql.Expr("sum(CAST(amount AS NUMERIC)) DESC, " + account))
	}
	accounts, err := db.Charge.Query().Where(entcharge.Total(id), entcharge.CreatedAtGT(now.Add(-d.Per)), entcharge.Or(entcharge.VoidAtIsNil(), entcharge.VoidAtGT(now))).
		Limit(shownKeys).Modify(bySum).Strings(ctx)
	uses := make([]*Use, len(accounts))
	for i := 0; i < len(accounts) && err == nil; i++ {
		uses[i], err = d.use(ctx, db, now, accounts[i])
	}
	return uses, err
}

func (d *Declared) use(ctx context.Context, db *ent.Client, now time.Time, accountID string) (*Use, error) {
	read, err := readAccount(ctx, db, accountID)
	if read.last == nil {
		return &Use{}, err
	}
	used, err := read.used(ctx, db, now, d.Per)
	return &Use{Key: read.last.Label, Used: used}, err
}
