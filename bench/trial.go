package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

// trial is one row on one store.
type trial struct {
	*lab.Lab
	options
	name     string
	store    lab.Store
	analyzed bool
}

// compare runs the contenders in turns. The first is the one that works the server.
func (t *trial) compare(ctx context.Context, server *deployment, contenders ...measure.Contender) ([]measure.Series, error) {
	series, err := measure.Referee{Rounds: t.rounds, CPU: t.CPU, Warmed: t.analyzeOnce}.Compare(ctx, contenders...)
	if err != nil {
		return nil, err
	}
	if t.verbose {
		for _, s := range series {
			fmt.Fprintf(os.Stderr, "  %-40s CPU for one operation:", s.Name)
			for _, process := range []string{lab.Client, lab.Server, lab.Postgres, lab.Redis} {
				if _, runs := s.CPU[process]; runs {
					fmt.Fprintf(os.Stderr, "  %s %6d µs", process, s.CPUPerOperation(process).Microseconds())
				}
			}
			fmt.Fprintln(os.Stderr)
		}
	}
	return series, t.profile(ctx, server, contenders[0])
}

func (t *trial) analyzeOnce(ctx context.Context) error {
	if t.analyzed {
		return nil
	}
	t.analyzed = true
	return t.Analyze(ctx)
}

// profile gives a contender more turns while the server is profiled, so that no figure pays for the profiler.
func (t *trial) profile(ctx context.Context, server *deployment, contender measure.Contender) error {
	if t.profiles == "" {
		return nil
	}
	if err := os.MkdirAll(t.profiles, 0o750); err != nil {
		return err
	}
	keep := func(ctx context.Context, which, extension string) error {
		name := strings.NewReplacer(" ", "-", "'", "").Replace(strings.ToLower(fmt.Sprint(t.name, " ", t.store, " ", contender.Name)))
		profile, err := server.Profile(ctx, which)
		return errors.Join(err, os.WriteFile(filepath.Join(t.profiles, name+extension), profile, 0o600))
	}
	const seconds = 5
	group, during := errgroup.WithContext(ctx)
	group.Go(func() error { return keep(during, fmt.Sprint("profile?seconds=", seconds), ".cpu") })
	group.Go(func() (err error) {
		for more := measure.For(seconds * time.Second); err == nil && more(); {
			if contender.Prepare != nil {
				err = contender.Prepare(during)
			}
			if err == nil {
				_, err = contender.Turn(during)
			}
		}
		return err
	})
	return errors.Join(group.Wait(), keep(ctx, "heap?gc=1", ".heap"))
}

// byStore picks the trial's target. With none, a figure is only reported.
func (t *trial) byStore(onPostgres, onSQLite measure.Target) measure.Target {
	if t.store == lab.PostgreSQL {
		return onPostgres
	}
	return onSQLite
}

// expect checks a count. It takes the error of getting that count, too.
func expect(what string, want, got int, err error) error {
	if err == nil && got != want {
		return fmt.Errorf("%s: found %d, expected %d", what, got, want)
	}
	return err
}
