package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

// stations shows where the work went, and where it failed.
func (p *page) stations(status Status) {
	if len(status.Stations) == 0 {
		return
	}
	p.section("Runs\tended\tcompleted\tmedian work\tsteps\tfailures")
	for _, s := range status.Stations {
		name := s.Name
		if len(status.Factories) > 1 {
			name = s.Factory + ":" + name
		}
		p.linef("  %s\t%d\t%d\t%s\t%d\t%s", name, s.Runs, s.Completed, seconds(s.MedianSeconds), s.Steps, byFrequency(s.Failures))
	}
}

// ladder sums up the decisions on each of the pieces that got stuck last, on one line.
func (p *page) ladder(status Status) {
	if len(status.Decisions) == 0 {
		return
	}
	rungs := map[string]int{}
	for tier, decisions := range status.rungs {
		rungs["at the "+words(tier)+" rung"] = decisions
	}
	p.section("Decisions: %s", byFrequency(rungs))
	pieces := lastPieces(status.Decisions)
	p.earlier(status.decisionCount()-len(slices.Concat(pieces...)), "decision")
	for _, decisions := range pieces {
		first, last := decisions[0], decisions[len(decisions)-1]
		cause, verdict := cmp.Or(first.FailureCode, words(first.Trigger)), Verdict(last)
		if earlier := len(decisions) - 1; earlier > 0 {
			verdict = fmt.Sprintf("after %s, %s", Count(earlier, "decision"), verdict)
		}
		p.linef("  %s\t%s\t%s", last.ID, subject(first.RootCard, &first.WorkOrder), cause+": "+joined("; ", verdict, words(last.Outcome)))
	}
}

// lastPieces groups decisions by their piece, and returns the groups of the few pieces that got stuck last.
func lastPieces(decisions []client.Decision) (pieces [][]client.Decision) {
	places := map[string]int{}
	for _, d := range decisions {
		if _, known := places[pieceOf(d)]; !known {
			places[pieceOf(d)], pieces = len(pieces), append(pieces, nil)
		}
		place := places[pieceOf(d)]
		pieces[place] = append(pieces[place], d)
	}
	return pieces[max(0, len(pieces)-statusRows):]
}

// pieceOf is the order's ID for a decision about a whole order.
func pieceOf(d client.Decision) string {
	if d.RootCard == nil {
		return d.WorkOrder.ID
	}
	return d.RootCard.ID
}

// byFrequency words counts, the largest first, as in "3 TIMEOUT, 1 CHECK_FAILED".
func byFrequency(counts map[string]int) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return joined(", ", names...)
}

func span(length time.Duration) string {
	if length < 10*time.Second {
		return length.Round(time.Second / 10).String()
	}
	return length.Round(time.Second).String()
}
