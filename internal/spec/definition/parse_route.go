package definition

import (
	"iter"
	"maps"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/keys"
)

func routeType(read func(*document.Value) Route) keys.Type[Route] {
	return keys.Scalar(read, Route.String, keys.Schema{Type: "string", MinLength: new(1)})
}

// readRoute reads a way out of one of the workflow's stations.
func (l *layout) readRoute(v *document.Value) Route {
	text := v.Text()
	if !v.Present() || v.Faulty() {
		return Route{}
	}
	route := ParseRoute(text, l.workflow.Name)
	switch {
	case route.Done:
	case strings.Contains(text, ":"):
		l.checkDoor(v, route)
	case l.checkStation(v, route) && route.Workflow != l.workflow.Name:
		l.checkIntake(v, route)
	}
	return route
}

// readCalled reads an intake that one of the workflow's stations calls.
func (l *layout) readCalled(v *document.Value) Route {
	route := ParseRoute(v.Text(), l.workflow.Name)
	switch {
	case route.Done || strings.Contains(v.Text(), ":"):
		v.Faultf("a call opens cards at intakes of this factory; write one as workflow/station")
	case l.checkStation(v, route):
		l.checkIntake(v, route)
	}
	return route
}

// checkDoor checks only the shape, since the other factory can change at any time.
func (p *parser) checkDoor(v *document.Value, door Route) {
	switch {
	case door.String() != v.Text() || CheckName(door.Factory) != nil || CheckName(door.Workflow) != nil || CheckName(door.Station) != nil:
		v.Faultf("%.80q is not a door: write one as factory:workflow/station", v.Text())
	case door.Factory == p.factory.Name:
		v.Faultf("a door leads into another factory; within this one, write %q", door.Workflow+"/"+door.Station)
	}
}

// checkStation reports whether the route is known to lead to a station.
func (p *parser) checkStation(v *document.Value, route Route) bool {
	target := p.layouts[route.Workflow]
	switch {
	case target == nil:
		v.Unknown("workflow", route.Workflow, maps.Keys(p.layouts))
	case target.stations[route.Station]:
		return true
	case !target.stationsKnown:
	case strings.Contains(v.Text(), "/"):
		v.Unknown("station", route.Station, maps.Keys(target.stations))
	case p.intakeWorkflows[route.Station] != "":
		v.Faultf("unknown station %.80q; did you mean %.160q?", route.Station, p.intakeWorkflows[route.Station]+"/"+route.Station)
	default:
		v.Unknown("station", route.Station, target.bareRoutes())
	}
	return false
}

// bareRoutes lists the routes that need no workflow in front of them.
func (l *layout) bareRoutes() iter.Seq[string] {
	return func(yield func(string) bool) {
		if yield("done") {
			maps.Keys(l.stations)(yield)
		}
	}
}

func (p *parser) checkIntake(v *document.Value, route Route) {
	if target := p.layouts[route.Workflow]; target.intakesKnown() && !target.intakes[route.Station] {
		v.Faultf("work enters a workflow only at an intake; add %q to the intakes of %q, or name one of them", route.Station, route.Workflow)
	}
}
