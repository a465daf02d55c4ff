package invariant

import (
	"context"
	"maps"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

const pageSize = 500

type clause = func(*sql.Selector)

// These pick the orders, and the runs that stand alone, to check.
func everything(*sql.Selector) {}
func onlyLive(s *sql.Selector) { sql.FieldIsNull("ended_at")(s) }

// checker is what all ledgers share.
type checker struct {
	*Report
	db     *ent.Client
	keys   chain.Keys
	paused map[string]bool
	// holds has each factory's holds, by its name.
	holds map[string]domain.Holds
	// capped has the hold of each factory that has reached a cap, and behind those whose work a job is yet to bring up to date.
	capped map[string]*domain.CapHold
	behind map[string]bool
	// versions holds the definitions that have been read, by factory and then by number.
	versions map[string]map[int]*definition.Factory
	// applied holds the IDs of the events that put each version in force, by factory.
	applied map[string][]string
	// onceClaims holds every claim of each once key.
	onceClaims map[onceKey][]onceClaim
	// granted holds the permits that name a standing grant, until that has counted them.
	granted map[string]*grantedPermit
	// charged holds the permits that add to a total.
	charged map[string]*chargedPermit
}

func newChecker(ctx context.Context, db *ent.Client) (*checker, error) {
	factories, err := db.Factory.Query().Where(entfactory.Or(
		entfactory.Paused(true), entfactory.HoldsNotNil(), entfactory.CapHoldNotNil(), entfactory.CatchUpAtNotNil(),
	)).All(ctx)
	c := &checker{
		Report: &Report{Violations: []Violation{}}, db: db, paused: map[string]bool{}, holds: map[string]domain.Holds{},
		capped: map[string]*domain.CapHold{}, behind: map[string]bool{},
		versions: map[string]map[int]*definition.Factory{}, onceClaims: map[onceKey][]onceClaim{}, granted: map[string]*grantedPermit{},
		charged: map[string]*chargedPermit{}, applied: map[string][]string{},
	}
	for _, factory := range factories {
		c.paused[factory.Name], c.holds[factory.Name] = factory.Paused, factory.Holds
		c.capped[factory.Name], c.behind[factory.Name] = factory.CapHold, factory.CatchUpAt != nil
	}
	return c, err
}

// ledger is one order with all that belongs to it, or one run that stands alone.
type ledger struct {
	*checker
	factory string
	// order is nil for a run that stands alone.
	order     *ent.WorkOrder
	items     rows[*ent.Item]
	pieces    rows[*ent.Piece]
	cards     rows[*ent.Card]
	runs      rows[*ent.Run]
	permits   rows[*ent.Permit]
	decisions rows[*ent.Decision]
	replans   rows[*ent.Replan]
	totals    rows[*ent.OrderTotal]
	// inbox holds the open entries, and open the open decisions, by their subjects.
	inbox map[string]*ent.InboxEntry
	open  map[string][]*ent.Decision
	// history is the events of all its chains, in the order in which they were signed.
	history []event
}

// rows are a table's rows by ID.
type rows[Row ent.Row] map[string]Row

// inOrder lists the rows as they were made, so that a report reads the same each time.
func (r rows[Row]) inOrder() []Row {
	all := make([]Row, 0, len(r))
	for _, id := range slices.Sorted(maps.Keys(r)) {
		all = append(all, r[id])
	}
	return all
}

type query[Row ent.Row, Query any, Predicate, Order ~clause] interface {
	Where(...Predicate) Query
	Order(...Order) Query
	Limit(int) Query
	All(context.Context) ([]Row, error)
}

// each visits the matching rows of a table, a page at a time.
func each[Row ent.Row, Predicate, Order ~clause, Query query[Row, Query, Predicate, Order]](
	ctx context.Context, table func() Query, matching clause, visit func(Row) error,
) error {
	for after := ""; ; {
		page, err := table().Where(matching, sql.FieldGT("id", after)).Order(ent.Asc("id")).Limit(pageSize).All(ctx)
		if err != nil {
			return err
		}
		for _, row := range page {
			if err := visit(row); err != nil {
				return err
			}
			after = row.RowID()
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// load reads the matching rows of a table, unless an earlier load has failed.
func load[Row ent.Row, Predicate, Order ~clause, Query query[Row, Query, Predicate, Order]](
	ctx context.Context, table func() Query, matching clause, failure *error,
) rows[Row] {
	found := rows[Row]{}
	if *failure == nil {
		*failure = each(ctx, table, matching, func(row Row) error {
			found[row.RowID()] = row
			return nil
		})
	}
	return found
}

func (c *checker) eachLedger(ctx context.Context, matching clause, visit func(*ledger) error) error {
	err := each(ctx, c.db.WorkOrder.Query, matching, func(order *ent.WorkOrder) (err error) {
		its := sql.FieldEQ("order_id", order.ID)
		l := &ledger{
			checker: c, factory: order.Factory, order: order,
			items: load(ctx, c.db.Item.Query, its, &err), pieces: load(ctx, c.db.Piece.Query, its, &err),
			cards: load(ctx, c.db.Card.Query, its, &err), runs: load(ctx, c.db.Run.Query, its, &err),
			decisions: load(ctx, c.db.Decision.Query, its, &err), replans: load(ctx, c.db.Replan.Query, its, &err),
			totals: load(ctx, c.db.OrderTotal.Query, sql.FieldEQ("id", order.ID), &err),
		}
		if err != nil {
			return err
		}
		c.Orders++
		return l.visit(ctx, its, visit)
	})
	if err != nil {
		return err
	}
	return each(ctx, c.db.Run.Query, entrun.And(entrun.OrderID(""), matching), func(run *ent.Run) error {
		l := &ledger{checker: c, factory: run.Factory, runs: rows[*ent.Run]{run.ID: run}}
		return l.visit(ctx, sql.FieldEQ("run_id", run.ID), visit)
	})
}

// visit loads what every ledger has, and then hands it over.
func (l *ledger) visit(ctx context.Context, its clause, visit func(*ledger) error) (err error) {
	l.Runs += len(l.runs)
	l.permits, l.inbox, l.open = rows[*ent.Permit]{}, map[string]*ent.InboxEntry{}, map[string][]*ent.Decision{}
	for runIDs := range slices.Chunk(slices.Collect(maps.Keys(l.runs)), pageSize) {
		maps.Copy(l.permits, load(ctx, l.db.Permit.Query, sql.FieldIn("run_id", runIDs...), &err))
	}
	for _, entry := range load(ctx, l.db.InboxEntry.Query, sql.AndPredicates(its, sql.FieldIsNull("settled_at")), &err) {
		l.inbox[entry.SubjectID] = entry
	}
	for _, d := range l.decisions.inOrder() {
		if d.Status.Open() {
			l.open[d.PieceID] = append(l.open[d.PieceID], d)
		}
	}
	if err != nil {
		return err
	}
	return visit(l)
}

// held reports whether a pause, or the job that follows one, excuses the ledger's work from moving.
func (l *ledger) held() bool {
	return l.paused[l.factory] || l.behind[l.factory] || (l.order != nil && l.order.Status == domain.OrderPaused)
}

// name returns the ID of the order, or of the run that stands alone.
func (l *ledger) name() string {
	if l.order != nil {
		return l.order.ID
	}
	return l.runs.inOrder()[0].ID
}
