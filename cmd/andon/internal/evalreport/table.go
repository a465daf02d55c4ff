package evalreport

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/eval/score"
)

// Table words a report for a terminal, with a column for each model.
func Table(r *score.Report) string {
	var grid [][]string
	if r.Mode != score.Scripted {
		grid = append(grid, []string{""})
		for _, arm := range r.Arms {
			grid[0] = append(grid[0], plaintext.Line(arm.Model))
		}
	}
	for _, line := range rates(r) {
		cells := []string{line.Name}
		if line.Part {
			cells[0] = "  " + line.Name
		}
		for _, rate := range line.Rates {
			cells = append(cells, fmt.Sprintf("%-4s %s", rate.Share(), rate.Basis()))
		}
		grid = append(grid, cells)
	}
	for _, line := range facts(r) {
		grid = append(grid, append([]string{line.Name}, line.Values...))
	}

	var notes strings.Builder
	for _, note := range slices.Concat(caveats(r), firstErrors(r)) {
		notes.WriteString(view.Line("%s", note))
	}
	paragraphs := []string{view.Line("Mode: %s. %s", r.Mode, r.Caveat) + view.Line("%s", scope(r)), align(grid), notes.String(), missedPlays(r), checks(r)}
	if r.Resume != "" {
		paragraphs = append(paragraphs, view.Line("To run only the rows that have no answer, repeat the command with --resume %s", r.Resume))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n")
}

// firstErrors gives one example for each model that had any.
func firstErrors(r *score.Report) (all []string) {
	for _, arm := range r.Arms {
		if i := slices.IndexFunc(r.Rows, func(row *score.Row) bool { return row.Model == arm.Model && row.Status == score.Errored }); i >= 0 {
			all = append(all, fmt.Sprintf("First error, on %s: %s", r.Rows[i].Case, r.Rows[i].Words))
		}
	}
	return all
}

func missedPlays(r *score.Report) string {
	var text strings.Builder
	for _, play := range r.Plays {
		if !play.Passed {
			text.WriteString(view.Line("FAIL  %s", play.ID))
		}
		for _, miss := range misses(play) {
			text.WriteString(view.Line("      %s", miss))
		}
	}
	return text.String()
}

func checks(r *score.Report) string {
	var grid [][]string
	for _, check := range r.Checks {
		mark := "ok"
		if !check.Passed {
			mark = "FAIL"
		}
		grid = append(grid, []string{mark, plaintext.Line(check.Model), check.String(), found(r, check)})
	}
	return align(grid)
}

func align(grid [][]string) string {
	var aligned, trimmed strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 3, ' ', 0)
	for _, cells := range grid {
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // A Builder cannot fail.
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}
