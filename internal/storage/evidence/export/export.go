// Package export reads chains out of the database, each with a freshly signed head.
package export

import (
	"context"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/grant"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/piece"
	"github.com/andon/andon/ent/predicate"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// A page ends at either limit. A chain is never split, so its last may overshoot the second.
const (
	pageSubjects = 100
	pageBytes    = 4 << 20
)

// Exporter exports for one caller.
type Exporter struct {
	Store  *store.Store
	Notary *evidence.Notary
	// Factories limits it. Nil means all.
	Factories []string
	// Tokens adds the chains of tokens to a period, unless Factories limits it.
	Tokens bool
	// Disclose adds the texts behind the digests.
	Disclose bool
	// Later reads while an export is being sent. Without it, every chain is read whole at once.
	Later Reader
}

// Page is some of the chains that were asked for.
type Page struct {
	Exports []Chain `json:"exports"`
	// Next is where the next page begins, and empty on the last.
	Next string `json:"next,omitempty"`
}

// Run exports a run.
func (e Exporter) Run(ctx context.Context, id string) (Chain, error) {
	row, err := e.Store.Read.Run.Get(ctx, id)
	if ent.IsNotFound(err) || (err == nil && !e.reaches(row.Factory)) {
		err = fault.Missing("run", id)
	}
	if err != nil {
		return Chain{}, err
	}
	return e.subject(ctx, id)
}

// Order exports an order, then its pieces, then the standing grants that gave it permits, then its runs.
func (e Exporter) Order(ctx context.Context, id, after string) (Page, error) {
	db := e.Store.Read
	row, err := db.WorkOrder.Get(ctx, id)
	if ent.IsNotFound(err) || (err == nil && !e.reaches(row.Factory)) {
		err = fault.Missing("order", id)
	}
	if err != nil {
		return Page{}, err
	}
	var first []string
	if after == "" {
		first = []string{id}
	}
	if after == id {
		after = ""
	}
	// A piece has its first card's ID, and those sort before the IDs of grants, and those before the IDs of runs.
	pieces, err := db.Piece.Query().Where(piece.OrderID(id), piece.IDGT(after)).Order(piece.ByID()).Limit(pageSubjects + 1).IDs(ctx)
	if err != nil {
		return Page{}, err
	}
	grants, err := db.Permit.Query().Where(store.NotEmpty(permit.FieldGrantID), permit.OrderID(id), permit.GrantIDGT(after)).
		Unique(true).Order(permit.ByGrantID()).Limit(pageSubjects + 1).Select(permit.FieldGrantID).Strings(ctx)
	if err != nil {
		return Page{}, err
	}
	runs, err := db.Run.Query().Where(run.OrderID(id), run.IDGT(after)).Order(run.ByID()).Limit(pageSubjects + 1).IDs(ctx)
	if err != nil {
		return Page{}, err
	}
	return e.page(ctx, slices.Concat(first, pieces, grants, runs))
}

// Period exports the whole chain of each subject that has an event from since up to, but not at,
// until. A zero until leaves the period open.
func (e Exporter) Period(ctx context.Context, since, until time.Time, after string) (Page, error) {
	query := e.Store.Read.Event.Query().Where(event.SubjectGT(after), event.CreatedAtGTE(since.UTC()))
	if !until.IsZero() {
		query.Where(event.CreatedAtLT(until.UTC()))
	}
	if e.Factories != nil {
		query.Where(event.Or(
			e.subjectIn(run.Table, run.FieldFactory), e.subjectIn(piece.Table, piece.FieldFactory), e.subjectIn(grant.Table, grant.FieldFactory),
			e.subjectIn(workorder.Table, workorder.FieldFactory), e.subjectIn(factory.Table, factory.FieldName)))
	} else if !e.Tokens {
		query.Where(event.Not(event.SubjectHasPrefix(string(domain.TokenID))), event.Not(event.SubjectHasPrefix(string(domain.UserID))))
	}
	subjects, err := query.Unique(true).Order(event.BySubject()).Limit(pageSubjects + 1).Select(event.FieldSubject).Strings(ctx)
	if err != nil {
		return Page{}, err
	}
	return e.page(ctx, subjects)
}

func (e Exporter) reaches(factory string) bool {
	return e.Factories == nil || slices.Contains(e.Factories, factory)
}

// subjectIn matches the events of a table's rows that belong to the exporter's factories.
func (e Exporter) subjectIn(table, factoryColumn string) predicate.Event {
	return func(events *sql.Selector) {
		rows := sql.Dialect(events.Dialect()).Select("id").From(sql.Table(table))
		sql.FieldIn(factoryColumn, e.Factories...)(rows)
		events.Where(sql.In(events.C(event.FieldSubject), rows))
	}
}

// page exports as many of the subjects as fit.
func (e Exporter) page(ctx context.Context, subjects []string) (Page, error) {
	page, bytes := Page{Exports: []Chain{}}, 0
	for i, subject := range subjects {
		if i == pageSubjects || bytes >= pageBytes {
			page.Next = subjects[i-1]
			break
		}
		export, err := e.subject(ctx, subject)
		if err != nil {
			return Page{}, err
		}
		page.Exports = append(page.Exports, export)
		for _, jws := range export.Events {
			bytes += len(jws)
		}
		for _, text := range export.Disclosures {
			bytes += len(text)
		}
		if export.rest != nil {
			bytes = pageBytes
		}
	}
	return page, nil
}
