package ids_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/ids"
)

func TestIdentifiersSortInOrderOfCreationAndNameTheirKind(t *testing.T) {
	t.Parallel()
	earlier := ""
	for range 10_000 {
		id := ids.Run.New()
		require.Greater(t, id, earlier)
		earlier = id
	}
	require.Equal(t, ids.Run, ids.KindOf(earlier))
	for _, text := range []string{"", "run", "run_", "run_00", earlier + "00", earlier[:len(earlier)-1] + "x"} {
		require.Empty(t, ids.KindOf(text), text)
	}
}
