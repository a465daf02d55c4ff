package store_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/allowance"
	"github.com/andon/andon/internal/storage/store"
)

func TestReadersThatHoldAllTheirConnectionsHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) {
		s := open(t, config)
		// Each has an allowance of its own, so that only the store stands between them.
		view := func(ctx context.Context, lane allowance.Lane, meanwhile func()) error {
			ctx, meter := allowance.New(allowance.Config{
				OperationBytes: 1 << 20, OperationTime: time.Hour, Identify: func(context.Context) allowance.Caller { return allowance.Caller{} },
			}).Begin(ctx, lane)
			defer func() { meter.Finish(ctx, 0) }()
			_, err := allowance.Read(ctx, func(ctx context.Context) (none struct{}, err error) {
				return none, s.View(ctx, func(ctx context.Context, tx *store.Tx) error {
					defer meanwhile()
					_, err := tx.Token.Query().Count(ctx)
					return err
				})
			})
			return err
		}
		var readers sync.WaitGroup
		defer readers.Wait()
		reading, leave := context.WithCancel(t.Context())
		defer leave()
		holding := make(chan struct{}, 4*allowance.Connections)
		for range cap(holding) {
			readers.Go(func() {
				_ = view(reading, allowance.Queries, func() { // Those that get no connection end with an error.
					holding <- struct{}{}
					<-reading.Done()
				})
			})
		}
		for range allowance.Connections {
			<-holding
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.NoError(t, s.Ping(ctx), "a probe")
		_, err := s.Read.Token.Query().Count(ctx)
		assert.NoError(t, err, "signing in")
		assert.NoError(t, view(ctx, allowance.Answers, func() {}), "the answer to a claim")
		require.Empty(t, holding, "readers have only "+strconv.Itoa(allowance.Connections))
	})
}
