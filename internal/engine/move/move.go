// Package move copies a deployment's data from SQLite to PostgreSQL.
//
// The copy follows ent's schema, so a new table or column needs no change here. It is one
// transaction, which commits only once every row has been read back and every chain verifies.
//
// The queue of jobs is left behind. Any job may be lost with its process, so its subject has
// a deadline after which it is enqueued again, and those deadlines are copied.
package move

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
)

// Report says how much was moved.
type Report struct {
	Rows   int `json:"rows"`
	Orders int `json:"orders"`
	Runs   int `json:"runs"`
	Events int `json:"events"`
}

// ToPostgres copies an SQLite database into an empty PostgreSQL database, and marks it as moved.
// The caller must keep servers from the source. A move that fails leaves at most empty tables,
// and can be run again.
func ToPostgres(ctx context.Context, sqlitePath, postgresURL string) (report Report, err error) {
	source, err := openSource(ctx, store.Config{SQLitePath: sqlitePath})
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	target, err := openTarget(ctx, store.Config{PostgresURL: postgresURL})
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()

	from, err := source.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Report{}, err
	}
	defer from.Rollback() //nolint:errcheck // There is nothing to keep.
	// A stricter level would hide what was committed while this waited for its locks.
	to, err := target.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return Report{}, err
	}
	defer to.Rollback() //nolint:errcheck // If that fails, the database does it when the connection closes.

	if report, err = copyAll(ctx, from, to); err != nil {
		return Report{}, fmt.Errorf("nothing was moved: %w", err)
	}
	if err := markBoth(ctx, sqlitePath, to); err != nil {
		return Report{}, fmt.Errorf("nothing was moved: %w", err)
	}
	if err := to.Commit(); err != nil {
		return Report{}, fmt.Errorf("PostgreSQL did not confirm the commit: %w; run this again, and if the database is then not empty, all of the move is in it", err)
	}
	return report, nil
}

// markBoth marks the source before the copy commits, so that the two are never both in service.
// A source that had been moved before may be out of date, so its copy must be resumed.
func markBoth(ctx context.Context, sqlitePath string, to *sql.Tx) error {
	now := time.Now()
	err := restore.RefuseMoved(ctx, clientOf(to))
	if errors.Is(err, restore.ErrMoved) {
		return restore.MarkCopy(ctx, to, now)
	} else if err != nil {
		return err
	}
	return store.AmendSQLite(sqlitePath, func(db *sql.DB) error { return restore.MarkMoved(ctx, db, now) })
}

func clientOf(to *sql.Tx) *ent.Client {
	return ent.NewClient(ent.Driver(entsql.NewDriver(dialect.Postgres, entsql.Conn{ExecQuerier: to})))
}

func copyAll(ctx context.Context, from, to *sql.Tx) (Report, error) {
	tables := ownersFirst()
	if err := takeOver(ctx, to, tables); err != nil {
		return Report{}, err
	}
	rows := 0
	for _, table := range tables {
		copied, err := table.copy(ctx, from, to)
		if err != nil {
			return Report{}, fmt.Errorf("copy %s: %w", table.Name, err)
		}
		rows += copied
	}
	checked, err := checkRecord(ctx, to)
	return Report{Rows: rows, Orders: checked.Orders, Runs: checked.Runs, Events: checked.Events}, err
}

// checkRecord verifies the chains and the feed as a server would read them. Other findings do
// not hold up a move: they are as true of the source, and a wrong clock can cause them.
func checkRecord(ctx context.Context, to *sql.Tx) (invariant.Report, error) {
	report, err := invariant.Check(ctx, clientOf(to))
	if err != nil {
		return report, fmt.Errorf("verify the copy: %w", err)
	}
	damage := slices.IndexFunc(report.Violations, func(v invariant.Violation) bool {
		return v.Invariant == invariant.EvidenceHolds || v.Invariant == invariant.FeedIsWhole
	})
	if damage >= 0 {
		return report, fmt.Errorf("the record is damaged: %s; list all of the damage with `andon doctor --deep`, and restore a backup", report.Violations[damage])
	}
	return report, nil
}
