package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// sameFailure is how many lines may lie between errors that belong together. What is further
	// back is taken for something that the program got past.
	sameFailure = 150
	// reasonWithin is how far below its heading a reason is looked for, and valuesWithin the same for the values that it compared.
	reasonWithin = 100
	valuesWithin = 2
)

var values = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:(?:Received|expected|actual|left|right)\b.*:|\S+ !== \S+$)`)
})

// match is a line that has a sign.
type match struct {
	*sign
	at int
}

// findErrors returns the last group of the strongest signs, the most telling first.
func findErrors(lines []string) (found []match) {
	for at, line := range slices.Backward(lines) {
		if len(found) > 0 && found[0].strength == verdict && found[len(found)-1].at-at > sameFailure {
			break
		}
		switch s := signOf(line); {
		case s == nil:
		case len(found) == 0 || s.strength > found[0].strength:
			found = []match{{s, at}}
		case s.strength == found[0].strength && found[len(found)-1].at-at <= sameFailure:
			found = append(found, match{s, at})
		}
	}
	// The first of a compiler's or a runner's errors may cause the others. Otherwise the last one ended the program.
	if len(found) > 0 && (found[0].strength == verdict || found[0].strength == aftermath) {
		slices.Reverse(found)
	}
	return found
}

// explain returns the gist of an error, and the line that has its reason.
func (m match) explain(lines []string) (gist string, at int) {
	if m.strength == aftermath && m.at > 0 && strings.TrimSpace(lines[m.at-1]) != "" {
		return lines[m.at-1] + "; " + lines[m.at], m.at - 1
	}
	for _, near := range m.surroundings(lines) {
		for _, reason := range m.reasons {
			if i := slices.IndexFunc(near, func(at int) bool { return reason.MatchString(lines[at]) }); i >= 0 {
				at = near[i]
				return strings.TrimRight(telling(m.pattern, lines[m.at]), ":") + ": " + telling(reason, lines[at]) + valuesAfter(lines, at), at
			}
		}
	}
	return lines[m.at], m.at
}

// surroundings numbers the lines below an error and those above it, each nearest first.
func (m match) surroundings(lines []string) [2][]int {
	var below, above []int
	// With -v, go test begins the next test so.
	for at := m.at + 1; at < len(lines) && len(below) < reasonWithin && !strings.HasPrefix(lines[at], "=== "); at++ {
		below = append(below, at)
	}
	for at := m.at - 1; at >= 0 && len(above) < m.before; at-- {
		above = append(above, at)
	}
	return [2][]int{below, above}
}

func valuesAfter(lines []string, at int) (text string) {
	for _, line := range lines[at+1 : min(at+1+valuesWithin, len(lines))] {
		if values().MatchString(line) {
			text += " " + line
		}
	}
	return text
}

// telling returns what a pattern's group matches in a line, or all that it matches if it has none.
func telling(pattern *regexp.Regexp, line string) string {
	groups := pattern.FindStringSubmatch(line)
	return groups[len(groups)-1]
}
