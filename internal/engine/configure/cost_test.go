package configure_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnAppliedDefinitionIsNotReadBackAndParsedAgain(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, shop, statements.Keep)
		statements.Take()
		require.Equal(t, 2, w.Apply(shop+"# Edited.\n").Version)
		for _, statement := range statements.Take() {
			require.NotRegexp(t, `FROM \W?factory_versions`, statement)
		}
	})
}
