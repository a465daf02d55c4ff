package definition

import (
	"maps"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// layout is what routes can lead to in one workflow. Every layout is read before any
// station, since routes may point forward.
type layout struct {
	workflow *Workflow
	entries  []*document.Value
	stations map[string]bool
	intakes  map[string]bool
	// stationsKnown and intakesKnown are false where a fault may hide some of them.
	stationsKnown, intakesKnown bool
}

func (p *parser) readWorkflows() []*Workflow {
	var workflows []*Workflow
	p.layouts, p.homes = map[string]*layout{}, map[string]string{}
	for _, entry := range p.workflows.Entries() {
		p.layouts[entry.Key()] = p.readLayout(entry)
		workflows = append(workflows, p.layouts[entry.Key()].workflow)
	}
	for _, workflow := range workflows {
		for _, entry := range p.layouts[workflow.Name].entries {
			workflow.Stations = append(workflow.Stations, p.readStation(entry, workflow.Name))
		}
	}
	return workflows
}

func (p *parser) readLayout(v *document.Value) *layout {
	fields := v.Fields("intakes", "stations", "supervisor", "specialists")
	l := &layout{stations: map[string]bool{}, intakes: map[string]bool{}, workflow: &Workflow{
		Name:        readKey(v),
		Supervisor:  p.supervisor(fields.Get("supervisor").Fields("agent", "limitPerPiece")),
		Specialists: p.readSpecialists(fields.Get("specialists")),
	}}

	stations := fields.Require("stations")
	if l.entries = stations.Entries(); len(l.entries) == 0 {
		stations.Faultf("a workflow needs at least one station")
	}
	for _, entry := range l.entries {
		l.stations[entry.Key()] = true
	}
	l.stationsKnown = !stations.Faulty()

	intakes := fields.Require("intakes")
	if len(intakes.Items()) == 0 {
		intakes.Faultf("a workflow needs at least one intake, the station at which work enters it")
	}
	l.intakesKnown = !intakes.Faulty()
	l.workflow.Intakes = readDistinct(intakes, l.readIntake)
	for _, intake := range l.workflow.Intakes {
		p.homes[intake.Station] = intake.Workflow
	}
	return l
}

func (l *layout) readIntake(v *document.Value) Route {
	name := strings.TrimPrefix(v.Text(), l.workflow.Name+"/")
	if l.stationsKnown && !l.stations[name] {
		v.Unknown("station", name, maps.Keys(l.stations))
	}
	l.intakes[name] = true
	l.intakesKnown = l.intakesKnown && !v.Faulty()
	return Route{Workflow: l.workflow.Name, Station: name}
}

func (p *parser) readSpecialists(v *document.Value) map[domain.FailureClass]string {
	fields := v.Fields(document.Lowered(domain.FailureClasses())...)
	specialists := map[domain.FailureClass]string{}
	for _, class := range domain.FailureClasses() {
		if agent := p.agent(fields.Get(strings.ToLower(string(class)))); agent != "" {
			specialists[class] = agent
		}
	}
	return specialists
}
