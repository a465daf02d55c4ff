package configure_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnUnknownProviderIsWarnedOfAndStillApplies(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		warningsOf := func(draft string) []string {
			return Must(w.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: draft}))(t).Warnings
		}
		require.Empty(t, warningsOf(shop+"model: [openai/big, rules]\n"), "its key may come later")

		misspelt := strings.Replace(shop, "chief: {", "chief: {model: opnai/big, ", 1) + "model: [openai/big, antropic/big]\n"
		warnings := warningsOf(misspelt)
		require.Len(t, warnings, 2)
		require.Regexp(t, `^model: there is no provider "antropic".*anthropic, openai$`, warnings[0])
		require.Regexp(t, `^agents.chief.model: there is no provider "opnai"`, warnings[1])
		require.Equal(t, 2, w.Apply(misspelt).Version)
	})
}

func TestATakenOrMissingNameIsNotCalledAVersion(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		_, err := w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop, ExpectedVersion: new(0)})
		require.ErrorContains(t, err, `a factory named "shop" exists already`)
		_, err = w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop, Name: "shoop", ExpectedVersion: new(1)})
		require.ErrorContains(t, err, `there is no factory "shoop"`)
	})
}
