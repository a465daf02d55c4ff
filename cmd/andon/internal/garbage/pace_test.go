package garbage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyABusyServerWithASmallHeapKeepsMoreGarbage(t *testing.T) {
	const mb = 1 << 20
	require.Equal(t, 100, percent(16*mb, time.Minute, 16*mb), "idle")
	require.Equal(t, 150, percent(96*mb, time.Second, 16*mb), "busy")
	require.Equal(t, 200, percent(900*mb, time.Second, 16*mb), "at the limit")
	require.Equal(t, 100, percent(900*mb, time.Second, 500*mb), "with a large heap")
}
