package document_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

func read(t *testing.T, source string) *document.Document {
	t.Helper()
	doc, err := document.Read("the file", []byte(source), 0)
	require.NoError(t, err)
	return doc
}

// asJSON reads the whole of a source, as a caller with no fixed keys would.
func asJSON(source string) (string, error) {
	doc, err := document.Read("the file", []byte(source), 0)
	if err != nil {
		return "", err
	}
	return string(doc.Root().JSON()), doc.Err()
}

func faultsOf(t *testing.T, err error) string {
	t.Helper()
	require.True(t, fault.Is(err, fault.InvalidInput), "got %v", err)
	var lines []string
	for _, found := range fault.As(err).Faults {
		lines = append(lines, found.String())
	}
	return strings.Join(lines, "\n")
}

func TestReadsWhatEditorsAndProgramsWrite(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: é\r\n")
	require.NoError(t, err)
	for name, test := range map[string]struct{ source, want string }{
		"byte order mark":      {"\ufeffa: é", `{"a":"é"}`},
		"U+FFFD":               {"\ufeffa: \ufffd", "{\"a\":\"\ufffd\"}"},
		"UTF-16":               {utf16, `{"a":"é"}`},
		"CRLF in a block":      {"a: |\r\n  x\r\n  y\r\n", `{"a":"x\ny\n"}`},
		"document markers":     {"---\na: 1\n---\n", `{"a":1}`},
		"version directive":    {"%YAML 1.2\n---\na: 1\n", `{"a":1}`},
		"only a comment":       {"# nothing\n", ``},
		"JSON with tabs":       {"{\n\t\"a\": [1, null, true, \"1\"]\n}", `{"a":[1,null,true,"1"]}`},
		"JSON escapes":         {`{"a": "\ud83d\ude00 \/", "<<": 1}`, `{"a":"😀 /","<<":1}`},
		"big numbers":          {"[123456789012345678901234567890, 1.10, 1e350]", `[123456789012345678901234567890,1.10,1e350]`},
		"YAML numbers":         {"total: [+1, .5, 0x1F, 1_000, 98765432109876543210987]", `{"total":[1,0.5,31,1000,98765432109876543210987]}`},
		"text like numbers":    {"a: [01234, 2026-01-02, no, '7', !!str 8, 1:30]", `{"a":["01234","2026-01-02","no","7","8","1:30"]}`},
		"aliases":              {"a: &x [1]\nb: *x", `{"a":[1],"b":[1]}`},
		"own keys beat merged": {"a: &x {p: 1, q: 1}\nb: {q: 2, <<: *x}", `{"a":{"p":1,"q":1},"b":{"q":2,"p":1}}`},
		"the first merge wins": {"<<: [{p: 1}, {p: 2, q: 2}]", `{"p":1,"q":2}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := asJSON(test.source)
			require.NoError(t, err)
			require.Equal(t, test.want, got)
		})
	}
}

func TestRefusesMalformedFiles(t *testing.T) {
	t.Parallel()
	const tag = `YAML reads a leading "!" as a tag; put the whole value in quotes`
	for source, want := range map[string]string{
		"a: 1\nb: caf\xe9":         `2:7: the byte 0xE9 is not valid UTF-8; save the file as UTF-8`,
		"\ufeffa: \xff":            `1:4: the byte 0xFF is not valid UTF-8; save the file as UTF-8`,
		"\xff\xfea\x00\x3d\xd8":    `1:2: a character is not valid UTF-16; type it again, and save the file as UTF-8`,
		"\xfe\xff\x00a\x00":        `1:2: a character is not valid UTF-16; type it again, and save the file as UTF-8`,
		"a: \x00":                  `1:4: the file holds a NUL character; remove it, or save the file as UTF-8`,
		"a: \x1b[0m":               `1:4: the file holds the control character U+001B; remove it`,
		`a: "\0"`:                  `1:4: a: cannot hold a NUL character`,
		`{"\u0000": 1}`:            `1:2: "\x00": a key cannot hold a NUL character`,
		"a: 1\n---\nb: 2":          `2:1: a second document starts here; a file holds one`,
		"a: 1\nb: 2\na: 3":         `3:1: a: duplicate key "a"; it is already set on line 1`,
		"{\"é\": 1,\n \"é\": 2}":   `2:2: é: duplicate key "é"; it is already set on line 1`,
		"a:\n\tb: 1":               `2:1: not valid YAML: found character that cannot start any token; indent with plain spaces, not tabs`,
		"a: b: c":                  `1:5: not valid YAML: mapping values are not allowed in this context; check the indentation, and put text that holds ": " in quotes`,
		"a: [1\nb: 2":              `2:2: not valid YAML: did not find expected ',' or ']' (while parsing a flow sequence that starts on line 1)`,
		"```yaml\na: 1\n```":       `1:1: not valid YAML: found character that cannot start any token; remove the Markdown fence around the text`,
		"a:\u00a01\nb: 2":          `2:2: not valid YAML: mapping values are not allowed in this context; replace the no-break space (U+00A0) after the colon with a plain one`,
		"a: *x":                    `1:4: not valid YAML: unknown anchor 'x' referenced; if *x is text, put all of it in quotes`,
		"a: &x [*x]":               `1:8: the alias *x is inside the value that it stands for`,
		"<<: 1":                    `1:1: <<: only a mapping, or a list of mappings, can be merged`,
		"[a]: 1":                   `1:1: a key must be text, not a list or a mapping`,
		"a: !ready":                `1:4: a: YAML reads "!ready" as a tag; put the whole value in quotes`,
		"a: !ready || late":        `1:12: not valid YAML: did not find expected comment or line break; ` + tag,
		"a: ! ready":               `1:4: a: ` + tag,
		"a: .inf":                  `1:4: a: ".inf" is not a number that JSON can carry; put it in quotes if it is text`,
		"a: 12e45678":              `1:4: a: "12e45678" is not a number that JSON can carry; put it in quotes if it is text`,
		"a: &x {p: .nan}\nb: *x\n": `1:11: a.p: ".nan" is not a number that JSON can carry; put it in quotes if it is text`,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			_, err := asJSON(source)
			require.Equal(t, want, faultsOf(t, err))
		})
	}
}

func aliasBomb(format string) string {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 {k: v}\n")
	for level := 1; level < 30; level++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d "+format+"\n", level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 9))
	}
	return bomb.String()
}

func TestLimits(t *testing.T) {
	t.Parallel()
	nested := func(depth int, inner string) string {
		return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
	}
	const expanded = "the file is larger than the limit of 2097152 bytes once its aliases are expanded"
	const deep = "the file is nested deeper than the limit of 64 levels"
	for name, test := range map[string]struct{ source, want string }{
		"a long file":          {strings.Repeat("#", document.DefaultMaxBytes+1), "the file is larger than the limit of 2097152 bytes"},
		"an alias bomb":        {aliasBomb("[%[2]s]"), expanded},
		"a merge bomb":         {aliasBomb("{<<: [%[2]s]}"), expanded},
		"deep JSON":            {nested(65, ""), deep},
		"deep YAML":            {nested(65, "a"), deep},
		"very deep":            {nested(100_000, ""), deep},
		"deep through aliases": {"a: &a " + nested(40, "") + "\nb: " + nested(40, "*a"), deep},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := asJSON(test.source)
			require.True(t, fault.Is(err, fault.LimitExceeded), "got %v", err)
			require.EqualError(t, err, test.want)
		})
	}
	t.Run("a file right at the limits is read", func(t *testing.T) {
		t.Parallel()
		source := nested(64, "")
		_, err := document.Read("the file", []byte(source), len(source))
		require.NoError(t, err)
	})
	t.Run("a flood of faults is cut short, and says so", func(t *testing.T) {
		t.Parallel()
		_, err := asJSON(strings.Repeat("a: 1\n", 5000))
		faults := fault.As(err).Faults
		require.Len(t, faults, 1001)
		require.Equal(t, "checking stopped after 1000 faults; mend these and try again", faults[1000].Message)
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"", "a: 1", `{"a": [1.5e3, "\ud83d\ude00", null]}`, "a: &x {p: 1}\nb: {<<: [*x], p: 2}", "a: &x [*x]", "? [a]\n: b",
		"\xff\xfea\x00:\x00", "a: |\r\n  x\r\n", "- !!int x\n- !!bool y\n- 0o17", "a: 1\n---\nb", `["\ud83d"]`, aliasBomb("[%[2]s]"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got, err := asJSON(source)
		if err != nil {
			refusal := fault.As(err)
			require.NotNil(t, refusal, "every failure is a refusal: %v", err)
			for _, found := range refusal.Faults {
				require.Positive(t, min(found.Line, found.Column), "every fault has a place: %v", found)
			}
			return
		}
		if got != "" {
			require.True(t, json.Valid([]byte(got)), got)
			again, err := asJSON(got)
			require.NoError(t, err)
			require.Equal(t, got, again)
		}
	})
}
