package evalreport

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/andon/andon/internal/eval/score"
)

//go:embed page.html page.css
var files embed.FS

// page is what the template reads.
type page struct {
	*score.Report
	Scope    string
	Caveats  []string
	Measured []measured
	Facts    []fact
	Details  []detail
}

// detail is a case with all that came of it.
type detail struct {
	score.Case
	Rows     []*score.Row
	Captures []score.Capture
}

// Troubled reports whether any row was wrong, or ended in an error.
func (d detail) Troubled() bool {
	return slices.ContainsFunc(d.Rows, func(row *score.Row) bool { return mark(row) == "wrong" || row.Status == score.Errored })
}

// HTML writes a report as one page, which runs no script and loads nothing.
func HTML(w io.Writer, r *score.Report) error {
	parsed, err := template.New("page.html").Funcs(template.FuncMap{
		"mark": mark, "misses": misses, "cost": cost, "tokens": tokens,
		"found": func(check score.Check) string { return found(r, check) },
		"words": func(value any) string { return words(fmt.Sprint(value)) },
		"along": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}).ParseFS(files, "page.*")
	if err != nil {
		return err
	}
	return parsed.Execute(w, page{Report: r, Scope: scope(r), Caveats: caveats(r), Measured: rates(r), Facts: facts(r), Details: details(r)})
}

func details(r *score.Report) []detail {
	all, byID := make([]detail, len(r.Cases)), map[string]*detail{}
	for i, c := range r.Cases {
		all[i].Case, byID[c.ID] = c, &all[i]
	}
	for _, row := range r.Rows {
		byID[row.Case].Rows = append(byID[row.Case].Rows, row)
	}
	for _, capture := range r.Captures {
		byID[capture.Case].Captures = append(byID[capture.Case].Captures, capture)
	}
	return all
}

// mark is the class that shows how a row went.
func mark(row *score.Row) string {
	switch {
	case row.Status != score.Completed:
		return "none"
	case row.Correct == nil:
		return "unscored"
	case *row.Correct:
		return "right"
	default:
		return "wrong"
	}
}
