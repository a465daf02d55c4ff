package definition

import "strings"

// Route is a way out of a station. The zero Route is no route.
type Route struct {
	// Factory is set only for a door into another factory.
	Factory  string
	Workflow string
	Station  string
	// Done is the way out of the work altogether.
	Done bool
}

// ParseRoute reads "done", "station", "workflow/station" or "factory:workflow/station".
// A bare station is taken to be in workflow. It does not check that the route exists.
func ParseRoute(text, workflow string) Route {
	if strings.EqualFold(text, "done") {
		return Route{Done: true}
	}
	var route Route
	if factory, rest, ok := strings.Cut(text, ":"); ok {
		route.Factory, text = factory, rest
	}
	route.Workflow, route.Station = workflow, text
	if other, station, ok := strings.Cut(text, "/"); ok {
		route.Workflow, route.Station = other, station
	}
	return route
}

// IsZero reports whether r is no route.
func (r Route) IsZero() bool { return r == Route{} }

// IsDoor reports whether r leads into another factory.
func (r Route) IsDoor() bool { return r.Factory != "" }

// IsStation reports whether r leads to a station of this factory.
func (r Route) IsStation() bool { return r.Station != "" && !r.IsDoor() }

// String prints the route in full, with its workflow.
func (r Route) String() string {
	switch {
	case r.IsZero():
		return ""
	case r.Done:
		return "done"
	case r.IsDoor():
		return r.Factory + ":" + r.Workflow + "/" + r.Station
	default:
		return r.Workflow + "/" + r.Station
	}
}

// RouteNames prints each route in full.
func RouteNames(routes []Route) []string {
	var names []string
	for _, route := range routes {
		names = append(names, route.String())
	}
	return names
}
