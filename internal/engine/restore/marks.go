package restore

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/store"
)

// All but homeKey are times, in Unix microseconds.
const (
	// copiedAtKey marks a backup that no server has opened yet, and movedAtKey what a move left behind.
	copiedAtKey store.SharedInt = "copied_at"
	movedAtKey  store.SharedInt = "moved_at"
	// heldAtKey is set from when a restore is noticed until resumedAtKey is.
	heldAtKey    store.SharedInt = "held_at"
	resumedAtKey store.SharedInt = "resumed_at"
	// seenUntilKey is how far the replica that noticed had seen the record go.
	seenUntilKey store.SharedInt = "seen_until"
	// homeKey is the OID that the table of events had when PostgreSQL was last in service.
	homeKey store.SharedInt = "home"
)

func set(ctx context.Context, tx *store.Tx, key store.SharedInt, reading int64) error {
	row, err := key.Lock(ctx, tx)
	if err == nil {
		row.Reading = reading
	}
	return err
}

// marks are what a database shows of restores, and of what a replica has seen.
type marks struct {
	// present counts those of the events that the replica has seen which are there.
	present                     int
	newest                      string
	copiedAt, heldAt, resumedAt int64
	// tables is the OID that the table of events has now. It is 0 on SQLite.
	home, tables int64
}

func (s marks) restored(known seen) bool {
	return s.copiedAt != 0 || (s.home != 0 && s.home != s.tables) || s.behind(known)
}

func (s marks) behind(known seen) bool {
	if s.resumedAt != known.ResumedAt {
		return s.resumedAt < known.ResumedAt
	}
	return s.present < len(slices.Compact(slices.Sorted(slices.Values(known.Events))))
}

// It is one statement, since each permit for an outside effect waits for it.
const selectMarks = `SELECT
	coalesce((SELECT max(id) FROM events), ''),
	coalesce((SELECT reading FROM gauges WHERE id = '` + string(copiedAtKey) + `'), 0),
	coalesce((SELECT reading FROM gauges WHERE id = '` + string(heldAtKey) + `'), 0),
	coalesce((SELECT reading FROM gauges WHERE id = '` + string(resumedAtKey) + `'), 0),
	coalesce((SELECT reading FROM gauges WHERE id = '` + string(homeKey) + `'), 0), `

func (g *Guard) look(ctx context.Context, client *ent.Client, known seen) (s marks, err error) {
	query := selectMarks + "0, (SELECT count(*) FROM events WHERE id IN (SELECT value FROM json_each($1)))"
	if g.config.Postgres {
		query = selectMarks + "'events'::regclass::oid::bigint, (SELECT count(*) FROM events WHERE id = ANY(ARRAY(SELECT json_array_elements_text($1::json))))"
	}
	events, err := json.Marshal(append([]string{}, known.Events...))
	if err != nil {
		return s, err
	}
	rows, err := client.QueryContext(ctx, query, string(events))
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	if !rows.Next() {
		return s, errors.Join(rows.Err(), sql.ErrNoRows)
	}
	err = rows.Scan(&s.newest, &s.copiedAt, &s.heldAt, &s.resumedAt, &s.home, &s.tables, &s.present)
	return s, err
}

// Execer is a database or a transaction. The marks are written without migrating it.
type Execer interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func mark(ctx context.Context, db Execer, key store.SharedInt, reading int64) error {
	_, err := db.ExecContext(ctx, "INSERT INTO gauges (id, reading) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET reading = excluded.reading", string(key), reading)
	return err
}

// MarkCopy has a copy of a database held when it is first opened, even if the original had been moved.
func MarkCopy(ctx context.Context, db Execer, at time.Time) error {
	return errors.Join(mark(ctx, db, copiedAtKey, at.UnixMicro()), mark(ctx, db, movedAtKey, 0), mark(ctx, db, heldAtKey, 0))
}

// MarkMoved has a database refused from now on.
func MarkMoved(ctx context.Context, db Execer, at time.Time) error {
	return mark(ctx, db, movedAtKey, at.UnixMicro())
}

// ErrMoved means that a database's data lives on in another.
var ErrMoved = errors.New("this database was moved to PostgreSQL")

// RefuseMoved fails with [ErrMoved] for a database that a move has left behind.
func RefuseMoved(ctx context.Context, client *ent.Client) error {
	movedAt, err := movedAtKey.Read(ctx, client)
	if movedAt == 0 {
		return err
	}
	return fmt.Errorf("%w at %s, and does not know what was done since; give the new one with --database-url. To go back to SQLite, make a copy with `andon backup`, and resume that",
		ErrMoved, time.UnixMicro(movedAt).UTC().Format(time.RFC3339))
}

// Waits reports whether a database is marked as one that an owner must resume.
func Waits(ctx context.Context, client *ent.Client) (bool, error) {
	copiedAt, err := copiedAtKey.Read(ctx, client)
	if err != nil {
		return false, err
	}
	heldAt, err := heldAtKey.Read(ctx, client)
	return copiedAt != 0 || heldAt != 0, err
}
