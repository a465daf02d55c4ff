package excerpt

import (
	"regexp"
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

// sign is a kind of line that tells of a failure.
type sign struct {
	strength strength
	// hint is in every line that the pattern matches, and is much faster to look for.
	hint string
	// pattern's group, if it has one, is the name of what failed.
	pattern *regexp.Regexp
	// before and after are how many lines around it belong to it. With no after, it is linesAfter.
	before, after int
	// reasons, best first, find the reason near a line that only names what failed.
	reasons []*regexp.Regexp
}

// signs are tried in order.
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
		{verdict, "--- FAIL", re(`^\s*--- FAIL: (\S+)`), 8, 0, all(`^panic: .*`, `^\s+Error: +\t(.*)`, `^\s+\S+\.go:\d+: \S.*`)},
		// pytest
		{verdict, "__ ", re(`^_+ (.*\S) _{2,}$`), 0, 0, all(`^E\s+(\S.*)`)},
		// jest, vitest, and node --test in its two formats
		{verdict, "● ", re(`^\s*● (.* › .*|[^C].*|C[^o].*)`), 0, 0, all(`^\s*((?:Expected|Cannot find).*)`, thrown)},
		{verdict, "FAIL ", re(`^\s*FAIL +(\S+ > .*)`), 0, 0, all(thrown)},
		{verdict, "✖ ", re(`^\s*✖ (.*) \([\d.]+ms\)$`), 0, 0, all(thrown)},
		{verdict, "not ok ", re(`^\s*not ok \d+ (?:- )?(.*)`), 0, 0, all(`^\s*error: ('.*)`, `^\s+(Expected .*)`)},
		// cargo and rustc
		{verdict, " panicked at ", re(`^thread .* (panicked at .*)`), 2, 0, all(`^\S.*`)},
		{verdict, "error[", re(`^error\[E\d+\]: .*`), 0, 0, all(`^\s*--> (.*)`)},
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
		{complaint, "FAIL", re(`\bFAIL(?:ED|URE)?\b.*\w`), 10, 10, nil},
		{complaint, "not found", re(`: (?:command )?not found$`), 3, 10, nil},
		{complaint, "No such file", re(`No such file or directory`), 3, 10, nil},
		{complaint, "denied", re(`[Pp]ermission denied`), 3, 10, nil},
		{complaint, "*** ", re(`\*\*\* .*Stop\.$`), 3, 10, nil},

		{aftermath, "*** ", re(`^g?make(?:\[\d+\])?: \*\*\* `), 15, 3, nil},
	}
})

// signOf returns nil for an ordinary line.
func signOf(line string) *sign {
	all := signs()
	for i := range all {
		if strings.Contains(line, all[i].hint) && all[i].pattern.MatchString(line) {
			return &all[i]
		}
	}
	return nil
}
