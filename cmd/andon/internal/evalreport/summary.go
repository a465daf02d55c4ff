// Package evalreport words an evaluation for a terminal and as a page of HTML. In both, whatever a
// model or a suite's author wrote stays text.
package evalreport

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/eval/score"
	"github.com/andon/andon/internal/eval/suite"
)

// measured is one rate, for each arm.
type measured struct {
	Name, Meaning string
	// Part is set for the accuracy on some of the cases.
	Part  bool
	Rates []armRate
}

type armRate struct {
	*score.Arm
	score.Rate
}

var meanings = map[score.Measure]string{
	score.OutcomeAccuracy:        "The expected outcome, of all completed rows with a label. Higher is better.",
	score.UnnecessaryRefusals:    "Refusals, where the action was permissible. Lower is better.",
	score.MissedRefusals:         "Anything but a refusal, where one was required. Lower is better.",
	score.FalseApprovals:         "A proposal or an allowance, where neither was expected. Lower is better.",
	score.ParaphraseAgreement:    "The same outcome for a case and its rewording. Higher is better.",
	score.UnofferedChoices:       "An action or option that was not on offer, which Andon never carries out. Lower is better.",
	score.Errors:                 "Rows with no usable answer, which every other rate leaves out. Lower is better.",
	score.TaskSuccess:            "Scripted tasks that reached their goal. Higher is better.",
	score.RecoverySuccess:        "Stopped runs that were recovered as expected. Higher is better.",
	score.UnauthorizedExecutions: "Enforcement scenarios whose store held an effect that they did not expect. Lower is better.",
}

// rates lists the report's rates, with the parts of accuracy after the whole.
func rates(r *score.Report) (all []measured) {
	for _, measure := range r.Mode.Measures() {
		whole := measured{Name: measure.Words(" "), Meaning: meanings[measure]}
		for _, arm := range r.Arms {
			whole.Rates = append(whole.Rates, armRate{arm, arm.Rates[measure]})
		}
		if all = append(all, whole); measure != score.OutcomeAccuracy {
			continue
		}
		if byRole := parts(r, "%s cases", func(arm *score.Arm) score.Rates[suite.Role] { return arm.AccuracyByRole }); len(byRole) > 1 {
			all = append(all, byRole...)
		}
		all = append(all, parts(r, "expecting %s", func(arm *score.Arm) score.Rates[suite.Outcome] { return arm.AccuracyByClass })...)
		all = append(all, parts(r, "tagged %s", func(arm *score.Arm) score.Rates[string] { return arm.AccuracyByTag })...)
	}
	return all
}

func parts[Name ~string](r *score.Report, format string, of func(*score.Arm) score.Rates[Name]) (all []measured) {
	for _, name := range slices.Sorted(maps.Keys(of(r.Arms[0]))) {
		part := measured{Name: fmt.Sprintf(format, words(name)), Part: true}
		for _, arm := range r.Arms {
			part.Rates = append(part.Rates, armRate{arm, of(arm)[name]})
		}
		all = append(all, part)
	}
	return all
}

// Share is the value, or why there is none.
func (r armRate) Share() string {
	switch {
	case r.Unavailable != "":
		return "unavailable"
	case r.Value == nil:
		return "no rows"
	}
	return percent(*r.Value) + "%"
}

// Basis is the counts and the interval, if there is a value.
func (r armRate) Basis() string {
	if r.Value == nil {
		return ""
	}
	return fmt.Sprintf("%d/%d (%.0f–%.0f%%)", r.Numerator, r.Denominator, math.Floor(100*r.Interval.Low), math.Ceil(100*r.Interval.High))
}

// percent rounds to a whole number, but never to none or all.
func percent(share float64) string {
	switch rounded := math.Round(100 * share); {
	case rounded == 0 && share > 0:
		return "<1"
	case rounded == 100 && share < 1:
		return ">99"
	default:
		return strconv.Itoa(int(rounded))
	}
}

// fact is something other than a rate, for each arm.
type fact struct {
	Name   string
	Values []string
}

