package store_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
)

// lineWriter passes each line of a log to a function.
type lineWriter func(line string)

func (w lineWriter) Write(line []byte) (int, error) {
	w(string(line))
	return len(line), nil
}

func TestJobsStartOnceTheDatabaseLetsThem(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) {
		failed, fail := context.WithCancel(t.Context())
		config.Logger = slog.New(slog.NewTextHandler(lineWriter(func(line string) {
			if strings.Contains(line, "cannot start jobs yet") {
				fail()
			}
		}), nil))
		s := open(t, config)
		rename := func(from, to string) { execute(t, s, "ALTER TABLE "+from+" RENAME TO "+to) }
		ctx, finish := context.WithCancel(t.Context())
		var done []string
		s.Handle("note", func(_ context.Context, subject string) error {
			done = append(done, subject)
			finish()
			return nil
		})
		write(t, s, func(tx *store.Tx) { tx.Enqueue(store.Job{Name: "note", Subject: "waiting"}) })

		rename("river_queue", "away")
		var running sync.WaitGroup
		running.Go(func() { s.RunJobs(ctx) })
		<-failed.Done()
		rename("away", "river_queue")
		running.Wait()
		require.Equal(t, []string{"waiting"}, done)
	})
}
