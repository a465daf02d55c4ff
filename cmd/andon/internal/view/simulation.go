package view

import (
	"fmt"
	"slices"

	"github.com/andon/andon/internal/simulate"
)

// Simulation shows the path that a scenario took, how it ended, and each expectation beside what happened.
func Simulation(result *simulate.Result) string {
	var p page
	p.linef("TIME\tITEM\tSTATION\tWHAT HAPPENS")
	for _, step := range result.Path {
		p.linef("%s\t%s\t%s\t%s", step.Elapsed, title(step.Item), step.Station, step.Message)
	}
	p.section("%s", result.Summary)
	for _, item := range result.Items {
		p.linef("  %s\t%s", title(item.Key), words(item.Status))
	}
	if len(result.Inbox) > 0 {
		p.section("Left in the inbox:")
	}
	for _, entry := range result.Inbox {
		p.linef("  %s\t%s", words(entry.Kind), detail(entry.Summary))
	}
	if len(result.Notes) > 0 {
		p.section("Notes:")
	}
	for _, note := range result.Notes {
		p.linef("  %s", note)
	}
	p.expectations(result)
	return p.String()
}

func (p *page) expectations(result *simulate.Result) {
	if len(result.Expectations) == 0 {
		p.section("The scenario expects nothing, so nothing was checked.")
		return
	}
	p.section("CHECK\tOF\tEXPECTED\tACTUAL")
	for _, e := range result.Expectations {
		verdict := "FAIL"
		if e.Met {
			verdict = "ok"
		}
		p.linef("%s\t%s\t%s\t%s", verdict, title(e.Subject), e.Expected, e.Actual)
	}
	if result.Passed {
		p.section("Passed: %s met.", Count(len(result.Expectations), "expectation"))
	}
}

// SimulationFailure says, in part of a line, why a simulation did not pass.
func SimulationFailure(result *simulate.Result) string {
	if result.Ending == simulate.CutShort {
		return "the simulation was cut short, so it did not pass"
	}
	missed := slices.DeleteFunc(slices.Clone(result.Expectations), func(e simulate.Expectation) bool { return e.Met })
	return fmt.Sprintf("%d of %s not met; for %s it expected %s, and got %s",
		len(missed), Count(len(result.Expectations), "expectation"), missed[0].Subject, missed[0].Expected, missed[0].Actual)
}
