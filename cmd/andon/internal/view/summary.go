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

// ladder sums up the decisions on each piece that got stuck, on one line.
func (p *page) ladder(decisions []client.Decision) {
	if len(decisions) == 0 {
		return
	}
	var pieces []string
	byPiece, rungs := map[string][]client.Decision{}, map[string]int{}
	for _, d := range decisions {
		piece := d.WorkOrder.ID
		if d.RootCard != nil {
			piece = d.RootCard.ID
		}
		if byPiece[piece] == nil {
			pieces = append(pieces, piece)
		}
		byPiece[piece] = append(byPiece[piece], d)
		rungs["at the "+words(d.Tier)+" rung"]++
	}
	p.section("Decisions: %s", byFrequency(rungs))
	for _, piece := range latest(p, pieces, "piece") {
		first, last := byPiece[piece][0], byPiece[piece][len(byPiece[piece])-1]
		cause, verdict := cmp.Or(first.FailureCode, words(first.Trigger)), Verdict(last)
		if earlier := len(byPiece[piece]) - 1; earlier > 0 {
			verdict = fmt.Sprintf("after %s, %s", Count(earlier, "decision"), verdict)
		}
		p.linef("  %s\t%s\t%s", last.ID, subject(first.RootCard, &first.WorkOrder), cause+": "+joined("; ", verdict, words(last.Outcome)))
	}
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
