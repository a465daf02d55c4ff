// Command bench measures the andon binary over its public API, in turns with its peers, and
// prints each figure beside its target. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

type options struct {
	binary, profiles     string
	rows                 []row
	stores               []lab.Store
	rounds               int
	history, subscribers int
	turn                 time.Duration
	verbose              bool
}

func main() {
	o := options{rows: rows(), stores: []lab.Store{lab.PostgreSQL, lab.SQLite}}
	flag.StringVar(&o.binary, "andon", "../bin/andon", "the `binary` to measure")
	flag.Func("rows", "run only the rows that start with one of these `names`, with commas between:\n"+rowNames(), o.pickRows)
	flag.Func("store", "run only on this `store`: postgres or sqlite", o.pickStore)
	flag.IntVar(&o.rounds, "rounds", 5, "turns for each contender, after one to warm up")
	flag.DurationVar(&o.turn, "turn", time.Second, "the length of a turn, unless its work is fixed")
	flag.IntVar(&o.history, "history", 1_000_000, "finished `cards` in the long history")
	flag.IntVar(&o.subscribers, "subscribers", 10_000, "how many an event goes to")
	flag.StringVar(&o.profiles, "profiles", "", "keep CPU and heap profiles of the server in this `folder`, from extra turns")
	flag.BoolVar(&o.verbose, "v", false, "show each process's CPU time for one operation")
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 1 || o.turn <= 0 || o.subscribers < 1 || o.history < shortHistory || o.history%seedCards != 0 {
		fmt.Fprintf(os.Stderr, "bench takes no arguments, its numbers must be positive, and -history a multiple of %d from %d up; see -h\n", seedCards, shortHistory)
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o *options) pickRows(list string) error {
	o.rows = nil
	for name := range strings.SplitSeq(list, ",") {
		picked := slices.DeleteFunc(rows(), func(r row) bool { return !strings.HasPrefix(r.name, name) })
		if len(picked) == 0 {
			return fmt.Errorf("no row starts with %q", name)
		}
		o.rows = append(o.rows, picked...)
	}
	return nil
}

func (o *options) pickStore(name string) error {
	switch strings.ToLower(name) {
	case "postgres", "postgresql":
		o.stores = []lab.Store{lab.PostgreSQL}
	case "sqlite":
		o.stores = []lab.Store{lab.SQLite}
	default:
		return errors.New("the stores are postgres and sqlite")
	}
	return nil
}

// run fails if a result is wrong or cannot be had. A missed target is a finding, and only shown.
func run(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	shared, err := lab.Open(o.binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, shared.Close()) }()
	setting := fmt.Sprintf("%d cores, %s, %d rounds, turns of %s, 1 KB payloads, every commit synced", runtime.NumCPU(), runtime.Version(), o.rounds, o.turn)
	if slices.Contains(o.stores, lab.PostgreSQL) {
		version, err := shared.StartPostgres(ctx)
		if err != nil {
			return err
		}
		setting += ", PostgreSQL " + version
	}

	var lines []measure.Line
	notes := []string{setting + "."}
	for _, r := range o.rows {
		for _, store := range o.stores {
			if ctx.Err() != nil || r.postgresOnly && store != lab.PostgreSQL {
				continue
			}
			measured, failure := r.run(ctx, shared, o, store)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("%s on %s: %w", r.name, store, failure))
				measured = []measure.Line{{Work: r.name, Store: string(store), Verdict: "FAILED"}}
			}
			lines = append(lines, measured...)
		}
		if r.note != "" {
			notes = append(notes, r.note)
		}
	}
	fmt.Printf("\n%s\n\n", strings.Join(notes, "\n"))
	return errors.Join(err, ctx.Err(), measure.Print(os.Stdout, lines))
}
