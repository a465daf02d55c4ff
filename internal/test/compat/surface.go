// Package compat holds a build to what earlier releases promised. Only tests import it.
//
// Each public interface is reduced to a [Surface], so that one rule judges them all.
// The folder testdata has each release's snapshots, and samples of the data that it stored.
package compat

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// requires joins a subject to what it demands of its callers.
	requires = " requires "
	// atMost and atLeast start the demands that end in a number, and that a later release may ease.
	atMost, atLeast = "at most ", "at least "
)

// Surface is an interface as a set of terms, such as "Query.run" and "Query.run requires id".
// A term with "requires" is a demand on callers. Any other is an offer to them.
type Surface map[string]bool

// ReadTerms reads what [Surface.Text] wrote.
func ReadTerms(text []byte) (Surface, error) {
	s := Surface{}
	for line := range strings.Lines(string(text)) {
		s[strings.TrimSuffix(line, "\n")] = true
	}
	return s, nil
}

// Text lists the terms in order, one on each line.
func (s Surface) Text() []byte {
	return []byte(strings.Join(slices.Sorted(maps.Keys(s)), "\n") + "\n")
}

func (s Surface) offer(words ...string) { s[strings.Join(words, " ")] = true }

func (s Surface) demand(subject, what string) { s[subject+requires+what] = true }

// Breaks lists the offers that the current surface has withdrawn, and the demands that it has
// added to what was released. Something new may demand what it likes.
func Breaks(released, current Surface) (breaks []string) {
	for term := range released {
		if _, _, isDemand := released.cutDemand(term); !isDemand && !current[term] {
			breaks = append(breaks, "withdrawn: "+term)
		}
	}
	for term := range current {
		if subject, what, isDemand := released.cutDemand(term); isDemand && !released.demands(subject, what) {
			breaks = append(breaks, "new demand: "+term)
		}
	}
	slices.Sort(breaks)
	return breaks
}

// cutDemand splits a demand on something that the surface offers.
func (s Surface) cutDemand(term string) (subject, what string, ok bool) {
	subject, what, ok = strings.Cut(term, requires)
	return subject, what, ok && s[subject]
}

// demands reports whether the surface makes this demand, or sets a tighter bound of the same kind.
func (s Surface) demands(subject, what string) bool {
	kind := what[:strings.LastIndex(what, " ")+1]
	bound, err := strconv.ParseFloat(what[len(kind):], 64)
	if err != nil {
		return s[subject+requires+what]
	}
	for term := range s {
		var own float64
		if rest, sameKind := strings.CutPrefix(term, subject+requires+kind); sameKind {
			_, err := fmt.Sscan(rest, &own)
			if err == nil && (own == bound || strings.HasSuffix(kind, atMost) && own < bound || strings.HasSuffix(kind, atLeast) && own > bound) {
				return true
			}
		}
	}
	return false
}
