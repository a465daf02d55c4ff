package definition_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/definition"
)

func TestATurnIsTheLastIfOnlyWaitsFollowIt(t *testing.T) {
	t.Parallel()
	factory, err := definition.Parse([]byte(`
format: 1
name: shop
workflows:
  w:
    intakes: [code]
    stations:
      code: {queue: coder, next: review}
      review: {crew: [first, second], fallback: spare, next: sign}
      sign: {wait: {signal: signed, within: 1h}, next: done}
`), 1<<20)
	require.NoError(t, err)
	for turn, want := range map[[2]string]bool{
		{"code", "coder"}: false, {"review", "first"}: false, {"review", "second"}: true, {"review", "spare"}: true, {"gone", "coder"}: false,
	} {
		require.Equal(t, want, factory.IsLastTurn(definition.ParseRoute(turn[0], "w"), turn[1]), turn)
	}
}
