// Package excerpt picks out of a program's output the part that says what went wrong.
package excerpt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	gistLength = 200
	lineBytes  = 400

	// An excerpt has the error with what is around it, the first line of each further error, and the end.
	errorBytes   = 2400
	furtherBytes = 600
	endBytes     = 1000
	linesAfter   = 25
	endLines     = 10
)

// Excerpt is empty if the output was.
type Excerpt struct {
	// Gist is one line.
	Gist string
	// Found is set if the gist is an error, and not merely the last line.
	Found bool
	// Text is at most about 4 KiB of the output, with a mark wherever lines are left out within it.
	Text string
}

// Of is for a program that has ended. Its gist is the error or, if none stands out, the last line.
func Of(output string) Excerpt {
	lines := split(output)
	if len(lines) == 0 {
		return Excerpt{}
	}
	found := findErrors(lines)
	if len(found) == 0 {
		return Excerpt{Gist: lastOf(lines), Text: render(lines, nil)}
	}
	gist, _ := found[0].explain(lines)
	return Excerpt{Gist: plaintext.Clip(gist, gistLength), Found: true, Text: render(lines, found)}
}

// OfStalled is for a program that hung or vanished. Its gist is the last line, since it went on after any error.
func OfStalled(output string) Excerpt {
	lines := split(output)
	if len(lines) == 0 {
		return Excerpt{}
	}
	return Excerpt{Gist: lastOf(lines), Text: render(lines, findErrors(lines))}
}

// Below returns a failure's message: its summary, and then whatever more the excerpt says.
func (e Excerpt) Below(summary string) string {
	if strings.Contains(summary, e.Text) {
		return summary
	}
	return summary + domain.OutputHeading + e.Text
}

func split(output string) []string {
	if output = strings.Trim(output, "\n"); domain.Blank(output) {
		return nil
	}
	lines := strings.Split(strings.TrimRight(output, " \t\n"), "\n")
	for i, line := range lines {
		lines[i] = plaintext.Abridge(line, lineBytes)
	}
	return lines
}

func lastOf(lines []string) string { return plaintext.Clip(lines[len(lines)-1], gistLength) }

// render fills each part's room from its most telling line outward.
func render(lines []string, found []match) string {
	kept := map[int]bool{}
	keep := func(from, step, count int, room *int) {
		for i := from; count > 0 && i >= 0 && i < len(lines); i, count = i+step, count-1 {
			if kept[i] {
				continue
			}
			if *room -= len(lines[i]) + 1; *room < 0 {
				return
			}
			kept[i] = true
		}
	}
	if len(found) == 0 {
		keep(len(lines)-1, -1, linesAfter+endLines, new(errorBytes))
	} else {
		first, room, further := found[0], errorBytes/2, furtherBytes
		_, reason := first.explain(lines)
		keep(first.at, 1, 1, &room)
		keep(reason, 1, 1+valuesWithin, &room)
		keep(reason, -1, 1+valuesWithin, &room)
		keep(first.at, -1, 1+first.before, &room)
		keep(first.at, 1, 1+cmp.Or(first.after, linesAfter), new(errorBytes/2+max(room, 0)))
		for _, other := range found[1:] {
			keep(other.at, 1, 1, &further)
		}
		keep(len(lines)-1, -1, endLines, new(endBytes))
		if len(lines) <= linesAfter {
			keep(0, 1, len(lines), new(max(further, 0))) // Leaving out so little would save nothing.
		}
	}

	var text []string
	last := -1
	for _, i := range slices.Sorted(maps.Keys(kept)) {
		if last >= 0 && i > last+1 {
			text = append(text, "[…]")
		}
		text, last = append(text, lines[i]), i
	}
	return strings.TrimLeft(strings.Join(text, "\n"), "\n")
}
