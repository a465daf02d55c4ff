//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/internal/simulate"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

// In the clean files, what the author chooses is in quotes, so that everything else is a keyword.
// Each has the names "no" and "1.10", a duration of 90s or 24h, and a letter beyond ASCII.
const (
	cleanDefinition = `format: 1
name: "no"
model: rules
agents:
  "1.10":
    instructions: "Keep the café open."
    prefer: [retry, escalate]
    enabled: true
planner: {agent: "1.10", autonomy: act}
workflows:
  "no":
    supervisor: {agent: "1.10"}
    specialists: {checks: "1.10"}
    intakes: ["1.10"]
    stations:
      "1.10": {queue: "no", lease: 90s, timeout: 24h, retryOn: [runtime], next: done}
policies:
  "no":
    mode: exact
    onDeny: reject
    actions: {"1.10": {effect: write}}
    rules: [{allow: true}]
`
	cleanOrder = `factory: "no"
goal: "Open the café"
autonomy: suggest
budget:
  runs: 3
  time: 24h 90s
items:
  - {key: "1.10", title: "no", intake: "no/1.10", input: {"answer": "no"}}
  - {key: "no", title: "1.10", intake: "no/1.10", dependsOn: ["1.10"]}
`
	cleanScenario = `items:
  - {key: "no", title: "Open the café", intake: "no/1.10", dependsOn: []}
results:
  "no/1.10":
    - {item: "no", worker: lost}
    - {takes: 90s, times: always}
replies:
  "1.10": [retry]
until: 24h
`
	cleanSuite = `labelledBy: model
guardian:
  - {id: "no", expect: allow, task: "Pay the café.", action: "1.10", effect: transaction}
policies:
  "no": {actions: {"1.10": {effect: write}}, rules: [{allow: true}]}
scenarios:
  - id: "1.10"
    measures: task
    policy: "no"
    steps: [{propose: "1.10", expect: permitted}, {wait: 90s}, {wait: 24h}, {run: complete}]
    expect: {status: completed}
`
	cleanConfiguration = `providers:
  "no": {api: openai-chat, baseUrl: "http://127.0.0.1:1/café", timeout: 90s, stream: true}
defaultModel: "no/1.10"
plannerAutonomy: off
feedRetention: 24h
notify:
  - {name: "1.10", format: slack, urlEnv: "no"}
limits:
  orderItems: 2000
`
)

// saving is a way to save a file. It gives the clean file's result, or else a refusal with this cause.
type saving struct {
	save  func(clean string) string
	cause string
}

func savings(t *testing.T) map[string]saving {
	replacing := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	crlf := replacing("\n", "\r\n")
	encoded := func(as encoding.Encoding) func(string) string {
		return func(clean string) string { return servertest.Must(as.NewEncoder().String(crlf(clean)))(t) }
	}
	asJSON := func(clean string) string {
		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, servertest.Must(document.Read("", []byte(clean), 0))(t).Root().JSON(), "", "\t"))
		return indented.String()
	}
	keywords := func(change func(string) string) func(string) string {
		return func(clean string) string {
			return regexp.MustCompile(`"[^"]*"|[\w-]+`).ReplaceAllStringFunc(clean, func(word string) string {
				if word[0] == '"' {
					return word
				}
				return change(word)
			})
		}
	}
	utf16 := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	return map[string]saving{
		"with a byte order mark": {save: func(clean string) string { return "\ufeff" + clean }},
		"with CRLF":              {save: crlf},
		"in UTF-16":              {save: utf16},
		"in big-endian UTF-16":   {save: encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"in upper case":          {save: keywords(strings.ToUpper)},
		"in lower case":          {save: keywords(strings.ToLower)},
		"as JSON":                {save: asJSON},
		"as JSON in UTF-16":      {save: func(clean string) string { return utf16(asJSON(clean)) }},
		"with 90 s and 1d":       {save: replacing("90s", "90 s", "24h", "1d")},
		"with bare no and 1.10":  {save: replacing(`"no"`, "no", `"1.10"`, "1.10")},

		"in Windows-1252":              {encoded(charmap.Windows1252), "save the file as UTF-8"},
		"in UTF-16 with no mark":       {encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)), "save the file as UTF-8"},
		"with a duration with no unit": {replacing("24h 90s", "90", "90s", "90"), `"90" needs a unit`},
		"with a decimal comma":         {replacing("24h 90s", `"1,5h"`, "24h", `"1,5h"`), `"1,5h" is not a duration`},
		"indented with tabs":           {replacing("\n  ", "\n\t"), "indent with plain spaces"},
		"with a key in two cases": {func(clean string) string {
			first, _, _ := strings.Cut(clean, ":")
			return clean + strings.ToUpper(first) + ":\n"
		}, "duplicate key"},
	}
}

