package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// complete ends the holder's turn. After the last turn it checks the result and moves the card, or returns why it cannot.
func (p *Piece) complete(card *ent.Card, run *ent.Run, route string) *domain.Failure {
	tx, station := p.Order.Tx, p.Station(card)
	// One member's "go on" does not overrule another's "send it back".
	if route != "" && definition.ParseRoute(route, card.Workflow) != station.Next {
		run.Route = route
	}
	if len(station.Crew) > 0 && !p.onFallback(card) {
		run.Served = append(run.Served, run.Queue)
		if p.nextQueue(card, run) != "" {
			tx.Record(run.ID, "turn.completed", store.Data{"queue": run.Queue})
			p.enqueue(card, run, tx.Now)
			return nil
		}
	}

	to, failure := p.checkResult(card, run)
	if failure == nil {
		runs.Complete(tx, run)
		p.Move(card, to, ByStation, "")
	}
	return failure
}

// checkResult returns where a run's result sends its card, or why it sends it nowhere.
func (p *Piece) checkResult(card *ent.Card, run *ent.Run) (definition.Route, *domain.Failure) {
	station := p.Station(card)
	if missing := missingFrom(run.Artifacts, station.Produces); missing != "" {
		return definition.Route{}, &domain.Failure{Code: domain.CodeMissingArtifact, Message: "The run did not produce " + missing + "."}
	}
	if failed := failedChecks(station.Checks, subjectOf(card, run.Artifacts)); failed != "" {
		return definition.Route{}, &domain.Failure{Code: domain.CodeCheckFailed, Message: failed}
	}
	// The work is sound, so the card keeps it even if it cannot move on.
	card.Artifacts = merged(card.Artifacts, run.Artifacts)

	to := station.Next
	if run.Route != "" {
		to = definition.ParseRoute(run.Route, card.Workflow)
	} else if to.IsZero() {
		return to, &domain.Failure{Code: domain.CodeNoRoute, Message: fmt.Sprintf("The station has no next, and the worker named none of its routes: %v.", station.Routes)}
	}
	why := fmt.Sprintf("it is not a route of %s", station.Route())
	if slices.Contains(station.WaysOut(), to) {
		why = p.Refusal(card, to, ByStation)
	}
	if why != "" {
		return to, new(p.Refuse(card, cmp.Or(to.String(), run.Route), why))
	}
	return to, nil
}

// failedChecks describes every check that does not pass, or returns "".
func failedChecks(checks []definition.Check, subject definition.Subject) string {
	var failed []string
	for _, check := range checks {
		if holds, err := check.Condition.Holds(subject); err != nil {
			failed = append(failed, fmt.Sprintf("The check %s has no answer: %v.", check.Name, err))
		} else if !holds {
			failed = append(failed, fmt.Sprintf("The check %s did not pass: %s.", check.Name, check.Condition.Text))
		}
	}
	return strings.Join(failed, " ")
}
