package work

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// keptRefusals is how many a card shows. The evidence has them all.
const keptRefusals = 20

// Mover is who sends a card somewhere.
type Mover int

// Supervisors are held to a stricter loop check than the rest.
const (
	ByStation Mover = iota
	BySupervisor
	ByPerson
)

// Refusal says why a destination would not take the card, or "" if it would.
func (p *Piece) Refusal(card *ent.Card, to definition.Route, by Mover) string {
	if to.Done {
		return ""
	}
	factory := p.Order.Definition
	if to.IsDoor() {
		neighbour := p.Order.factories.Neighbours[to.Factory]
		if neighbour == nil || !slices.Contains(neighbour.Definition.Intakes(), definition.Route{Workflow: to.Workflow, Station: to.Station}) {
			return "no such intake exists"
		}
		factory = neighbour.Definition
	}
	if unmet := unmetPrerequisite(factory.Station(to), card); unmet != "" {
		return unmet
	}
	if p.Entries[p.entryKey(to)] >= factory.LoopLimit {
		return fmt.Sprintf("this work has already entered it %d times, which is the loop limit", factory.LoopLimit)
	}
	if by == BySupervisor && to.Workflow != card.Workflow && slices.Contains(p.Left, to.Workflow) {
		return "a supervisor already moved this work out of " + to.Workflow
	}
	return ""
}

func unmetPrerequisite(station *definition.Station, card *ent.Card) string {
	if missing := missingFrom(card.Artifacts, station.Requires); missing != "" {
		return "it requires " + missing
	}
	if station.Accepts == nil {
		return ""
	}
	if holds, err := station.Accepts.Holds(subjectOf(card, card.Artifacts)); err != nil {
		return fmt.Sprintf("its condition `%s` has no answer: %v", station.Accepts.Text, err)
	} else if !holds {
		return fmt.Sprintf("its condition `%s` does not hold", station.Accepts.Text)
	}
	return ""
}

func subjectOf(card *ent.Card, artifacts domain.Artifacts) definition.Subject {
	seen := expression.Card{Title: card.Title, Input: card.Input, Workflow: card.Workflow, Station: card.Station}
	return definition.Subject{Card: seen, Artifacts: artifacts}
}

// missingFrom lists the names that have no value, or "" if all do.
func missingFrom(artifacts domain.Artifacts, names []string) string {
	present := func(name string) bool { return len(artifacts[name]) > 0 && string(artifacts[name]) != "null" }
	return strings.Join(slices.DeleteFunc(slices.Clone(names), present), ", ")
}

// entryKey names the factory too, since the count follows work through doors.
func (p *Piece) entryKey(station definition.Route) string {
	if !station.IsDoor() {
		station.Factory = p.Factory
	}
	return station.String()
}

// Refuse records a refused handoff, and returns the failure that it amounts to.
func (p *Piece) Refuse(card *ent.Card, destination, why string) domain.Failure {
	secrets := p.Order.Tx.Secrets()
	destination, why = domain.Excerpt(secrets.Text(destination)), secrets.Text(why)
	p.Refusals++
	card.Refusals = append(card.Refusals, domain.HandoffRefusal{Destination: destination, Reason: why, At: p.Order.Tx.Now})
	card.Refusals = card.Refusals[max(0, len(card.Refusals)-keptRefusals):]
	refused := store.Data{"destination": destination, "reasonDigest": evidence.Digest(why)}
	if !p.isPlace(card, definition.ParseRoute(destination, card.Workflow)) {
		// It is a worker's own text, which could never be erased from an event.
		refused["destination"], refused["destinationDigest"] = "", evidence.Digest(destination)
	}
	p.record(card, "handoff.refused", refused)
	return domain.Failure{Code: domain.CodeHandoffRefused, Message: fmt.Sprintf("%s refused the card: %s.", destination, why)}
}

// isPlace reports whether the factory's definition names a destination.
func (p *Piece) isPlace(card *ent.Card, to definition.Route) bool {
	if to.IsDoor() {
		station := p.Station(card)
		return station != nil && slices.Contains(station.WaysOut(), to)
	}
	return to.Done || p.Order.Definition.Station(to) != nil
}

// ForgetRefusals starts the count of refused handoffs again.
func (p *Piece) ForgetRefusals() { p.Refusals = 0 }

// Move sends a card along a route that does not refuse it.
func (p *Piece) Move(card *ent.Card, to definition.Route, by Mover, guidance string) {
	if by == BySupervisor && to.Workflow != card.Workflow {
		p.Left = append(p.Left, card.Workflow)
	}
	if by == ByStation {
		card.LastFailure, card.HoldsCaughtIn, card.ProbesFailed = nil, 0, 0
		forgetSetback(card)
	}
	p.moveOn(card, "Its card was moved to "+to.String()+".")
	p.record(card, "card.moved", store.Data{"from": placeOf(card).String(), "to": to.String()})
	card.Guidance = guidance
	switch {
	case to.Done:
		card.Status, card.StatusReason, card.Signals = domain.CardDone, "", nil
	case to.IsDoor():
		p.depart(card, to)
	default:
		p.Entries[p.entryKey(to)]++
		p.enter(card, to, p.Order.Tx.Now)
	}
}

// enter puts a card at a station with fresh retries, and starts it.
func (p *Piece) enter(card *ent.Card, station definition.Route, notBefore time.Time) {
	if earlier := slices.Index(card.Trail, station.String()); earlier >= 0 {
		// A signal about the work as it was says nothing about the work to be redone.
		card.Trail, card.Signals = card.Trail[:earlier], nil
	}
	card.Trail = append(card.Trail, station.String())
	card.Workflow, card.Station, card.Admitted = station.Workflow, station.Station, true
	card.RetriesUsed, card.FallbackUsed, card.OnFallback, card.Diverted, card.Children = 0, false, false, false, nil
	p.start(card, notBefore)
}

// admit enters a root card at its item's intake, if the intake takes it.
func (p *Piece) admit(card *ent.Card) {
	intake := placeOf(card)
	if why := p.Refusal(card, intake, ByStation); why != "" {
		p.fail(card, p.Refuse(card, intake.String(), why), false)
		return
	}
	p.Entries[p.entryKey(intake)]++
	p.enter(card, intake, p.Order.Tx.Now)
}

// handOn sends a card that has finished waiting along its station's next route.
func (p *Piece) handOn(card *ent.Card) {
	next := p.Station(card).Next
	if why := p.Refusal(card, next, ByStation); why != "" {
		p.fail(card, p.Refuse(card, next.String(), why), false)
		return
	}
	p.Move(card, next, ByStation, "")
}
