package erase

import (
	"context"
	"fmt"
	"slices"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	entbrief "github.com/andon/andon/ent/brief"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/ent/inboxentry"
	entpermit "github.com/andon/andon/ent/permit"
	entreceipt "github.com/andon/andon/ent/receipt"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/engine/erase/columns"
	"github.com/andon/andon/internal/storage/store"
)

// batch is how many rows one transaction blanks. SQLite has one writer, for which all other work waits.
const batch = 50

type clause = func(*sql.Selector)

// finishOrder blanks all that belongs to an order which is marked.
func (s *Service) finishOrder(ctx context.Context, order *ent.WorkOrder) error {
	if !order.Erasing {
		return nil
	}
	scope, its := scopeOfOrder(order), sql.FieldEQ("order_id", order.ID)
	runIDs, err := s.Store.Read.Run.Query().Where(its, entrun.Or(entrun.ErasedAtIsNil(), entrun.Erasing(true))).IDs(ctx)
	if err != nil {
		return err
	}
	for ids := range slices.Chunk(runIDs, batch) {
		err := s.change(ctx, scope, func(ctx context.Context, tx *store.Tx) error {
			runs, err := store.All(ctx, tx, tx.Run.Query().Where(entrun.IDIn(ids...)))
			for _, run := range runs {
				markRun(tx, run, order.ErasedBy)
			}
			return err
		})
		if err != nil {
			return err
		}
		if err := s.finishRuns(ctx, scope, ids, order.ErasedBy); err != nil {
			return err
		}
	}
	err = s.blank(ctx, scope,
		rows(func(db *ent.Client) *ent.ItemQuery { return db.Item.Query() }, its),
		rows(func(db *ent.Client) *ent.CardQuery { return db.Card.Query() }, its),
		rows(func(db *ent.Client) *ent.DecisionQuery { return db.Decision.Query() }, its),
		rows(func(db *ent.Client) *ent.BriefQuery { return db.Brief.Query() }, among(entbrief.FieldID, entdecision.Table, its)),
		rows(func(db *ent.Client) *ent.ReplanQuery { return db.Replan.Query() }, its),
		rows(alerts, its),
		rows(entries, its),
	)
	if err != nil {
		return err
	}
	if err := s.blankHolds(ctx, order); err != nil {
		return err
	}
	return s.change(ctx, scope, func(ctx context.Context, tx *store.Tx) error {
		locked, err := store.Get(ctx, tx, order.ID, tx.WorkOrder.Get)
		if err != nil {
			return err
		}
		locked.Erasing = false
		return tx.OweScrub(ctx)
	})
}

// finishRun is finishOrder for a run that has no order.
func (s *Service) finishRun(ctx context.Context, run *ent.Run) error {
	if !run.Erasing {
		return nil
	}
	scope, its := scopeOfRun(run), entriesOfRun(run.ID)
	if err := s.blank(ctx, scope, rows(entries, its), rows(alerts, among(entalert.FieldSubjectID, inboxentry.Table, its))); err != nil {
		return err
	}
	return s.finishRuns(ctx, scope, []string{run.ID}, run.ErasedBy)
}

// finishRuns blanks what any run has, for some that are marked.
func (s *Service) finishRuns(ctx context.Context, scope store.Scope, ids []string, by string) error {
	theirs := sql.FieldIn("run_id", ids...)
	err := s.blank(ctx, scope,
		rows(func(db *ent.Client) *ent.AttemptQuery { return db.Attempt.Query() }, theirs),
		rows(func(db *ent.Client) *ent.ObservationQuery { return db.Observation.Query() }, theirs),
		rows(func(db *ent.Client) *ent.ReceiptQuery { return db.Receipt.Query() }, among(entreceipt.FieldPermitID, entpermit.Table, theirs)),
		rows(func(db *ent.Client) *ent.ChargeQuery { return db.Charge.Query() }, theirs),
		rows(func(db *ent.Client) *ent.ModelCallQuery { return db.ModelCall.Query() }, theirs),
		rows(func(db *ent.Client) *ent.LogChunkQuery { return db.LogChunk.Query() }, theirs),
		rows(func(db *ent.Client) *ent.FeedEntryQuery { return db.FeedEntry.Query() }, feedentry.And(feedentry.ObjectIDIn(ids...), feedentry.StopNotNil())),
	)
	if err != nil {
		return err
	}
	if err := s.blankGrants(ctx, scope.Factory, entrun.IDIn(ids...), by); err != nil {
		return err
	}
	return s.change(ctx, scope, func(ctx context.Context, tx *store.Tx) error {
		if _, err := tx.Run.Set(ctx, entrun.FieldErasing, false, entrun.IDIn(ids...)); err != nil {
			return err
		}
		return tx.OweScrub(ctx)
	})
}

func alerts(db *ent.Client) *ent.AlertQuery { return db.Alert.Query() }

func entries(db *ent.Client) *ent.InboxEntryQuery { return db.InboxEntry.Query() }

// blanking removes the texts from some rows of one table.
type blanking func(ctx context.Context, s *Service, scope store.Scope) error

func (s *Service) blank(ctx context.Context, scope store.Scope, tables ...blanking) error {
	for _, table := range tables {
		if err := table(ctx, s, scope); err != nil {
			return err
		}
	}
	return nil
}

type query[Row ent.Row, ID, Query any, Predicate ~clause] interface {
	Where(...Predicate) Query
	IDs(context.Context) ([]ID, error)
	All(context.Context) ([]Row, error)
}

// rows lists the matching rows once, with no lock. Any that are added after their work was marked have no text.
func rows[Row ent.Row, ID any, Predicate ~clause, Query query[Row, ID, Query, Predicate]](table func(*ent.Client) Query, matching clause) blanking {
	return func(ctx context.Context, s *Service, scope store.Scope) error {
		all, err := table(s.Store.Read).Where(matching).IDs(ctx)
		if err != nil {
			return err
		}
		for ids := range slices.Chunk(all, batch) {
			err := s.change(ctx, scope, func(ctx context.Context, tx *store.Tx) error {
				found, err := store.All[Row](ctx, tx, table(tx.Client).Where(sql.FieldIn("id", ids...)))
				for _, row := range found {
					columns.Blank(row)
				}
				return err
			})
			if err != nil {
				var row Row
				return fmt.Errorf("erase from %s: %w", row.Table(), err)
			}
		}
		return nil
	}
}

// among matches the rows whose column is the ID of a matching row of another table. Unlike
// ent's own EXISTS, it leads both databases from that table's index to this one's.
func among(column, table string, matching clause) clause {
	return func(outer *sql.Selector) {
		ids := sql.Dialect(outer.Dialect()).Select("id").From(sql.Table(table))
		matching(ids)
		outer.Where(sql.In(outer.C(column), ids))
	}
}

func (s *Service) change(ctx context.Context, scope store.Scope, change func(ctx context.Context, tx *store.Tx) error) error {
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Lock(ctx, scope); err != nil {
			return err
		}
		return change(ctx, tx)
	})
}
