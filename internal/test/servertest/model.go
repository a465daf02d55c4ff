package servertest

import (
	"testing"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

// WithModel is an adjustment that serves a provider as "stand-in".
func WithModel(provider llm.Provider) func(*Deployment) {
	return func(d *Deployment) {
		d.Config.Settings.Models.Providers = map[string]llm.Provider{"stand-in": provider}
	}
}

// EachModelWorld is [EachWorld] with a scripted model behind "stand-in".
func EachModelWorld(t *testing.T, definition string, test func(t *testing.T, w *World, m *llmtest.Server), adjustments ...func(*Deployment)) {
	t.Helper()
	Each(t, func(t *testing.T, backend Backend) {
		m := llmtest.Start(t, llm.OpenAIChat)
		test(t, NewWorld(t, backend, definition, append([]func(*Deployment){WithModel(m.Provider())}, adjustments...)...), m)
	})
}
