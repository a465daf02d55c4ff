package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// framingTokens covers what a provider wraps around messages, and the line that says what was cut.
	framingTokens = 100

	// A value is first cut no shorter than firstCutBytes. It is cut to lastCutBytes only once all history has gone.
	firstCutBytes = 1200
	lastCutBytes  = 160

	// listedCuts bounds what a call's record says about them.
	listedCuts = 50
)

// Fitted is a prompt as one model gets it.
type Fitted struct {
	System, Brief string
	// Cuts says what was shortened or left out.
	Cuts []string
	// Tokens is an estimate. It is over the limit only if the prompt cannot be made to fit.
	Tokens int
}

// Fit cuts the brief until the prompt is within maxTokens: the bulkiest values first, then
// the oldest history, then details. The brief says what was cut.
func (p Prompt) Fit(maxTokens int) Fitted {
	system := p.Role.Text()
	if p.Instructions != "" {
		system += "\n\nThe factory's owners add these instructions:\n\n" + p.Instructions
	}
	fixed := weigh(system) + weigh(string(p.Schema.JSON())) + framingTokens*tokenWeight
	f := fitting{room: maxTokens*tokenWeight - fixed}
	for _, line := range p.Brief {
		added := &fittedLine{Line: line}
		f.lines = append(f.lines, added)
		f.show(added, line.value)
	}

	f.shorten(firstCutBytes)
	f.drop(f.kept(History))
	f.shorten(lastCutBytes)
	details := f.kept(Detail)
	slices.SortStableFunc(details, func(a, b *fittedLine) int { return cmp.Compare(len(b.value), len(a.value)) })
	f.drop(details)

	brief, cuts := f.render()
	return Fitted{System: system, Brief: brief, Cuts: cuts, Tokens: tokensIn(fixed + f.weight)}
}

type fittedLine struct {
	Line
	// shown is the value as the model gets it, or "" once the line is dropped.
	shown  string
	weight int
}

type fitting struct {
	lines        []*fittedLine
	weight, room int
}

func (f *fitting) kept(keep Keep) []*fittedLine {
	return slices.DeleteFunc(slices.Clone(f.lines), func(line *fittedLine) bool { return line.keep != keep })
}

func (f *fitting) show(line *fittedLine, value string) {
	f.weight -= line.weight
	if line.shown, line.weight = value, 0; value != "" {
		line.weight = weigh(line.label+": \n") + weigh(value)
	}
	f.weight += line.weight
}

// shorten lowers one cap on all values, so the bulkiest lose first, until the brief fits or the cap is at floor.
func (f *fitting) shorten(floor int) {
	most := 0
	for _, line := range f.lines {
		most = max(most, len(line.shown))
	}
	for f.weight > f.room && most > floor {
		most = max(most*3/4, floor)
		for _, line := range f.lines {
			if line.keep == Whole || len(line.shown) <= most {
				continue
			}
			// The start of the JSON becomes a string, so that the line is still one quoted value.
			if cut := encode(fmt.Sprintf("%s… [cut from %d bytes]", plaintext.Head(line.value, most), len(line.value))); len(cut) < len(line.shown) {
				f.show(line, cut)
			}
		}
	}
}

func (f *fitting) drop(inTurn []*fittedLine) {
	for _, line := range inTurn {
		if f.weight > f.room {
			f.show(line, "")
		}
	}
}

func (f *fitting) render() (brief string, cuts []string) {
	var text strings.Builder
	dropped := 0
	for _, line := range f.lines {
		if line.shown == "" {
			dropped, cuts = dropped+1, append(cuts, "left out: "+line.label)
			continue
		}
		if line.shown != line.value {
			cuts = append(cuts, "shortened: "+line.label)
		}
		text.WriteString(line.label + ": " + line.shown + "\n")
	}
	if len(cuts) > 0 {
		fmt.Fprintf(&text, "cut to fit: \"Values shortened: %d. Oldest or bulkiest lines left out: %d.\"\n", len(cuts)-dropped, dropped)
	}
	if more := len(cuts) - listedCuts; more > 0 {
		cuts = append(cuts[:listedCuts], fmt.Sprintf("and %d more", more))
	}
	return text.String(), cuts
}
