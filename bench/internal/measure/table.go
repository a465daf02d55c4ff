package measure

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// Target is a bound on a figure. Its zero value is no target.
type Target struct {
	sign  string
	bound float64
}

// AtLeast is met from the bound up.
func AtLeast(bound float64) Target { return Target{"≥", bound} }

// AtMost is met up to the bound.
func AtMost(bound float64) Target { return Target{"≤", bound} }

// Under is met below the bound.
func Under(bound float64) Target { return Target{"<", bound} }

// judge returns the target and the verdict, as the table shows them.
func (t Target) judge(figure float64, unit string) (target, verdict string) {
	if t == (Target{}) {
		return "", ""
	}
	target = fmt.Sprintf("%s %g%s", t.sign, t.bound, unit)
	if t.sign == "≥" && figure >= t.bound || t.sign == "≤" && figure <= t.bound || t.sign == "<" && figure < t.bound {
		return target, "met"
	}
	return target, "MISSED"
}

// Line is one line of the table.
type Line struct {
	Work, Store                   string
	Figure, Beside, Ratio, Spread string
	Target, Verdict               string
}

// Ratio sets one series beside another. It divides within each round, since the machine's
// speed drifts, and judges the median of those ratios.
func Ratio(work string, metric Metric, ours, peer Series, target Target) Line {
	var figures, peers, ratios []float64
	for round := range ours.Samples {
		a, b := metric.Of(ours.Samples[round]), metric.Of(peer.Samples[round])
		figures, peers, ratios = append(figures, a), append(peers, b), append(ratios, a/b)
	}
	line := Line{
		Work:   work,
		Figure: number(median(figures)) + metric.Unit,
		Beside: peer.Name + ": " + number(median(peers)) + metric.Unit,
		Ratio:  fmt.Sprintf("%.2f×", median(ratios)),
		Spread: fmt.Sprintf("%.2f–%.2f", slices.Min(ratios), slices.Max(ratios)),
	}
	line.Target, line.Verdict = target.judge(median(ratios), "×")
	return line
}

// Absolute judges the median of figures that have no peer.
func Absolute(work, unit string, figures []float64, target Target) Line {
	line := Line{Work: work, Figure: number(median(figures)) + unit}
	if len(figures) > 1 {
		line.Spread = number(slices.Min(figures)) + "–" + number(slices.Max(figures))
	}
	line.Target, line.Verdict = target.judge(median(figures), unit)
	return line
}

// number shows about three digits.
func number(figure float64) string {
	decimals := 2 - int(math.Log10(max(figure, 1)))
	return strconv.FormatFloat(figure, 'f', max(decimals, 0), 64)
}

// Print writes the lines as a table that reads in a terminal and pastes as Markdown.
func Print(w io.Writer, lines []Line) error {
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	header := []Line{
		{"Work", "Store", "Andon", "Beside", "Ratio", "Spread", "Target", "Verdict"},
		{"---", "---", "---", "---", "---", "---", "---", "---"},
	}
	for _, l := range slices.Concat(header, lines) {
		fmt.Fprintf(table, "| %s\t| %s\t| %s\t| %s\t| %s\t| %s\t| %s\t| %s\t|\n",
			l.Work, l.Store, l.Figure, l.Beside, l.Ratio, l.Spread, l.Target, l.Verdict)
	}
	return table.Flush()
}
