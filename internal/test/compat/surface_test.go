package compat_test

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/compat"
)

// edit changes a snapshot. One of the breaks must then contain breaks, and there must be none if that is empty.
type edit struct{ old, new, breaks string }

func judge(t *testing.T, diff compat.Differ, released string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		require.Contains(t, released, e.old)
		breaks := strings.Join(diff(t, []byte(released), []byte(strings.Replace(released, e.old, e.new, 1))), "\n")
		if e.breaks == "" {
			assert.Empty(t, breaks, "%s => %s", e.old, e.new)
		} else {
			assert.Contains(t, breaks, e.breaks, "%s => %s", e.old, e.new)
		}
	}
}

func TestWhatBreaksACommand(t *testing.T) {
	t.Parallel()
	// The first line is the usage, and each other one a flag: its name, type and default, and whether it is required.
	read := func(source []byte) compat.Surface {
		lines := strings.Split(string(source), "\n")
		root, cmd := &cobra.Command{Use: "andon"}, &cobra.Command{Use: lines[0]}
		root.AddCommand(cmd)
		for _, line := range lines[1:] {
			words := strings.Fields(line)
			if words[1] == "bool" {
				cmd.Flags().Bool(words[0], words[2] == "true", "")
			} else {
				cmd.Flags().String(words[0], words[2], "")
			}
			if len(words) > 3 {
				require.NoError(t, cmd.MarkFlagRequired(words[0]))
			}
		}
		return compat.Commands(root, func(flag *pflag.Flag) string { return strings.ToUpper(flag.Name) })
	}
	diff := func(t *testing.T, released, current []byte) []string {
		return compat.Terms(t, read(released).Text(), read(current).Text())
	}
	judge(t, diff, "decide ID [ACTION]\njson bool false\nreason string none", []edit{
		{"decide", "settle", "withdrawn: andon decide"},
		{"reason", "why", "withdrawn: andon decide --reason is also $REASON"},
		{" [ACTION]", "", "takes argument 2"},
		{"json bool", "json string", "--json is bool"},
		{"none", "some", `--reason defaults to "none"`},
		{"none", "none required", "new demand: andon decide requires --reason"},
		{"[ACTION]", "ACTION", "new demand: andon decide requires argument 2"},
		{"ID [ACTION]", "[DECISION] [ACTION] [KEY...]\nquiet bool false", ""},
	})
}

func TestWhatBreaksStoredValues(t *testing.T) {
	t.Parallel()
	judge(t, compat.Values, `{"runs": {"run_1": {"task": "It requires care", "stop": {"version": 1}, "served": ["a"]}}}`, []edit{
		{"run_1", "run_2", "withdrawn: /runs/run_1/task"},
		{"requires care", "requires none", `/task is "It requires care"`},
		{`"version": 1`, `"version": "1"`, "/stop/version is 1"},
		{`["a"]`, `["a", "b"]`, "/served has the length 1"},
		{`"version": 1`, `"version": 1, "hint": null`, ""},
	})
}
