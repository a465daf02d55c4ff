package excerpt

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// strength is how much a line tells of a failure.
type strength int

const (
	// aftermath only says that something failed before it.
	aftermath strength = iota + 1
	// complaint may be the cause, or may be logged by a program that then goes on.
	complaint
	// crash is an error that nothing caught, though a test may have printed it.
	crash
	// verdict is a compiler's or a test runner's own account.
	verdict
)

const (
	// sameFailure is how many lines may lie between errors that belong together. What is further
	// back is taken for something that the program got past.
	sameFailure = 150
	// detailWithin is how far from its heading a detail is looked for.
	detailWithin = 20
)

// sign is a kind of line that tells of a failure.
type sign struct {
	strength strength
	// hint is in every line that the pattern matches, and is much faster to look for.
	hint    string
	pattern *regexp.Regexp
	// before and after are how many lines around it belong to it. With no after, it is linesAfter.
	before, after int
	// details, best first, find the reason near a line that only names what failed.
	details []*regexp.Regexp
}

// signs are strongest first.
var signs = sync.OnceValue(func() []sign {
	re := regexp.MustCompile
	all := func(patterns ...string) (compiled []*regexp.Regexp) {
		for _, pattern := range patterns {
			compiled = append(compiled, re(pattern))
		}
		return compiled
	}
	const thrown = `^\s*(?:Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::.*)?$`
	return []sign{
		// go test, which with -v prints the reason first
		{verdict, "--- FAIL", re(`^\s*--- FAIL: `), 8, 0, all(`^panic: .*`, `^\s+Error: +\t.*`, `^\s+\S+\.go:\d+: \S.*`)},
		// pytest
		{verdict, "__ ", re(`^_+ (.*\S) _{2,}$`), 0, 0, all(`^E\s+(\S.*)`)},
		// jest, vitest, and node --test in its two formats
		{verdict, "● ", re(`^\s*● (.* › .*|[^C].*|C[^o].*)`), 0, 0, all(`^\s*((?:Expected|Cannot find).*)`, thrown)},
		{verdict, "FAIL ", re(`^\s*FAIL +\S+ > `), 0, 0, all(thrown)},
		{verdict, "✖ ", re(`^\s*✖ .*\([\d.]+ms\)$`), 0, 0, all(thrown)},
		{verdict, "not ok ", re(`^\s*not ok \d+ `), 0, 0, all(`^\s*error: ('.*)`, `^\s+(Expected .*)`)},
		// cargo and rustc
		{verdict, " panicked at ", re(`^thread .* panicked at `), 2, 0, all(`^[^\s].*`)},
		{verdict, "error[", re(`^error\[E\d+\]: `), 0, 0, all(`^\s*--> (.*)`)},
		// tsc, gcc, clang, javac, mypy and go build
		{verdict, "error", re(`^\S+(?:\(\d+,\d+\):|:\d+(?::\d+)?(?::| -)) (?:fatal )?error\b`), 2, 0, nil},
		{verdict, ".go:", re(`^(?:vet: )?\S+\.go:\d+:\d+: `), 1, 0, nil},

		{crash, "panic: ", re(`^panic: `), 2, 0, nil},
		{crash, "fatal error: ", re(`^fatal error: `), 2, 0, nil},
		{crash, "undefined reference", re(`undefined reference to `), 2, 0, nil},
		// Python puts its trace before the error, and others put theirs after it.
		{crash, "Error", re(thrown), 16, 10, nil},
		{crash, "Exception", re(thrown), 16, 10, nil},

		{aftermath, "error: ", re(`^error: (?:could not compile|test failed|aborting)`), 10, 0, nil},
		{complaint, "rror", re(`^\W*(?:\w+: |npm )?[Ee]rror\b[:\]]? *\S`), 3, 10, nil},
		{complaint, "ERROR", re(`\bERROR\b`), 3, 10, nil},
		{complaint, "fatal: ", re(`^(?:\w+: )?fatal: `), 3, 10, nil},
		{complaint, "FATAL", re(`\bFATAL\b`), 3, 10, nil},
		{complaint, "not found", re(`: (?:command )?not found$`), 3, 10, nil},
		{complaint, "No such file", re(`No such file or directory`), 3, 10, nil},
		{complaint, "denied", re(`[Pp]ermission denied`), 3, 10, nil},
		{complaint, "*** ", re(`\*\*\* .*Stop\.$`), 3, 10, nil},

		{aftermath, "*** ", re(`^g?make(?:\[\d+\])?: \*\*\* `), 15, 3, nil},
		{aftermath, "FAIL", re(`\bFAIL(?:ED|URE)?\b`), 10, 0, nil},
	}
})

// match is a line that has a sign.
type match struct {
	*sign
	at int
}

func signOf(line string) *sign {
	all := signs()
	for i := range all {
		if strings.Contains(line, all[i].hint) && all[i].pattern.MatchString(line) {
			return &all[i]
		}
	}
	return nil
}

// findErrors returns the last group of the strongest signs, in the order of the output.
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
	// The first of a compiler's or a runner's errors causes the others. Otherwise the last one ended the program.
	if len(found) > 0 && (found[0].strength == verdict || found[0].strength == aftermath) {
		slices.Reverse(found)
	}
	return found
}

func (m match) gist(lines []string) string {
	heading := telling(m.pattern, lines[m.at])
	if m.pattern.NumSubexp() == 0 {
		heading = lines[m.at]
	}
	after := lines[m.at+1 : min(m.at+1+detailWithin, len(lines))]
	before := slices.Clone(lines[max(m.at-m.before, 0):m.at])
	slices.Reverse(before)
	for _, near := range [][]string{after, before} {
		for _, detail := range m.details {
			if i := slices.IndexFunc(near, detail.MatchString); i >= 0 {
				return strings.TrimRight(heading, ": ") + ": " + strings.TrimSpace(telling(detail, near[i]))
			}
		}
	}
	return heading
}

// telling returns what a pattern's last group matches in a line, or all that it matches if it has none.
func telling(pattern *regexp.Regexp, line string) string {
	groups := pattern.FindStringSubmatch(line)
	return groups[len(groups)-1]
}
