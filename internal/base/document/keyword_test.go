package document_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
)

func TestAPhraseIsAKeywordAndItsTarget(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"":                "",
		"give-up":         "GIVE_UP",
		"Move   a/B":      "MOVE a/B",
		"move TO a/b":     "MOVE a/b",
		"move to":         "MOVE to",
		"mvoe to nowhere": `1:1: unknown choice "mvoe"; did you mean "move"?`,
		"' '":             "1:1: is empty; fill it in or remove it",
	} {
		doc := read(t, source)
		keyword, target := document.Phrase(doc.Root(), "choice", "MOVE", "GIVE_UP")
		got := keyword + " " + target
		if err := doc.Err(); err != nil {
			got += faultsOf(t, err)
		}
		require.Equal(t, want, strings.TrimSpace(got), source)
	}
}

func TestWhatIsNoVariablesNameIsRefusedAndNotRepeated(t *testing.T) {
	t.Parallel()
	for text, valid := range map[string]bool{"HOOK_SECRET": true, "_key2": true, "2KEY": false, "$KEY": false, "sk-abc": false, "whsec_abc": false, "tk_abc": false} {
		doc := read(t, text)
		doc.Root().Variable("EXAMPLE")
		if valid {
			require.NoError(t, doc.Err())
		} else {
			require.NotContains(t, faultsOf(t, doc.Err()), text)
		}
	}
}
