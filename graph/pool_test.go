package graph

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
)

func TestThoseWhoFindNoRoomInAPoolInTimeAreRefused(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		two, errs := newParserPool(), make([]error, 7)
		var callers sync.WaitGroup
		for i := range errs {
			callers.Go(func() {
				_, errs[i] = inPool(t.Context(), two, func() (int, error) {
					time.Sleep(20 * time.Second)
					return i, nil
				})
			})
		}
		synctest.Wait()
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := inPool(gone, two, func() (int, error) { return 0, nil })
		require.ErrorIs(t, err, context.Canceled)

		callers.Wait()
		outcomes := map[bool]int{}
		for _, err := range errs {
			require.True(t, err == nil || fault.Is(err, fault.RateLimited), err)
			outcomes[err == nil]++
		}
		require.Equal(t, map[bool]int{true: 4, false: 3}, outcomes, "two start at once, and two after 20 seconds")
		require.Empty(t, two.taken)
	})
}
