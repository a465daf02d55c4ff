package definition

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/document"
)

// readRoute reads a way out of a station of the given workflow.
func (p *parser) readRoute(v *document.Value, workflow string) Route {
	text := v.Text()
	if !v.Present() || v.Faulty() {
		return Route{}
	}
	route := ParseRoute(text, workflow)
	switch {
	case route.Done:
	case strings.Contains(text, ":"):
		p.checkDoor(v, route)
	case p.checkStation(v, route) && route.Workflow != workflow:
		p.checkIntake(v, route)
	}
	return route
}

// readCalled reads an intake that a station of the given workflow calls.
func (p *parser) readCalled(v *document.Value, workflow string) Route {
	route := ParseRoute(v.Text(), workflow)
	switch {
	case route.Done || strings.Contains(v.Text(), ":"):
		v.Faultf("a call opens cards at intakes of this factory; write one as workflow/station")
	case p.checkStation(v, route):
		p.checkIntake(v, route)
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
	default:
		v.Unknown("station", route.Station, p.spellings(target, route.Station))
	}
	return false
}

// spellings lists what the author of a bare name that is no station may have meant: an
// intake of that name elsewhere, or else a station of this workflow, or done.
func (p *parser) spellings(here *layout, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var meant []string
		for workflow, other := range p.layouts {
			if other != here && other.intakes[name] && other.stations[name] {
				meant = append(meant, workflow+"/"+name)
			}
		}
		if meant == nil {
			meant = append(slices.Collect(maps.Keys(here.stations)), "done")
		}
		slices.Values(meant)(yield)
	}
}

func (p *parser) checkIntake(v *document.Value, route Route) {
	if target := p.layouts[route.Workflow]; target.intakesKnown && !target.intakes[route.Station] {
		v.Faultf("work enters a workflow only at an intake; add %q to the intakes of %q, or name one of them", route.Station, route.Workflow)
	}
}
