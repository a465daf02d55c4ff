package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
)

func TestIdentifiersSortInOrderOfCreationAndNameTheirKind(t *testing.T) {
	t.Parallel()
	earlier := ""
	for range 10_000 {
		id := domain.RunID.New()
		require.Greater(t, id, earlier)
		earlier = id
	}
	require.Equal(t, domain.RunID, domain.KindOfID(earlier))
	for _, text := range []string{"", "run", "run_", "run_00", earlier + "00", earlier[:len(earlier)-1] + "x"} {
		require.Empty(t, domain.KindOfID(text), text)
	}
}
