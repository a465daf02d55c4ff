package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/document"
)

// paceFlags are those of a command that serves a queue.
type paceFlags struct {
	worker.Pace
	grace time.Duration
}

func newPaceFlags(cmd *cobra.Command) *paceFlags {
	f := &paceFlags{}
	cmd.Flags().IntVar(&f.Concurrency, "concurrency", 1, "work on up to `N` of the queue's runs at once")
	cmd.Flags().IntVar(&f.MaxWaiting, "max-waiting", 10, "let up to `N` more keep their programs while they wait for a person")
	cmd.Flags().DurationVar(&f.grace, "grace", 10*time.Minute, "after SIGTERM or an interrupt, give runs this `DURATION` to finish")
	return f
}

func (f *paceFlags) check() error {
	switch {
	case f.Concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	case f.MaxWaiting < 0 || f.grace < 0:
		return errors.New("--max-waiting and --grace cannot be negative")
	}
	return nil
}

// serve has work drain when ctx ends, as it does at the first signal. The context that work is
// given ends after the grace period, or at a second signal.
func (f *paceFlags) serve(ctx context.Context, to *log.Logger, work func(context.Context, worker.Pace) error) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	working, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	go func() {
		defer signal.Stop(signals) // A third signal kills the process.
		defer end()
		var deadline <-chan time.Time
		for count, asked := 0, ctx.Done(); count < 2; {
			select {
			case <-signals:
				count++
			case <-asked:
				worker.Logf(to, "taking no more work; runs have %s to finish, and a second signal ends them now", document.FormatDuration(f.grace))
				asked, deadline = nil, time.After(f.grace)
			case <-deadline:
				return
			case <-working.Done():
				return
			}
		}
	}()
	pace := f.Pace
	pace.Drain = ctx.Done()
	return work(working, pace)
}
