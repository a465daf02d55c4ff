// Package realmodel_test tries Andon with a real model, which llama.cpp serves on loopback.
// It is too slow for CI, so it runs only with -model. docs/evaluation.md has the command and the results.
package realmodel_test

import (
	"flag"
	"os"
	"testing"

	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/test/testenv"
)

var modelFlag = flag.String("model", "", "a model's name at huggingface.co, or the absolute path of a GGUF file")

func TestMain(m *testing.M) {
	agenttest.ServeMCP()
	os.Exit(testenv.Main(m))
}

// TestARealModel runs its parts in turn, since the server answers one call at a time.
// With SmolLM2-135M they take about eight minutes of processor time. "make test-model" downloads a named
// model once, and converts it to Q8_0 in bin/models.
func TestARealModel(t *testing.T) {
	if *modelFlag == "" {
		t.Skip("no -model was given")
	}
	server := serve(t, weights(t, *modelFlag))
	t.Run("tokens", func(t *testing.T) { tryTokens(t, server) })
	t.Run("commands", func(t *testing.T) { tryCommands(t, server) })
	for _, hold := range []enforcement{wholeSchema, shapeOnly, noSchema} {
		t.Run(string(hold), func(t *testing.T) {
			t.Run("ladder", func(t *testing.T) { tryLadder(t, newRelay(t, server, hold)) })
			t.Run("managed", func(t *testing.T) { tryManagedRuns(t, newRelay(t, server, hold)) })
			t.Run("guardian", func(t *testing.T) { tryGuardian(t, newRelay(t, server, hold)) })
		})
	}
}
