package garbage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyABusyServerWithASmallHeapKeepsMoreGarbage(t *testing.T) {
	const mb = 1 << 20
	require.Equal(t, 100, percent(16*mb, time.Minute, 16*mb), "idle")
	require.Equal(t, 200, percent(16*mb, 125*time.Millisecond, 16*mb), "busy")
	require.Equal(t, 400, percent(16*mb, 0, 16*mb), "at the limit")
	require.Equal(t, 100, percent(500*mb, 100*time.Millisecond, 500*mb), "with a large heap")
}
