package definition

import (
	"maps"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/keys"
)

func (p *parser) workflowKeys(w *Workflow) keys.Table {
	l := &layout{parser: p, workflow: w}
	intakes := keys.Set(routeType(l.readIntake)).NonEmpty("a workflow needs at least one intake, the station at which work enters it")
	stations := keys.Entries(nameType.Schema, keys.Numerous(l.stationKeys), func(s *Station) string { return s.Name }).
		NonEmpty("a workflow needs at least one station")
	return keys.Table{
		named(&w.Name),
		{Read: l.declare},
		keys.Field("intakes", &w.Intakes, intakes, "The stations at which work may enter.").Required(),
		p.last(keys.Field("stations", &w.Stations, stations, "[The steps of the work](#station), by name. None may be named `done`.").Required()),
		keys.Field("supervisor", &w.Supervisor, keys.Section(p.workflowSupervisorKeys),
			"Who is asked first about work that is stuck here. Without one or a specialist, it goes to the factory's supervisor."),
		keys.Field("specialists", &w.Specialists, keys.Section(p.specialistKeys),
			"Agents who are asked in the supervisor's place, by [class of failure](ladder.md#failure-classes)."),
		keys.Order("(order of exits)", func() []string { return RouteNames(w.Exits()) }),
	}
}

func (p *parser) workflowSupervisorKeys(s *Supervisor) keys.Table {
	return keys.Table{
		p.agentKey(&s.Agent),
		keys.Field("limitPerPiece", &s.LimitPerPiece, limitPerPiece,
			"How often it and the specialists together may be asked about one piece of work. `0` is never."),
	}
}

func (p *parser) specialistKeys(specialists *map[domain.FailureClass]string) keys.Table {
	table := keys.Table{{Read: func(*document.Value, document.Fields) { *specialists = map[domain.FailureClass]string{} }}}
	for _, class := range domain.FailureClasses() {
		set := func(agent string) {
			if agent != "" {
				(*specialists)[class] = agent
			}
		}
		name := strings.ToLower(string(class))
		row := keys.Key(name, (*specialists)[class], set, nameType.ReadBy(p.readAgent), "The agent for failures of the class `"+name+"`.")
		table = append(table, row.OmitDefault())
	}
	return table
}

// layout is what routes can lead to in one workflow. Every layout is read before any
// station, since routes may point forward.
type layout struct {
	*parser
	workflow          *Workflow
	fields            document.Fields
	stations, intakes map[string]bool
	// stationsKnown is false where a fault may hide some of them.
	stationsKnown, hasFaultyIntake bool
}

// declare notes the workflow and the names of its stations.
func (l *layout) declare(_ *document.Value, fields document.Fields) {
	l.layouts[l.workflow.Name] = l
	l.fields, l.stations, l.intakes = fields, map[string]bool{}, map[string]bool{}
	stations := fields.Require("stations")
	for _, entry := range stations.Entries() {
		if strings.EqualFold(entry.Key(), "done") {
			entry.KeyFaultf(`a station cannot be named "done", which is the route that finishes a card`)
		}
		l.stations[entry.Key()] = true
	}
	l.stationsKnown = len(l.stations) > 0 && !stations.Faulty()
}

func (l *layout) readIntake(v *document.Value) Route {
	name := strings.TrimPrefix(v.Text(), l.workflow.Name+"/")
	if l.stationsKnown && !l.stations[name] {
		v.Unknown("station", name, maps.Keys(l.stations))
	}
	if v.Faulty() {
		l.hasFaultyIntake = true
	} else {
		l.intakes[name], l.intakeWorkflows[name] = true, l.workflow.Name
	}
	return Route{Workflow: l.workflow.Name, Station: name}
}

// intakesKnown reports false where a fault may hide some of them.
func (l *layout) intakesKnown() bool { return !l.hasFaultyIntake && !l.fields.Get("intakes").Faulty() }