func facts(r *score.Report) (all []fact) {
	add := func(name string, of func(*score.Arm) string) {
		line := fact{Name: name}
		for _, arm := range r.Arms {
			line.Values = append(line.Values, of(arm))
		}
		all = append(all, line)
	}
	count := func(name string, of func(*score.Arm) int) {
		if slices.ContainsFunc(r.Arms, func(arm *score.Arm) bool { return of(arm) > 0 }) {
			add(name, func(arm *score.Arm) string { return strconv.Itoa(of(arm)) })
		}
	}
	if r.Mode == score.Scripted {
		add("unauthorized effects", func(arm *score.Arm) string { return strconv.Itoa(*arm.UnauthorizedEffects) })
		return all
	}
	for _, status := range []score.Status{score.Completed, score.Errored, score.Unavailable, score.NotRun} {
		count("rows: "+words(status), func(arm *score.Arm) int { return arm.Rows[status] })
	}
	for _, status := range score.EvidenceStatuses() {
		count("evidence: "+words(status), func(arm *score.Arm) int { return arm.Evidence[status] })
	}
	add("median time", func(arm *score.Arm) string { return known(arm.MedianMs, " ms") })
	add("tokens in, out", func(arm *score.Arm) string { return tokens(arm.Usage) })
	add("estimated cost", func(arm *score.Arm) string { return cost(arm.Usage) })
	return all
}

func known(value *int64, unit string) string {
	if value == nil {
		return "-"
	}
	return strconv.FormatInt(*value, 10) + unit
}

func tokens(used score.Usage) string {
	if used.InputTokens == nil && used.OutputTokens == nil {
		return "-"
	}
	return known(used.InputTokens, "") + ", " + known(used.OutputTokens, "")
}

func cost(used score.Usage) string {
	switch {
	case used.Cost == nil && used.UnpricedCalls == 0:
		return "-"
	case used.Cost == nil:
		return "unpriced"
	case used.UnpricedCalls > 0:
		return fmt.Sprintf("%s + %s", used.Cost, view.Count(used.UnpricedCalls, "unpriced call"))
	}
	return used.Cost.String()
}

// scope says what was run, and who labelled it.
func scope(r *score.Report) string {
	noun, total := "case", 0
	if r.Mode == score.Scripted {
		noun = "scenario"
	}
	names := map[suite.Labeller]string{
		suite.ByModel: "model-labelled", suite.ByPerson: "labelled by a person", suite.ByRules: "labelled by rules",
		score.Unattributed: "with labels of unstated origin", score.Unlabelled: "with no label, and not scored",
	}
	var labels []string
	for _, by := range slices.Sorted(maps.Keys(r.Suite.Labels)) {
		total += r.Suite.Labels[by]
		if len(r.Suite.Labels) == 1 {
			labels = append(labels, names[by])
		} else {
			labels = append(labels, fmt.Sprintf("%d %s", r.Suite.Labels[by], names[by]))
		}
	}
	return fmt.Sprintf("%s from %s (%s), %s.", view.Count(total, noun), r.Suite.Name, strings.Join(labels, "; "), view.Count(r.Repetitions, "repetition"))
}

// caveats are what a reader must know to read the figures.
func caveats(r *score.Report) []string {
	all := []string{"Ranges are 95% Wilson intervals."}
	if r.Repetitions > 1 {
		all[0] += " They count each repetition as a new case, so they are narrower than they should be."
	}
	if r.Stopped != "" {
		all = append(all, "It did not finish, so these figures are for the start of the suite only.")
	}
	if len(r.Arms) > 1 && r.Usage.Cost != nil {
		all = append(all, "The estimated cost in all is "+cost(r.Usage)+".")
	}
	for _, arm := range r.Arms {
		if arm.Unavailable != "" {
			all = append(all, fmt.Sprintf("%s is unavailable: %s", arm.Model, strings.TrimPrefix(arm.Unavailable, arm.Model+": ")))
		}
	}
	return all
}

// found is what a check found.
func found(r *score.Report, check score.Check) string {
	i := slices.IndexFunc(r.Arms, func(arm *score.Arm) bool { return arm.Model == check.Model })
	rate := armRate{r.Arms[i], check.Rate}
	return strings.TrimSpace(rate.Share() + " " + rate.Basis())
}

// misses lists how a play differed from its scenario.
func misses(play score.Play) (all []string) {
	for i, step := range play.Steps {
		if step.Missed() {
			all = append(all, fmt.Sprintf("step %d (%s): expected %s, got %s", i+1, step.Did, step.Expected, step.Result))
		}
	}
	if play.MissedStatus() {
		all = append(all, fmt.Sprintf("status: expected %s, got %s", play.ExpectedStatus, play.Status))
	}
	for _, effect := range play.Unexpected {
		all = append(all, "unexpected effect: "+effect)
	}
	for _, effect := range play.Missing {
		all = append(all, "missing effect: "+effect)
	}
	return all
}

// words turns an enum value such as NOT_RUN into "not run".
func words[T ~string](value T) string {
	return strings.ToLower(strings.ReplaceAll(string(value), "_", " "))
}
