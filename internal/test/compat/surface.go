// Package compat holds a build to what earlier releases promised. Only tests import it.
//
// The folder testdata has each release's snapshots, and samples of the data that it stored.
// Stock tools compare the APIs. What no tool knows is reduced to a [Surface].
//
// Given each of these in a release's folder, a later build must:
//
//   - schema.graphql: pass graphql-js's findBreakingChanges, and keep each default and who may select each field.
//   - openapi.json, mcp-tools.json, factory.schema.json: pass oasdiff, with testdata/oasdiff-levels.txt.
//     Put a new alternative of a request's anyOf or oneOf last, since a new first one counts as a constraint.
//   - client.export.gz: pass apidiff, and keep each field's key in JSON. A struct may stop being comparable.
//   - commands.txt: offer all of it, and require no more.
//   - migrations.txt: have these migrations, byte for byte.
//   - definitions, evidence: read each file to the same meaning, and verify each export.
//   - sqlite, postgres: read every value as the release did, pass the checker, and finish the open work.
//     They hold public keys only, and their tokens open nothing else.
//
// If apidiff cannot read a release's export data, check out that release, run "apidiff -w" on ./client,
// and gzip the result. The version of oasdiff is in tools/oasdiff.mod, so that it moves none of the linter's dependencies.
package compat

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// requires joins a subject to what it demands of its callers.
const requires = " requires "

// Surface is an interface as a set of terms, such as "andon decide" and "andon decide requires argument 1".
// A term with "requires" is a demand on callers. Any other is an offer to them.
type Surface map[string]bool

// Offer adds a term.
func (s Surface) Offer(words ...string) { s[strings.Join(words, " ")] = true }

func (s Surface) demand(subject, what string) { s[subject+requires+what] = true }

// Text lists the terms in order, one on each line.
func (s Surface) Text() []byte {
	return []byte(strings.Join(slices.Sorted(maps.Keys(s)), "\n") + "\n")
}

// Breaks lists the offers that the current surface has withdrawn, and the demands that it has
// added to what was released. Something new may demand what it likes.
func Breaks(t *testing.T, released, current Surface) (breaks []string) {
	t.Helper()
	require.NotEmpty(t, released, "the release promises nothing")
	isDemand := func(term string) bool {
		subject, _, ok := strings.Cut(term, requires)
		return ok && released[subject]
	}
	for term := range released {
		if !isDemand(term) && !current[term] {
			breaks = append(breaks, "withdrawn: "+term)
		}
	}
	for term := range current {
		if isDemand(term) && !released[term] {
			breaks = append(breaks, "new demand: "+term)
		}
	}
	slices.Sort(breaks)
	return breaks
}

// Terms is the [Differ] for what [Surface.Text] wrote.
func Terms(t *testing.T, released, current []byte) []string {
	t.Helper()
	read := func(text []byte) Surface {
		s := Surface{}
		for line := range strings.Lines(string(text)) {
			s.Offer(strings.TrimSuffix(line, "\n"))
		}
		return s
	}
	return Breaks(t, read(released), read(current))
}

// Values is the [Differ] for JSON that must keep each of its values. Objects may gain keys.
func Values(t *testing.T, released, current []byte) []string {
	t.Helper()
	require.True(t, gjson.ValidBytes(released) && gjson.ValidBytes(current), "a snapshot is not JSON")
	return Breaks(t, Flatten(gjson.ParseBytes(released)), Flatten(gjson.ParseBytes(current)))
}

// Flatten has a term for each value in some JSON, such as "/runs/0/steps is 3".
func Flatten(value gjson.Result) Surface {
	s := Surface{}
	s.values("", value)
	return s
}

func (s Surface) values(path string, value gjson.Result) {
	switch {
	case value.IsObject():
		for key, inner := range value.Map() {
			s.values(path+"/"+key, inner)
		}
	case value.IsArray():
		s.Offer(path, "has the length", value.Get("#").Raw)
		for i, inner := range value.Array() {
			s.values(path+"/"+strconv.Itoa(i), inner)
		}
	case value.Type == gjson.String:
		s.Offer(path, "is", strconv.Quote(value.Str))
	default:
		s.Offer(path, "is", value.Raw)
	}
}
