package allowance_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/allowance"
)

// fill begins admitted changes until one is refused, and returns what ends each.
func fill(t *testing.T, a *allowance.Allowance, token string) (ends []func()) {
	t.Helper()
	for range 1000 {
		ctx, admitted := a.Admit(allowance.With(as(t.Context(), token), a))
		if !admitted {
			break
		}
		done, err := allowance.Change(ctx)
		require.NoError(t, err)
		ends = append(ends, done)
	}
	return ends
}

func TestTheBacklogIsBoundedAndOneTokenCannotFillIt(t *testing.T) {
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		first := fill(t, a, "first")
		require.Len(t, first, 160)
		require.Len(t, fill(t, a, "second"), 96)
		require.Empty(t, fill(t, a, "third"))

		first[0]()
		require.Len(t, fill(t, a, "third"), 1)
	})
}

func TestChangesThatWaitForTheirOwnRunOrStartNoWorkAreNoBacklog(t *testing.T) {
	inBubble(t, func(t *testing.T, a *allowance.Allowance) {
		ctx, leave := context.WithCancel(allowance.With(t.Context(), a))
		for range 1000 {
			_, err := allowance.Change(as(ctx, "token"))
			require.NoError(t, err)
			proposing, admitted := a.Admit(as(ctx, "token/run"))
			require.True(t, admitted)
			go func() { _, _ = allowance.Change(proposing) }()
			synctest.Wait()
		}
		require.Equal(t, 2, a.Backlog())
		leave()
		synctest.Wait()
		require.Equal(t, 2, a.Backlog(), "those who gave up took no room, and give none back")
	})
}
