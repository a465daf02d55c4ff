package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // Lets DBOS use a SQLite handle.

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

// besidePeers compares Andon with plain durable execution, and with the floor under both.
func (t *trial) besidePeers(ctx context.Context, server *deployment, andon measure.Contender, clients int,
	work string, metric measure.Metric, target measure.Target,
) ([]measure.Line, error) {
	workflows, err := t.dbosWorkflows(ctx, clients)
	if err != nil {
		return nil, err
	}
	floor, err := t.bareTransactions(ctx, clients)
	if err != nil {
		return nil, err
	}
	series, err := t.compare(ctx, server, andon, workflows, floor)
	if err != nil {
		return nil, err
	}
	return []measure.Line{
		measure.Ratio(work, metric, series[0], series[1], target),
		measure.Ratio("", metric, series[0], series[2], measure.Target{}),
	}, nil
}

// threeSteps stores what an action stores: a kilobyte going in, and one coming out of its middle step.
func threeSteps(ctx dbos.Context, input string) (length int, err error) {
	for _, output := range []string{"checked", input, "recorded"} {
		stored, err := dbos.RunAsStep(ctx, func(context.Context) (string, error) { return output, nil })
		if err != nil {
			return 0, err
		}
		length = max(length, len(stored))
	}
	return length, nil
}

// dbosWorkflows runs DBOS in this process, with a connection for each client and a few for itself.
func (t *trial) dbosWorkflows(ctx context.Context, clients int) (none measure.Contender, err error) {
	database, db, err := t.peerDatabase(ctx, 1)
	if err != nil {
		return none, err
	}
	config := dbos.Config{AppName: "bench", Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))}
	schema := ""
	if t.store == lab.PostgreSQL {
		config.DatabaseURL, schema = fmt.Sprintf("%s&pool_max_conns=%d", database.URL, clients+4), "dbos."
	} else {
		config.SQLiteSystemDB = db // Its own handle would not sync each commit.
	}
	runtime, err := dbos.NewContext(ctx, config)
	if err != nil {
		return none, err
	}
	t.Defer(func() error { return dbos.Shutdown(runtime, 10*time.Second) })
	dbos.RegisterWorkflow(runtime, threeSteps)

	input := kilobyte()
	var started atomic.Int64
	return measure.Contender{
		Name: "DBOS",
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, clients, measure.For(t.turn), func(int) error {
				started.Add(1)
				handle, err := dbos.RunWorkflow(runtime, threeSteps, input)
				if err != nil {
					return err
				}
				length, err := handle.GetResult()
				return expect("bytes from a workflow", len(input), length, err)
			})
		},
		Check: func(ctx context.Context) error {
			return errors.Join(
				expectRows(ctx, db, schema+"workflow_status WHERE status = 'SUCCESS'", int(started.Load())),
				expectRows(ctx, db, schema+"operation_outputs", 3*int(started.Load())),
			)
		},
	}, dbos.Launch(runtime)
}

// bareTransactions commits twice for each operation, as Andon does, with one update and one insert each time.
func (t *trial) bareTransactions(ctx context.Context, clients int) (none measure.Contender, err error) {
	_, db, err := t.peerDatabase(ctx, clients)
	if err != nil {
		return none, err
	}
	if _, err := db.ExecContext(ctx, `CREATE TABLE heads (client integer PRIMARY KEY, seq integer);
		CREATE TABLE entries (client integer, seq integer, body text, PRIMARY KEY (client, seq))`); err != nil {
		return none, err
	}
	for client := range clients {
		if _, err := db.ExecContext(ctx, "INSERT INTO heads VALUES ($1, 0)", client); err != nil {
			return none, err
		}
	}
	body := kilobyte()
	var commits atomic.Int64
	commit := func(client int) error {
		ctx := context.WithoutCancel(ctx) // Watching a context costs a goroutine for each transaction.
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		seq := commits.Add(1)
		if _, err = tx.ExecContext(ctx, "UPDATE heads SET seq = $1 WHERE client = $2", seq, client); err == nil {
			_, err = tx.ExecContext(ctx, "INSERT INTO entries VALUES ($1, $2, $3)", client, seq, body)
		}
		if err != nil {
			return errors.Join(err, tx.Rollback())
		}
		return tx.Commit()
	}
	return measure.Contender{
		Name: "two bare commits",
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, clients, measure.For(t.turn), func(client int) error { return errors.Join(commit(client), commit(client)) })
		},
		Check: func(ctx context.Context) error { return expectRows(ctx, db, "entries", int(commits.Load())) },
	}, nil
}

func (t *trial) peerDatabase(ctx context.Context, writers int) (*lab.Database, *sql.DB, error) {
	database, err := t.NewDatabase(ctx, t.store)
	if err != nil {
		return nil, nil, err
	}
	db, err := database.Open(writers)
	if err == nil {
		t.Defer(db.Close)
	}
	return database, db, err
}

func expectRows(ctx context.Context, db *sql.DB, from string, want int) error {
	var got int
	err := db.QueryRowContext(ctx, "SELECT count(*) FROM "+from).Scan(&got)
	return expect("rows in "+from, want, got, err)
}
