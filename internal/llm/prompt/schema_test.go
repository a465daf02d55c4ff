package prompt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm/prompt"
)

func TestAnObjectsFieldsAreSentInTheOrderGiven(t *testing.T) {
	t.Parallel()
	schema := prompt.Object(prompt.Text("b", "a").As("outcome"), prompt.Text().As("action"))
	//nolint:testifylint // JSONEq would ignore the order.
	require.Equal(t,
		`{"type":"object","properties":{"outcome":{"type":"string","enum":["a","b"]},"action":{"type":"string"}},"required":["outcome","action"],"additionalProperties":false}`,
		string(schema.JSON()))
}
