package servertest

import "testing"

// EachCase is [EachWorld] for each of some named cases, in parallel.
func EachCase[C any](t *testing.T, definition string, cases map[string]C, test func(t *testing.T, w *World, c C)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, definition, func(t *testing.T, w *World) { test(t, w, c) })
		})
	}
}
