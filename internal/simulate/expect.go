package simulate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
)

// check holds one key of a scenario's expectations against a result.
type check func(*Result) []Expectation

// nothing stands for what was not expected, or did not happen.
const nothing = "nothing"

func (r reader) readChecks(v *document.Value) {
	for _, value := range v.Fields("order", "items", "paths", "decisions", "cards", "inbox", "alerts", "within").Written() {
		if value.IsNull() {
			value.Faultf("needs a value; an empty list is written []")
			continue
		}
		switch value.Key() {
		case "order":
			want := document.Keyword(value, "", spelled(domain.OrderStatuses())...)
			r.expectText("order", want, func(got *Result) string { return string(got.Order) })
		case "items":
			r.expectItems(value)
		case "paths":
			r.expectPaths(value)
		case "within":
			r.expectWithin(value)
		case "decisions":
			words := newVocabulary(decisionWords(), maps.Keys(r.factory.Agents), maps.Keys(r.stations))
			r.expectLines(value, "decision", words, func(got *Result) []string { return got.Decisions })
		case "cards":
			words := newVocabulary(spelled(domain.CardStatuses()), maps.Keys(r.keys), maps.Keys(r.stations))
			words.alsoName = r.isKey
			r.expectLines(value, "card", words, func(got *Result) []string { return described(got.Cards) })
		case "inbox":
			words := newVocabulary(spelled(domain.InboxKinds()))
			r.expectLines(value, "inbox entry", words, func(got *Result) []string { return described(got.Inbox) })
		case "alerts":
			r.expectLines(value, "alert", newVocabulary(alertWords()), func(got *Result) []string { return got.Alerts })
		}
	}
}

func (r reader) expectText(subject, want string, actual func(*Result) string) {
	r.checks = append(r.checks, func(got *Result) []Expectation {
		return []Expectation{{Subject: subject, Expected: want, Actual: actual(got), Met: actual(got) == want}}
	})
}

func (r reader) expectItems(v *document.Value) {
	for _, entry := range v.Entries() {
		if entry.IsNull() {
			entry.Faultf("needs a status, such as finished")
		}
		want, key := document.Keyword(entry, "", spelled(domain.ItemStatuses())...), r.checkKey(entry, entry.Key())
		r.expectText("item "+key, want, func(got *Result) string {
			if i := slices.IndexFunc(got.Items, func(item Item) bool { return item.Key == key }); i >= 0 {
				return string(got.Items[i].Status)
			}
			return nothing
		})
	}
}

func (r reader) expectPaths(v *document.Value) {
	for _, entry := range v.Entries() {
		var want []string
		for _, stop := range entry.Items() {
			route := definition.ParseRoute(stop.Text(), "")
			if want = append(want, route.String()); !route.Done && !route.IsDoor() {
				r.checkStation(stop, stop.Text())
			}
		}
		key := r.checkKey(entry, entry.Key())
		r.expectText("path of "+key, joinStops(want), func(got *Result) string { return joinStops(got.stopsOf(key)) })
	}
}

// stopsOf lists where an item's root card went.
func (r *Result) stopsOf(item string) (stops []string) {
	root := slices.IndexFunc(r.Cards, func(card Card) bool { return card.Item == item })
	for _, step := range r.Path {
		if root < 0 || step.Card == nil || *step.Card != r.Cards[root].Number {
			continue
		}
		switch step.Kind {
		case Opened:
			stops = append(stops, step.Station)
		case Moved:
			stops = append(stops, step.Destination)
		}
	}
	return stops
}

func joinStops(stops []string) string {
	if len(stops) == 0 {
		return nothing
	}
	return strings.Join(stops, " → ")
}

func (r reader) expectWithin(v *document.Value) {
	limit := readDelay(v)
	r.checks = append(r.checks, func(got *Result) []Expectation {
		row := Expectation{Subject: "time", Expected: "at most " + document.FormatDuration(limit), Actual: got.Elapsed, Met: got.ElapsedSeconds <= limit.Seconds()}
		// The last step so far says nothing of when work that is still going would end.
		if got.Ending != AtRest {
			row.Actual, row.Met = "not at rest when it stopped", false
		}
		return []Expectation{row}
	})
}

// expectLines expects a whole list, in order. A line is met by one that has all of its words.
func (r reader) expectLines(v *document.Value, noun string, words vocabulary, actual func(*Result) []string) {
	var want []string
	for _, value := range v.Items() {
		want = append(want, words.read(value))
	}
	r.checks = append(r.checks, func(result *Result) []Expectation {
		got := actual(result)
		if len(want)+len(got) == 0 {
			return []Expectation{{Subject: v.Key(), Expected: nothing, Actual: nothing, Met: true}}
		}
		rows := make([]Expectation, max(len(want), len(got)))
		for i := range rows {
			row := Expectation{Subject: fmt.Sprintf("%s %d", noun, i+1), Expected: nothing, Actual: nothing}
			if i < len(want) {
				row.Expected = want[i]
			}
			if i < len(got) {
				row.Actual = got[i]
			}
			row.Met = i < len(want) && i < len(got) && hasWords(got[i], want[i])
			rows[i] = row
		}
		return rows
	})
}

func described[T fmt.Stringer](values []T) []string { return mapped(values, T.String) }
