package agenttest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/test/testenv"
)

// WallConfig describes a wall with folders of its own, which hides those that are given.
func WallConfig(t testing.TB, contain bool, private ...string) wall.Config {
	t.Helper()
	testenv.Bubblewrap(t)
	caches := t.TempDir()
	t.Cleanup(func() { require.NoError(t, wall.RemoveAll(caches)) })
	return wall.Config{Private: func() []string { return private }, Scratch: t.TempDir(), Contain: contain, Caches: caches}
}

// Wall raises the wall that [WallConfig] describes.
func Wall(t testing.TB, contain bool, private ...string) *wall.Wall {
	t.Helper()
	raised, err := wall.Raise(t.Context(), WallConfig(t, contain, private...))
	require.NoError(t, err)
	return raised
}
