package document_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
)

func removal(path string) (change document.Change) {
	for key := range strings.SplitSeq(path, ".") {
		change.Path = append(change.Path, document.Step{Key: key})
	}
	return change
}

func change[T document.Writable](path string, value T) document.Change {
	return document.Change{Path: removal(path).Path, Value: document.LiteralOf(value)}
}

func TestEdit(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		source string
		change document.Change
		want   string
	}{
		"keeps comments and blank lines": {"# top\na: 1 # why\n\n# next\nb: 'x'\n", change("A", 2), "# top\na: 2 # why\n\n# next\nb: 'x'\n"},
		"keeps line ends":                {"a: 1 # why\r\n# next\r\nb: 2\r\n", change("a", true), "a: true # why\r\n# next\r\nb: 2\r\n"},
		"keeps a list's comment":         {"a: # why\n  - x\nb: 1\n", change("a", []string{"y", "1"}), "a: [y, \"1\"] # why\nb: 1\n"},
		"keeps a comment over a block":   {"a: {} # why\n", change("a.b", 1), "a: # why\n  b: 1\n"},
		"keeps JSON":                     {`{"a": {"b": 1.50}}`, change("a.c", "x"), "{\n  \"a\": {\n    \"b\": 1.50,\n    \"c\": \"x\"\n  }\n}\n"},
		"keeps a null in braces":         {"a: {b: , c: 1}\n", change("a.c", 2), "a: {b: null, c: 2}\n"},
		"creates parents":                {"a:\n", change("a.b.c", "null"), "a:\n  b:\n    c: \"null\"\n"},
		"removes a key":                  {"a: 1\nb: 2\n", removal("a"), "b: 2\n"},
		"removes nothing":                {"a:   {c: 1}\n", removal("a.b.c"), "a:   {c: 1}\n"},
		"through an alias":               {"a: &x {p: 1}\nb: *x\n", change("b.p", 2), "a: &x {p: 1}\nb: {p: 2}\n"},
		"through an anchor":              {"a: &x {p: 1}\nb: *x\nc: *x\n", change("a.p", 2), "a: {p: 2}\nb: &x {p: 1}\nc: *x\n"},
		"an anchored value":              {"a: &x 1\nb: *x\n", change("a", 2), "a: 2\nb: 1\n"},
		"removes an anchor":              {"a: {p: &x 1}\nb: *x\nc: *x\n", removal("a"), "b: &x 1\nc: *x\n"},
		"keeps a comment a comment":      {"a: Fix it   #soon\nb: 1\n", change("b", 2), "a: \"Fix it\" #soon\nb: 2\n"},
		"a file that is now in doubt":    {"a: Fix issue #123\nb: +49\nc: 1\n", change("c", 2), "a: \"Fix issue\" #123\nb: +49\nc: 2\n"},
		"overrides a merged key":         {"a: &x {p: {q: 1}}\nb: {<<: *x}\n", change("b.p.r", 2), "a: &x {p: {q: 1}}\nb: {<<: *x, p: {q: 1, r: 2}}\n"},
		"removes a merged key":           {"a: &x {p: 1, q: 1}\nb: {<<: *x, p: 2}\n", removal("b.p"), "a: &x {p: 1, q: 1}\nb: {q: 1}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := document.Edit("the file", test.source, test.change)
			require.NoError(t, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestEditRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]document.Change{
		`cannot set "b" inside a value that is not a mapping`: change("a.b", 1),
		"a change has no path":                                {Value: document.LiteralOf(1)},
	} {
		_, err := document.Edit("the file", "a: 1", change)
		require.ErrorContains(t, err, want)
	}
}

func FuzzEditChangesOnlyItsKey(f *testing.F) {
	for _, source := range []string{
		"a: 1 # c\n\nb: 2", "a: &x {p: 1}\nb: {<<: *x}", "a: |+\n  x\n\n\nb: >\n  y\n   z\n\n  w\n\nc:\n- 1\n\n# end", `{"a": [1]}`, "{a: 1}", "{? : }", "a: 1\r\n",
	} {
		for _, text := range []string{"no", "x: y # z", " lead\n\ttab\n\n", "a\r\nb", "<<", "\u2028", "1e999"} {
			f.Add(source, text)
		}
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		before, err := asJSON(source)
		var want map[string]json.RawMessage
		if err != nil || json.Unmarshal([]byte(before), &want) != nil || want == nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
			t.Skip("not a mapping and a text")
		}
		want["key"], err = json.Marshal(text)
		require.NoError(t, err)
		wanted, err := json.Marshal(want)
		require.NoError(t, err)

		edited, err := document.Edit("the file", source, document.Change{Path: []document.Step{{Key: "key", IsName: true}}, Value: document.LiteralOf(text)})
		require.NoError(t, err)
		after, err := asJSON(edited)
		require.NoError(t, err, edited)
		require.Equal(t, decoded(t, string(wanted)), decoded(t, after), edited)
	})
}

func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}
