package measure_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/bench/internal/measure"
)

func taking(name string, milliseconds ...time.Duration) measure.Series {
	series := measure.Series{Name: name}
	for _, each := range milliseconds {
		series.Samples = append(series.Samples, measure.Sample{Latencies: []time.Duration{each * time.Millisecond}})
	}
	return series
}

func TestARatioIsTakenWithinEachRound(t *testing.T) {
	t.Parallel()
	ours, peer := taking("ours", 10, 40, 90), taking("peer", 5, 40, 30)
	require.Equal(t, measure.Line{
		Work: "Work", Figure: "40.0 ms", Beside: "peer: 30.0 ms", Ratio: "2.00×", Spread: "1.00–3.00", Target: "≤ 1.5×", Verdict: "MISSED",
	}, measure.Ratio("Work", measure.Latency(), ours, peer, measure.AtMost(1.5)))
}

func TestATargetAtItsBound(t *testing.T) {
	t.Parallel()
	for target, verdict := range map[measure.Target]string{
		measure.AtLeast(2): "met", measure.AtMost(2): "met", measure.Under(2): "MISSED", measure.AtLeast(2.1): "MISSED", {}: "",
	} {
		require.Equal(t, verdict, measure.Absolute("Work", "%", []float64{2}, target).Verdict, target)
	}
}

func TestContendersTakeTurnsAndAWrongResultFailsTheComparison(t *testing.T) {
	t.Parallel()
	var (
		log     []string
		clock   time.Duration
		verdict error
	)
	contender := func(name string) measure.Contender {
		return measure.Contender{
			Name:    name,
			Prepare: func(context.Context) error { clock += time.Hour; return nil },
			Turn: func(ctx context.Context) (measure.Sample, error) {
				log = append(log, name)
				return measure.Load(ctx, 1, measure.Times(4), func(int) error { clock += time.Second; return nil })
			},
			Check: func(context.Context) error { return verdict },
		}
	}
	referee := measure.Referee{
		Rounds: 2,
		CPU:    func() (map[string]time.Duration, error) { return map[string]time.Duration{"server": clock}, nil },
		Warmed: func(context.Context) error { log = append(log, "warmed"); return nil },
	}
	series, err := referee.Compare(t.Context(), contender("a"), contender("b"))
	require.NoError(t, err)
	require.Equal(t, "a b warmed a b b a", strings.Join(log, " "))
	require.Len(t, series[0].Samples, 2)
	require.Equal(t, time.Second, series[0].CPUPerOperation("server"))

	verdict = errors.New("a card is missing")
	_, err = referee.Compare(t.Context(), contender("a"))
	require.ErrorIs(t, err, verdict)
}
