// Package simulatetest lets a test be written as a scenario.
package simulatetest

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/test/servertest"
)

// Read checks a definition, which must have no fault, and a scenario.
func Read(t testing.TB, factory, scenario string) (*simulate.Scenario, error) {
	t.Helper()
	parsed, err := definition.Parse([]byte(factory), 0)
	require.NoError(t, err)
	return simulate.Read([]byte(scenario), parsed)
}

// Play returns a scenario's result on one backend, whatever its verdict.
func Play(t testing.TB, backend servertest.Backend, factory, scenario string) *simulate.Result {
	t.Helper()
	read, err := Read(t, factory, scenario)
	require.NoError(t, err)
	result, err := simulate.Run(t.Context(), read, simulate.Options{RealTime: time.Hour, PostgresURL: servertest.Deploy(t, backend).Config.DatabaseURL})
	require.NoError(t, err)
	return result
}

// Each requires a scenario to pass on every backend, with each expectation spelled out in full.
// If there is more to assert, then does so.
func Each(t *testing.T, factory, scenario string, then func(t *testing.T, got *simulate.Result)) {
	t.Helper()
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		got := Play(t, backend, factory, scenario)
		for _, step := range got.Path {
			t.Log(step.Elapsed, step.Item, step.Station, step.Message)
		}
		require.NotEmpty(t, got.Expectations)
		for _, expectation := range got.Expectations {
			require.Equal(t, expectation.Expected, expectation.Actual, expectation.Subject)
		}
		require.True(t, got.Passed)
		if then != nil {
			then(t, got)
		}
	})
}

// Steps lists the steps of some kinds as "TIME ITEM WORDS".
func Steps(result *simulate.Result, kinds ...simulate.StepKind) []string {
	return list(result, kinds, func(step simulate.Step) string {
		if step.Item == "" {
			return step.Elapsed + " " + step.Message
		}
		return step.Elapsed + " " + step.Item + " " + step.Message
	})
}

// Times lists when the steps of some kinds happened.
func Times(result *simulate.Result, kinds ...simulate.StepKind) []string {
	return list(result, kinds, func(step simulate.Step) string { return step.Elapsed })
}

func list(result *simulate.Result, kinds []simulate.StepKind, describe func(simulate.Step) string) (lines []string) {
	for _, step := range result.Path {
		if slices.Contains(kinds, step.Kind) {
			lines = append(lines, describe(step))
		}
	}
	return lines
}
