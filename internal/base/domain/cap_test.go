package domain_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
)

func TestSpendingTurnsAtMidnightInUTCAndNeverBack(t *testing.T) {
	t.Parallel()
	midnight := time.Date(2031, time.December, 31, 0, 0, 0, 0, time.UTC)
	tokens := func(at time.Time, n int64) domain.Spending { return domain.SpentAt(at, domain.Amount{Tokens: n}) }
	counts := func(s domain.Spending) [2]int64 { return [2]int64{s.Day.Tokens, s.Month.Tokens} }

	sum := tokens(midnight.Add(-time.Microsecond), 1).Plus(tokens(midnight.In(time.FixedZone("west", -8*3600)), 10))
	require.Equal(t, [2]int64{10, 11}, counts(sum))
	require.Equal(t, [2]int64{10, 111}, counts(sum.Plus(tokens(midnight.Add(-time.Second), 100))), "from a replica whose clock is behind")
	require.Equal(t, [2]int64{0, 0}, counts(sum.AsOf(midnight.Add(24*time.Hour))))
	require.Equal(t, [2]int64{math.MaxInt64, math.MaxInt64}, counts(sum.Plus(tokens(midnight, math.MaxInt64))))
}
