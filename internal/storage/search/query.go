// Package search finds orders, cards, runs and decisions by their words, their labels and their people.
//
// Each database keeps its own indexes of words, in the transaction that writes a row: FTS5 tables with triggers
// on SQLite, and GIN indexes on PostgreSQL. They hold only columns that are masked before they are stored, or that
// are names. Inputs and artifacts are neither, and must stay out of them.
package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
)

const (
	maxBytes = 500
	maxTerms = 16
	// minPrefix keeps a letter or two from matching most of an index.
	minPrefix = 3
)

// Query is what someone typed. Nothing in it is syntax.
type Query struct {
	terms []term
	ids   []string
}

// term is what stood between two spaces. Its words must follow each other, so ACME-12 is not found in "ACME-7 of 12".
type term struct {
	// words have only letters, marks and digits, and so need no escaping in either database's syntax.
	words []string
	// open lets the last word be the start of a longer one. A number never is, or ACME-1 would find ACME-12.
	open bool
}

// Parse reads a search.
func Parse(text string) (Query, error) {
	if len(text) > maxBytes || len(strings.Fields(text)) > maxTerms {
		return Query{}, fault.New(fault.LimitExceeded, "a search has at most %d words and %d bytes", maxTerms, maxBytes)
	}
	var q Query
	for field := range strings.FieldsSeq(text) {
		if id := strings.ToLower(field); domain.KindOfID(id) != "" {
			q.ids = append(q.ids, id)
		} else if words := wordsOf(field); len(words) > 0 {
			last := words[len(words)-1]
			end, _ := utf8.DecodeLastRuneInString(last)
			q.terms = append(q.terms, term{words, !unicode.IsNumber(end) && utf8.RuneCountInString(last) >= minPrefix})
		}
	}
	return q, nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

// fts5 writes terms as: "acme 12" "refund"*.
func fts5(terms []term) string {
	phrases := make([]string, len(terms))
	for i, t := range terms {
		if phrases[i] = `"` + strings.Join(t.words, " ") + `"`; t.open {
			phrases[i] += "*"
		}
	}
	return strings.Join(phrases, " ")
}

// tsquery writes terms as: 'acme' <-> '12' & 'refund':*.
func tsquery(terms []term) string {
	phrases := make([]string, len(terms))
	for i, t := range terms {
		if phrases[i] = "'" + strings.Join(t.words, "' <-> '") + "'"; t.open {
			phrases[i] += ":*"
		}
	}
	return strings.Join(phrases, " & ")
}
