package runs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// MarkEvery is how often each replica calls [MarkServing].
	MarkEvery = 500 * time.Millisecond
	// outageAfter is the silence of every replica that counts as an outage.
	outageAfter = 3 * MarkEvery

	// lastServing is when any replica was last marked as serving, in Unix microseconds.
	lastServing store.SharedInt = "pulse"
)

// passedInService reports whether a deadline that an outage moves has passed. Due finds it so in the database.
func passedInService(ctx context.Context, tx *store.Tx, run *ent.Run, deadline *time.Time, due predicate.Run) (bool, error) {
	if !domain.Due(deadline, tx.Now) {
		return false, nil
	}
	last, err := lastServing.Read(ctx, tx.Client)
	if err != nil || silent(last, tx.Now) {
		return false, err
	}
	// A replica may have ended an outage, and renewed the deadline, since the run was read.
	return tx.Run.Query().Where(entrun.ID(run.ID), due).Exist(ctx)
}

func silent(last int64, now time.Time) bool {
	return last != 0 && now.Sub(time.UnixMicro(last)) > outageAfter
}

// An idle server writes only the first mark ever, without which no silence could be told.
const selectMarkNeeded = `SELECT 1 WHERE
	EXISTS (SELECT 1 FROM runs WHERE lease_expires_at IS NOT NULL) OR
	EXISTS (SELECT 1 FROM runs WHERE due_at IS NOT NULL) OR
	NOT EXISTS (SELECT 1 FROM gauges WHERE id = $1 AND reading <> 0)`

// MarkServing records that a replica is serving. If none has been, every lease and limit on silence gets one
// fresh term, and every other deadline of a run is put off by as long as the outage lasted.
func MarkServing(ctx context.Context, db *store.Store) error {
	if needed, err := db.Finds(ctx, selectMarkNeeded, string(lastServing)); !needed || err != nil {
		return err
	}
	return db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		last, err := lastServing.Lock(ctx, tx)
		if err != nil {
			return err
		}
		previous := last.Reading
		last.Reading = tx.Now.UnixMicro()
		if silent(previous, tx.Now) {
			if err := postponeAll(ctx, tx, time.UnixMicro(previous)); err != nil {
				return err
			}
		} else if previous != 0 {
			return nil
		}
		if err := renewAll(ctx, tx, entrun.FieldLeaseExpiresAt, entrun.FieldLeaseTerm); err != nil {
			return err
		}
		return renewAll(ctx, tx, entrun.FieldSilentAt, entrun.FieldSilence)
	})
}

// renewAll takes no run's lock, so it leaves it to the database to pass over those that have just ended.
func renewAll(ctx context.Context, tx *store.Tx, deadlineColumn, termColumn string) error {
	running := sql.FieldNotNull(deadlineColumn)
	var terms []time.Duration
	if err := tx.Run.Query().Where(running).GroupBy(termColumn).Scan(ctx, &terms); err != nil {
		return err
	}
	for _, term := range terms {
		if _, err := tx.Run.Set(ctx, deadlineColumn, tx.Now.Add(term), running, sql.FieldEQ(termColumn, int64(term))); err != nil {
			return err
		}
	}
	return nil
}

// postponeAll takes an outage out of each run's time-out, its wait for a worker and its working time.
// Like renewAll, it passes over the runs that have just changed.
func postponeAll(ctx context.Context, tx *store.Tx, began time.Time) error {
	timed, err := tx.Run.Query().Where(entrun.DueAtNotNil()).
		Select(entrun.FieldDueAt, entrun.FieldAvailableAt, entrun.FieldWorkingSince, entrun.FieldLeaseTerm).All(ctx)
	if err != nil {
		return err
	}
	// An order's queued runs share their times, so most need no statement of their own.
	type change struct {
		column   string
		from, to time.Time
	}
	ids := map[change][]string{}
	for _, run := range timed {
		// An idle server leaves no marks, so a run's clock may have started since the last.
		lost := min(tx.Now.Sub(began), tx.Now.Sub(*cmp.Or(run.WorkingSince, &run.AvailableAt)))
		if lost <= 0 {
			continue
		}
		due := change{entrun.FieldDueAt, *run.DueAt, run.DueAt.Add(lost)}
		if since := run.WorkingSince; since != nil {
			worked := change{entrun.FieldWorkingSince, *since, since.Add(lost)}
			ids[worked] = append(ids[worked], run.ID)
			// A worker that finished meanwhile needs time to find that the server is back.
			if reconnected := tx.Now.Add(min(lost, run.LeaseTerm)); due.to.Before(reconnected) {
				due.to = reconnected
			}
		}
		ids[due] = append(ids[due], run.ID)
	}
	for c, all := range ids {
		for batch := range slices.Chunk(all, store.SweepBatch) {
			if _, err := tx.Run.Set(ctx, c.column, c.to, entrun.IDIn(batch...), sql.FieldEQ(c.column, c.from)); err != nil {
				return err
			}
		}
	}
	return nil
}
