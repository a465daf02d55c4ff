// Package history makes a long history out of a short one, by copying rows in the database.
// It reads columns and indexes from the catalogue, so it needs no change when they do.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/bench/internal/lab"
)

// minutesApart is how much older each copy is than the next.
const minutesApart = 10

// dialect is the SQL that differs between the stores.
type dialect struct {
	// columns lists a table's names and types, and indexes the names and definitions of those that can be dropped.
	columns, indexes string
	// before runs first on each connection, and after at the very end.
	before, after []string
	// stamp is the six hex digits of the number n, and ago the time some minutes ago.
	stamp, ago string
	// seed is the table of that name, joined so that each copy is written whole before the next.
	seed string
}

var dialects = map[lab.Store]dialect{
	lab.PostgreSQL: {
		columns: `SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = 'public' AND table_name = $1 AND is_generated = 'NEVER'`,
		indexes: `SELECT indexname, indexdef FROM pg_indexes WHERE tablename = $1 AND indexname NOT IN (SELECT conname FROM pg_constraint)`,
		before:  []string{"SET session_replication_role = replica", "SET maintenance_work_mem = '256MB'"},
		after:   []string{"VACUUM ANALYZE", "CHECKPOINT"},
		stamp:   "lpad(to_hex(n), 6, '0')",
		ago:     "now() - %s * interval '1 minute'",
		seed:    "LATERAL (SELECT * FROM seed WHERE n > 0 OFFSET 0) AS seed",
	},
	lab.SQLite: {
		columns: `SELECT name, lower(type) FROM pragma_table_info($1)`,
		indexes: `SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = $1 AND sql IS NOT NULL`,
		before:  []string{"PRAGMA foreign_keys = off", "PRAGMA journal_mode = off", "PRAGMA cache_size = -256000"},
		after:   []string{"PRAGMA journal_mode = wal"},
		stamp:   "printf('%06x', n)",
		ago:     "datetime('now', -%s || ' minutes') || '+00:00'",
		seed:    "seed",
	},
}

// Multiply makes the work that began at since into that many times as much. The server must
// be stopped, and all of the work finished. Evidence and feed entries are not copied.
func Multiply(ctx context.Context, database *lab.Database, since time.Time, times int) (err error) {
	db, err := database.Open(2)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	c := copier{dialect: dialects[database.Store], copies: times - 1, stamps: []string{stampOf(since)}}
	if now := stampOf(time.Now()); now != c.stamps[0] {
		c.stamps = append(c.stamps, now)
	}
	group, during := errgroup.WithContext(ctx)
	for _, table := range []string{"runs", "cards", "items", "pieces", "decisions", "inbox_entries", "work_orders"} {
		group.Go(func() error {
			if err := c.copy(during, db, table); err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, statement := range c.after {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// stampOf returns the first digits of the IDs that were made at a time. A copy has its own
// number in their place, so its IDs sort as if it had been made long ago.
func stampOf(at time.Time) string { return fmt.Sprintf("%012x", at.UnixMilli())[:6] }

type copier struct {
	dialect
	copies int
	stamps []string
}

func (c copier) copy(ctx context.Context, db *sql.DB, table string) (err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	var names, values, drop, create []string
	err = errors.Join(
		eachPair(ctx, conn, c.columns, table, func(name, kind string) {
			names, values = append(names, `"`+name+`"`), append(values, c.value(name, kind))
		}),
		eachPair(ctx, conn, c.indexes, table, func(name, definition string) {
			drop, create = append(drop, `DROP INDEX "`+name+`"`), append(create, definition)
		}),
	)
	if err != nil {
		return err
	}
	minutes := fmt.Sprintf("((%d - n) * %d)", c.copies+1, minutesApart)
	insert := []string{
		"CREATE TEMPORARY TABLE seed AS SELECT * FROM " + table,
		fmt.Sprintf(`WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < %d),
			copies AS MATERIALIZED (SELECT n, '_' || %s AS copy_stamp, %s AS copy_time FROM counter)
			INSERT INTO %s (%s) SELECT %s FROM copies CROSS JOIN %s`,
			c.copies, c.stamp, fmt.Sprintf(c.ago, minutes), table, strings.Join(names, ", "), strings.Join(values, ", "), c.seed),
		"DROP TABLE seed",
	}
	for _, statements := range [][]string{c.before, drop, insert, create} {
		for _, statement := range statements {
			if _, err := conn.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
	}
	return nil
}

// value returns the expression for a column of a copy.
func (c copier) value(name, kind string) string {
	value := `seed."` + name + `"`
	switch {
	case name == "id" || strings.HasSuffix(name, "_id"):
		for _, stamp := range c.stamps {
			value = fmt.Sprintf("replace(%s, '_%s', copy_stamp)", value, stamp)
		}
	case strings.Contains(kind, "time"):
		value = "CASE WHEN " + value + " IS NOT NULL THEN copy_time END"
	}
	return value
}

func eachPair(ctx context.Context, conn *sql.Conn, query, table string, visit func(a, b string)) error {
	rows, err := conn.QueryContext(ctx, query, table)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports a failure.
	for rows.Next() {
		var a, b string
		if err := rows.Scan(&a, &b); err != nil {
			return err
		}
		visit(a, b)
	}
	return rows.Err()
}
