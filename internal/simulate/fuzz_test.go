package simulate_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/spec/definition"
	. "github.com/andon/andon/internal/test/servertest"
)

func FuzzAScenarioIsReadOrRefused(f *testing.F) {
	acme := Must(definition.Parse(Must(os.ReadFile("../../examples/acme.yaml"))(f), 1<<20))(f)
	f.Add(Must(os.ReadFile("../../examples/acme.scenario.yaml"))(f))
	f.Fuzz(func(t *testing.T, source []byte) {
		scenario, err := simulate.Read(source, acme)
		require.True(t, (scenario != nil && err == nil) || fault.As(err) != nil, "%v", err)
	})
}
