package simulate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/engine/configure"
	"github.com/andon/andon/internal/spec/definition"
)

// A stand-in takes any card, and keeps it for longer than a simulation lasts.
const (
	standInFactory  = `{"format": 1, "name": %q, "scan": {"every": "365d"}, "workflows": {%s}}`
	standInWorkflow = `%q: {"intakes": %s, "stations": {%s}}`
	standInStation  = `%q: {"wait": {"signal": "never", "within": "365d"}, "next": "done"}`
)

// openDoors applies a stand-in for each factory that this one has a door into.
func (s *simulation) openDoors(ctx context.Context) error {
	intakes := map[string]map[string][]string{}
	for _, station := range s.factory.Stations() {
		for _, door := range station.WaysOut() {
			// No factory can have a station named "done".
			if !door.IsDoor() || definition.ParseRoute(door.Station, "").Done {
				continue
			}
			if intakes[door.Factory] == nil {
				intakes[door.Factory] = map[string][]string{}
			}
			intakes[door.Factory][door.Workflow] = append(intakes[door.Factory][door.Workflow], door.Station)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(intakes)) {
		if _, err := s.engine.Factories.Apply(ctx, configure.Draft{Source: standIn(name, intakes[name])}, nil); err != nil {
			return fmt.Errorf("stand in for the factory %s: %w", name, err)
		}
	}
	return nil
}

func standIn(name string, intakes map[string][]string) string {
	var workflows []string
	for workflow, names := range intakes {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		var stations []string
		for _, station := range names {
			stations = append(stations, fmt.Sprintf(standInStation, station))
		}
		workflows = append(workflows, fmt.Sprintf(standInWorkflow, workflow, encode(names), strings.Join(stations, ", ")))
	}
	return fmt.Sprintf(standInFactory, name, strings.Join(workflows, ", "))
}
