package domain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
)

func TestMoneyIsExactAndRoundsUp(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"12.50": "12.5", "0": "0", "1e-3": "0.001", "0.0000000001": "0.000000001", "1000000": "1000000"} {
		amount, err := domain.ParseMoney(text)
		require.NoError(t, err)
		require.Equal(t, want, amount.String())
	}
	for _, text := range []string{"", "$1", "1,5", "NaN", "-0.01", "1000000.1", "1e2000000000", "1e-2000000000", "1e-2147483648"} {
		_, err := domain.ParseMoney(text)
		require.Error(t, err, text)
	}
}

func TestAStoppedClockKeepsTheTimeLeft(t *testing.T) {
	t.Parallel()
	stopped := time.Date(2030, time.January, 7, 9, 0, 0, 0, time.UTC)
	started := stopped.Add(time.Hour)
	for _, toGo := range []time.Duration{time.Minute, 0, -time.Minute} {
		dueAt, left := domain.StopClock(new(stopped.Add(toGo)), 0, stopped)
		require.False(t, domain.Due(dueAt, started))
		dueAt, left = domain.StopClock(dueAt, left, started)
		dueAt, left = domain.StartClock(dueAt, left, started)
		require.Zero(t, left)
		require.WithinDuration(t, started.Add(toGo), *dueAt, time.Microsecond)
		require.Equal(t, toGo <= 0, domain.Due(dueAt, started))
	}
	dueAt, _ := domain.StartClock(nil, 0, started)
	require.Nil(t, dueAt)
}

func TestAnExcerptIsOneShortLineOfWholeCharacters(t *testing.T) {
	t.Parallel()
	require.Equal(t, "two lines", domain.Excerpt(" two\r\n\tlines "))
	require.Equal(t, strings.Repeat("é", 240)+"…", domain.Excerpt(strings.Repeat("é", 241)))
}
