package document_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
)

type order struct {
	goal, mode string
	tags       []string
	count      int
	urgent     bool
	within     time.Duration
}

func readOrder(doc *document.Document) order {
	fields := doc.Root().Fields("goal", "mode", "tags", "maxCount", "urgent", "within")
	return order{
		goal:   fields.Require("goal").Text(),
		mode:   document.Keyword(fields.Get("mode"), "SUGGEST", "OFF", "SUGGEST"),
		tags:   fields.Get("tags").Texts(),
		count:  fields.Get("maxCount").Int(1, 0, 5000),
		urgent: fields.Get("urgent").Bool(false),
		within: fields.Get("within").Duration(time.Hour, time.Second, 48*time.Hour),
	}
}

func TestReadsTypedValues(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]order{
		"goal: no\ntags:": {goal: "no", mode: "SUGGEST", count: 1, within: time.Hour},
		"GOAL: 1.10\nMode: off\ntags: [A, a]\nmaxcount: 1_000\nurgent: Yes\nwithin: 90 s": {
			goal: "1.10", mode: "OFF", tags: []string{"A", "a"}, count: 1000, urgent: true, within: 90 * time.Second,
		},
		"<<: {goal: merged, maxCount: '010'}\nGoal: own\ntags: one": {goal: "own", mode: "SUGGEST", tags: []string{"one"}, count: 10, within: time.Hour},
	} {
		doc := read(t, source)
		require.Equal(t, want, readOrder(doc))
		require.NoError(t, doc.Err())
	}
}

func TestReportsFaultsInValues(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"":                            `1:1: goal: the key "goal" is required`,
		"goal: ' '":                   `1:7: goal: needs a value`,
		"gaol: x":                     `1:1: gaol: unknown key "gaol"; did you mean "goal"?`,
		"goal: x\nGoal: y":            `2:1: Goal: duplicate key "Goal"; it is already set on line 1`,
		"[goal]":                      `1:1: must be a mapping with keys such as "goal", not a list`,
		"goal: [x]":                   `1:1: goal: must be text, not a list`,
		"goal: x\nmode: act":          `2:7: mode: unknown value "act"; expected "off" or "suggest"`,
		"goal: x\ntags: [a, ~]":       `2:11: tags[1]: is empty; fill it in or remove it`,
		"goal: x\ntags: {a: b}":       `2:1: tags: must be a list, not a mapping; start each item with "- "`,
		"goal: x\nmaxCount: 1.5":      `2:11: maxCount: must be a whole number, not "1.5"`,
		"goal: x\nmaxCount: 2.000":    `2:11: maxCount: "2.000" could mean two numbers; write it without the dot`,
		"goal: x\nmaxCount: 1e20":     `2:11: maxCount: must be from 0 to 5000, not 100000000000000000000`,
		"goal: x\nwithin: 3d":         `2:9: within: must be from 1s to 2d, not 3d`,
		`{"goal": "é", "within": 30}`: `1:25: within: "30" needs a unit: write 30s for seconds, or use ms, m, h or d`,
		"urgent: maybe\nmode: of\ngoal:": `1:9: urgent: must be true or false, not "maybe"
2:7: mode: unknown value "of"; did you mean "off"?
3:1: goal: needs a value`,
	} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			doc := read(t, source)
			readOrder(doc)
			require.Equal(t, want, faultsOf(t, doc.Err()))
		})
	}
}

func TestDurations(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"90s": "1m30s", " 90 s ": "1m30s", "1h30m": "1h30m", "1h 30m": "1h30m", "1.5 Hours": "1h30m",
		"1d": "1d", "36H": "1d12h", "250ms": "250ms", "0s": "0s", "61.5s": "1m1.5s",
	} {
		duration, err := document.ParseDuration(text)
		require.NoError(t, err)
		require.Equal(t, want, document.FormatDuration(duration))
	}
	for text, want := range map[string]string{
		"90": "write 90s for seconds", "": "not a duration", "-5s": "not a duration", "1h30": "not a duration",
		"1 month": "not a duration", "1,5h": "not a duration", "999999999d": "too long",
	} {
		_, err := document.ParseDuration(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestSuggest(t *testing.T) {
	t.Parallel()
	valid := []string{"implement", "review", "ci"}
	require.Equal(t, `; did you mean "review"?`, document.Suggest("revuew", valid))
	require.Equal(t, `; did you mean "ci"?`, document.Suggest("CI", valid))
	require.Equal(t, `; expected "implement", "review" or "ci"`, document.Suggest("deploy", valid))
	require.Empty(t, document.Suggest("deploy", nil))
	for i := range 30 {
		valid = append(valid, fmt.Sprint("s", i))
	}
	require.Contains(t, document.Suggest("deploy", valid), `"s20", or one of 9 more`)
}

func TestPosition(t *testing.T) {
	t.Parallel()
	doc := read(t, `# An order.
Goal: ship
items:
  - &first {key: a, intake: build/implement}
  - key: b
    input: {v1.2: x, v1: y}
  - <<: *first
`)
	for path, want := range map[string][2]int{
		"":                    {2, 1},
		"goal":                {2, 7},
		"items":               {3, 1},
		"items[0].intake":     {4, 29},
		"items[1].input.v1.2": {6, 19},
		"items[1].intake":     {5, 5},
		"items[2].intake":     {4, 29},
		"items[9].intake":     {3, 1},
	} {
		line, column := doc.Position(path)
		require.Equal(t, want, [2]int{line, column}, path)
	}
}
