package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnErasedOrderIsNotLanded(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"a", `put a one`, ""})
	w.run("erase", "--order", w.id, "--yes")
	w.shell("andon order land " + w.id + " 2>&1 | grep 'has been erased'")
	require.Empty(t, w.merges())
	require.NotContains(t, w.run("order", "show", w.id), "order land")
	require.Contains(t, w.run("order", "diff", w.id), "+one")
}
