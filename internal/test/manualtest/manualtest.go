// Package manualtest keeps the generated parts of the manual equal to the code.
//
// A part stands between "<!-- generated: NAME -->" and "<!-- end -->". A test that finds one out
// of date fails, and writes it anew when it is run with -rewrite.
package manualtest

import (
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	rewrite = flag.Bool("rewrite", false, "write the manual's generated parts anew")
	// editing lets parallel tests keep parts of one page.
	editing sync.Mutex
)

// Keep holds a part of the page at path to text.
func Keep(t *testing.T, path, name, text string) {
	t.Helper()
	update(t, path, name, func(string) string { return strings.TrimSpace(text) })
}

// KeepFile holds a whole file to text.
func KeepFile(t *testing.T, path, text string) {
	t.Helper()
	if *rewrite {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	old, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, text, string(old), "%s is out of date; in this package, run: go test -run Manual -rewrite", path)
}

// KeepTable holds a table to rows, which give its first columns. Its header and its other columns
// are written by hand on the page, and stay with the first cell of their row. No row may be left
// with nothing but that cell.
func KeepTable(t *testing.T, path, name string, rows [][]string) {
	t.Helper()
	var bare []string
	update(t, path, name, func(old string) string {
		lines := strings.Split(old, "\n")
		require.GreaterOrEqual(t, len(lines), 2, "the part %q of %s needs a table's header", name, path)
		written := map[string][]string{}
		for _, line := range lines[2:] {
			written[cellsOf(line)[0]] = cellsOf(line)
		}
		table := slices.Clone(lines[:2])
		for _, row := range rows {
			cells := make([]string, len(cellsOf(lines[0])))
			copy(cells, written[row[0]])
			copy(cells, row)
			if strings.Join(cells[1:], "") == "" {
				bare = append(bare, row[0])
			}
			table = append(table, strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |", "|  ", "| "))
		}
		return strings.Join(table, "\n")
	})
	require.Empty(t, bare, "describe these in %s", path)
}

// Code writes each word as code, with commas between.
func Code[T ~string](words ...T) string {
	spans := make([]string, len(words))
	for i, word := range words {
		spans[i] = "`" + string(word) + "`"
	}
	return strings.Join(spans, ", ")
}

func cellsOf(line string) []string {
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func update(t *testing.T, path, name string, generate func(old string) string) {
	t.Helper()
	editing.Lock()
	defer editing.Unlock()
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	start, end := "<!-- generated: "+name+" -->", "<!-- end -->"
	before, rest, _ := strings.Cut(string(page), start)
	old, after, found := strings.Cut(rest, end)
	require.True(t, found, "%s has no part between %s and %s", path, start, end)

	KeepFile(t, path, before+start+"\n\n"+generate(strings.TrimSpace(old))+"\n\n"+end+after)
}
