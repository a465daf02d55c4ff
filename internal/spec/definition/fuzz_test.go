package definition_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

func FuzzADefinitionIsRefusedOrReadsBackTheSame(f *testing.F) {
	for _, name := range []string{"acme.yaml", "browser.yaml"} {
		source, err := os.ReadFile("../../../examples/" + name)
		require.NoError(f, err)
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		const limit = 1 << 20
		first, err := definition.Parse(source, limit)
		if err != nil {
			require.NotNil(t, fault.As(err), "%v", err)
			return
		}
		second, err := definition.Parse([]byte(first.Source), limit)
		require.NoError(t, err)
		require.Equal(t, first.Digest(), second.Digest())
	})
}
