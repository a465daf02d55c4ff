package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

// Threshold is the worst value that a rate may have.
type Threshold struct {
	Measure Measure `json:"measure"`
	Limit   float64 `json:"limit"`
}

// ParseThreshold reads a least or a greatest value, such as "outcome-accuracy=0.9" or "errors=5%".
func ParseThreshold(mode Mode, text string, least bool) (Threshold, error) {
	refuse := func(format string, args ...any) (Threshold, error) {
		return Threshold{}, fault.New(fault.InvalidInput, format, args...)
	}
	name, value, _ := strings.Cut(text, "=")
	name, measures := strings.TrimSpace(name), mode.Measures()
	names := make([]string, len(measures))
	for i, measure := range measures {
		names[i] = measure.Words("-")
	}
	i := slices.IndexFunc(measures, func(m Measure) bool {
		return strings.EqualFold(string(m), strings.NewReplacer("-", "", "_", "").Replace(name))
	})
	switch {
	case i < 0:
		return refuse("%s mode has no rate %.80q%s", mode, name, document.Suggest(name, names))
	case measures[i].moreIsBetter() && !least:
		return refuse("more %s is better, so give it a minimum", names[i])
	case !measures[i].moreIsBetter() && least:
		return refuse("fewer %s are better, so give them a maximum", names[i])
	}
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(value), "%")
	limit, err := decimal.NewFromString(digits)
	if isPercent {
		limit = limit.Shift(-2)
	}
	if err != nil || strings.ContainsAny(digits, "eE") || limit.IsNegative() || limit.GreaterThan(decimal.NewFromInt(1)) {
		return refuse("write %s=VALUE, with a value from 0 to 1 such as 0.9, or a percentage such as 90%%", names[i])
	}
	return Threshold{Measure: measures[i], Limit: limit.InexactFloat64()}, nil
}

func (t Threshold) String() string {
	bound := "at most"
	if t.Measure.moreIsBetter() {
		bound = "at least"
	}
	return fmt.Sprintf("%s %s %s%%", t.Measure.Words(" "), bound, decimal.NewFromFloat(t.Limit).Shift(2))
}

// Check is one threshold, held against one arm.
type Check struct {
	Threshold
	Model string `json:"model"`
	// Rate is null for an unavailable arm, and if nothing was measured. Neither passes.
	Rate   Rate `json:"rate"`
	Passed bool `json:"passed"`
}

func (t Threshold) check(arm *Arm) Check {
	check := Check{Threshold: t, Model: arm.Model, Rate: arm.Rates[t.Measure]}
	if value := check.Rate.Value; value != nil {
		check.Passed = *value == t.Limit || (*value > t.Limit) == t.Measure.moreIsBetter()
	}
	return check
}

// judge decides whether the report passes. Besides meeting the thresholds, it needs to have measured
// something, and each scenario whose rate has no threshold to have gone as expected.
func (r *Report) judge(thresholds []Threshold) {
	r.Checks, r.Failures = []Check{}, []string{}
	if r.Stopped != "" {
		r.Failures = append(r.Failures, r.Stopped)
	}
	if !slices.ContainsFunc(r.Arms, func(arm *Arm) bool { return arm.Unavailable == "" }) {
		r.Failures = append(r.Failures, "no model was available")
	}
	bounded := func(measure Measure) bool {
		return slices.ContainsFunc(thresholds, func(t Threshold) bool { return t.Measure == measure })
	}
	if missed := slices.DeleteFunc(slices.Clone(r.Plays), func(play Play) bool { return play.Passed || bounded(play.measure()) }); len(missed) > 0 {
		r.Failures = append(r.Failures, fmt.Sprintf("%d of %d scenarios did not go as expected", len(missed), len(r.Plays)))
	}

	// Otherwise a model that failed on nearly every case could pass on the few that it answered.
	if len(thresholds) > 0 && r.Mode != Scripted && !bounded(Errors) {
		thresholds = append(slices.Clone(thresholds), Threshold{Measure: Errors})
	}
	unmet := 0
	for _, arm := range r.Arms {
		for _, threshold := range thresholds {
			check := threshold.check(arm)
			if r.Checks = append(r.Checks, check); !check.Passed {
				unmet++
			}
		}
	}
	if unmet > 0 {
		r.Failures = append(r.Failures, fmt.Sprintf("%d of %d checks failed", unmet, len(r.Checks)))
	}
	r.Passed = len(r.Failures) == 0
}
