// Package view gathers the API's objects, and words them for a terminal. It returns finished text,
// in which nothing that a worker or user wrote can move the cursor or start a line.
package view

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/andon/andon/internal/base/plaintext"
)

// Widths, in characters, of text that shares its line with more.
const (
	titleWidth  = 60
	detailWidth = 200
)

// page collects lines. Neighbouring lines with cells are aligned as a table.
type page struct{ lines []string }

// linef adds a line. Each argument that is text is made harmless; a tab in format ends a cell.
func (p *page) linef(format string, args ...any) {
	for i, arg := range args {
		if _, isNumber := arg.(int); !isNumber {
			args[i] = plaintext.Line(fmt.Sprint(arg))
		}
	}
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// field adds a labelled value, unless it is empty. Its further lines stand under its first.
func (p *page) field(label, value string) {
	for line := range strings.Lines(strings.TrimSpace(plaintext.Block(value))) {
		p.linef("  %s\t%s", label, line)
		label = ""
	}
}

// section starts a paragraph.
func (p *page) section(format string, args ...any) {
	if len(p.lines) > 0 {
		p.lines = append(p.lines, "")
	}
	p.linef(format, args...)
}

func (p *page) String() string {
	var aligned, trimmed strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, line := range p.lines {
		fmt.Fprintln(table, line)
	}
	_ = table.Flush() // A Builder cannot fail.
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

// Line formats one line, making each argument harmless.
func Line(format string, args ...any) string {
	var p page
	p.linef(format, args...)
	return p.String()
}

// Count writes a number with its noun, as in "1 item" and "2 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// words turns an enum value such as PAUSED_RUN into "paused run".
func words[T ~string](value T) string {
	return strings.ToLower(strings.ReplaceAll(string(value), "_", " "))
}

func stamp(t time.Time) string { return t.Local().Format(time.DateTime) }

func title(text string) string  { return plaintext.Clip(text, titleWidth) }
func detail(text string) string { return plaintext.Clip(text, detailWidth) }

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