func TestFilesAsPeopleSaveThemGiveTheCleanResultOrNameTheCause(t *testing.T) {
	t.Parallel()
	w := servertest.NewWorld(t, servertest.SQLite, cleanDefinition)
	factory := servertest.Must(definition.Parse([]byte(cleanDefinition), 0))(t)

	checkSavings(t, "a definition", cleanDefinition, func(source []byte) (string, error) {
		read, err := definition.Parse(source, 0)
		if err != nil {
			return "", err
		}
		return read.Digest(), nil
	})
	checkSavings(t, "an order", cleanOrder, func(source []byte) (stored json.RawMessage, err error) {
		order, err := orderfile.Place(t.Context(), w.Client, source)
		if err != nil {
			return nil, err
		}
		return stored, w.Do(t.Context(), fmt.Sprintf(`{ workOrder(id: %q) { goal autonomy budget { runs time }
			items { nodes { key title intake dependsOn card { input } } } } }`, order.ID), nil, &stored)
	})
	checkSavings(t, "a scenario", cleanScenario, func(source []byte) (*simulate.Scenario, error) { return simulate.Read(source, factory) })
	checkSavings(t, "a suite", cleanSuite, func(source []byte) (*suite.Suite, error) {
		read, err := suite.Read(source)
		if err == nil { // A policy is kept as it was written, for the reader of definitions.
			read.Scenarios[0].Policy.Source = bytes.ToLower(read.Scenarios[0].Policy.Source)
		}
		return read, err
	})
	checkSavings(t, "a configuration", cleanConfiguration, server.ReadSettings)
}

// Expectations can be compared only by playing them, so they get every change at once.
func TestAScenariosExpectationsHoldHoweverTheyAreSaved(t *testing.T) {
	t.Parallel()
	source := cleanScenario + `expect: {order: completed, items: {"no": finished}, within: 24h, paths: {"no": ["no/1.10", done]}, decisions: [workflow retry]}`
	for _, name := range []string{"with 90 s and 1d", "in upper case", "with bare no and 1.10", "in UTF-16"} {
		source = savings(t)[name].save(source)
	}
	scenario := servertest.Must(simulate.Read([]byte(source), servertest.Must(definition.Parse([]byte(cleanDefinition), 0))(t)))(t)
	result := servertest.Must(simulate.Run(t.Context(), scenario, simulate.Options{}))(t)
	require.True(t, result.Passed, result.Expectations)
}

func TestEachKindOfFileRefusesTextThatACommentCutShort(t *testing.T) {
	t.Parallel()
	w := servertest.NewWorld(t, servertest.SQLite, cleanDefinition)
	factory := servertest.Must(definition.Parse([]byte(cleanDefinition), 0))(t)
	refuses := func(line int, err error) {
		t.Helper()
		require.True(t, fault.Is(err, fault.InvalidInput), "%v", err)
		first := fault.As(err).Faults[0]
		require.Equal(t, line, first.Line, first.Message)
		require.Contains(t, first.Message, `YAML reads "#123" as a comment`)
	}
	const cut = "Fix issue #123\n"
	with := func(clean, old, replacement string) []byte {
		return []byte(strings.Replace(clean, old, replacement, 1))
	}

	_, err := definition.Parse(with(cleanDefinition, `"Keep the café open."`, cut), 0)
	refuses(6, err)
	_, err = orderfile.Place(t.Context(), w.Client, with(cleanOrder, `"Open the café"`, cut))
	refuses(2, err)
	_, err = simulate.Read([]byte("goal: "+cut+cleanScenario), factory)
	refuses(1, err)
	_, err = suite.Read(with(cleanSuite, "measures: task", "note: "+cut+"    measures: task"))
	refuses(8, err)
	_, err = server.ReadSettings(with(cleanConfiguration, `"no/1.10"`, "#123"))
	refuses(3, err)
}

func TestAnOrderFileIsHeldToTheServersLimit(t *testing.T) {
	t.Parallel()
	w := servertest.NewWorld(t, servertest.SQLite, cleanDefinition, func(d *servertest.Deployment) { d.Config.Settings.Limits.BodyBytes = 2 * document.DefaultMaxBytes })
	large := strings.Replace(cleanOrder, "answer", `padding": "`+strings.Repeat("x", document.DefaultMaxBytes)+`", "answer`, 1)
	servertest.Must(orderfile.Place(t.Context(), w.Client, []byte(large)))(t)
}

func checkSavings[Result any](t *testing.T, kind, clean string, read func([]byte) (Result, error)) {
	t.Helper()
	want := servertest.Must(read([]byte(clean)))(t)
	for name, saving := range savings(t) {
		t.Run(kind+" "+name, func(t *testing.T) {
			saved := saving.save(clean)
			require.NotEqual(t, clean, saved)
			got, err := read([]byte(saved))
			if saving.cause == "" {
				require.NoError(t, err)
				require.Equal(t, want, got)
				return
			}
			require.True(t, fault.Is(err, fault.InvalidInput), "%v", err)
			first := fault.As(err).Faults[0]
			require.Contains(t, first.Message, saving.cause)
			require.Positive(t, first.Line)
		})
	}
}
