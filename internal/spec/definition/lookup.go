package definition

import "slices"

// Workflow returns the workflow of that name, or nil.
func (f *Factory) Workflow(name string) *Workflow {
	for _, workflow := range f.Workflows {
		if workflow.Name == name {
			return workflow
		}
	}
	return nil
}

// Station returns the station of this factory that the route names, or nil.
func (f *Factory) Station(route Route) *Station {
	if workflow := f.Workflow(route.Workflow); workflow != nil {
		for _, station := range workflow.Stations {
			if station.Name == route.Station {
				return station
			}
		}
	}
	return nil
}

// Stations lists the stations of every workflow, as declared.
func (f *Factory) Stations() []*Station {
	var stations []*Station
	for _, workflow := range f.Workflows {
		stations = append(stations, workflow.Stations...)
	}
	return stations
}

// Intakes lists the intakes of every workflow, as declared.
func (f *Factory) Intakes() []Route {
	var intakes []Route
	for _, workflow := range f.Workflows {
		intakes = append(intakes, workflow.Intakes...)
	}
	return intakes
}

// IntakeNames is [Factory.Intakes] as "workflow/station".
func (f *Factory) IntakeNames() []string { return RouteNames(f.Intakes()) }

// Neighbours lists the factories that this one has doors into, sorted.
func (f *Factory) Neighbours() []string {
	var names []string
	for _, station := range f.Stations() {
		for _, route := range station.WaysOut() {
			if route.IsDoor() {
				names = append(names, route.Factory)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SignalsFrom lists, sorted, the signals that are waited for in a workflow and in those that its routes lead to.
func (f *Factory) SignalsFrom(workflow string) []string {
	var signals []string
	reached := []string{workflow}
	for i := 0; i < len(reached); i++ {
		for _, station := range f.Workflow(reached[i]).Stations {
			if station.Wait != nil {
				signals = append(signals, station.Wait.Signal)
			}
			for _, route := range station.WaysOut() {
				if route.IsStation() && !slices.Contains(reached, route.Workflow) {
					reached = append(reached, route.Workflow)
				}
			}
		}
	}
	slices.Sort(signals)
	return slices.Compact(signals)
}

// Queues lists, sorted, every queue that a station names.
func (f *Factory) Queues() []string {
	var queues []string
	for _, workflow := range f.Workflows {
		for _, station := range workflow.Stations {
			if queues = append(queues, station.Roster()...); station.Fallback != "" {
				queues = append(queues, station.Fallback)
			}
		}
	}
	slices.Sort(queues)
	return slices.Compact(queues)
}

// Exits lists the routes of the workflow's stations that leave it but stay in the factory, as declared.
func (w *Workflow) Exits() []Route {
	var exits []Route
	for _, station := range w.Stations {
		for _, route := range station.Routes {
			if route.IsStation() && route.Workflow != w.Name && !slices.Contains(exits, route) {
				exits = append(exits, route)
			}
		}
	}
	return exits
}

// IsLastTurn reports whether only waits lie between a queue's turn at a station and the end of the work.
func (f *Factory) IsLastTurn(at Route, queue string) bool {
	station := f.Station(at)
	if station == nil {
		return false
	}
	if crew := station.Crew; slices.Contains(crew, queue) && crew[len(crew)-1] != queue {
		return false
	}
	for range f.Stations() { // Waits may form a circle.
		if station.Next.Done {
			return true
		}
		if station = f.Station(station.Next); station == nil || station.Wait == nil {
			return false
		}
	}
	return false
}

// Route returns the route that leads to this station.
func (s *Station) Route() Route { return Route{Workflow: s.Workflow, Station: s.Name} }

// WaysOut lists Next, if there is one, and then Routes.
func (s *Station) WaysOut() []Route {
	if s.Next.IsZero() {
		return s.Routes
	}
	return append([]Route{s.Next}, s.Routes...)
}

// Roster lists the queues that take a turn in one run. It is empty for a wait or a call.
func (s *Station) Roster() []string {
	if s.Queue != "" {
		return []string{s.Queue}
	}
	return s.Crew
}
