package definition

import (
	"maps"
	"slices"

	"github.com/andon/andon/internal/base/fault"
)

// CheckModels returns a fault for the first model of each list that check refuses. It passes [RulesModel].
func (f *Factory) CheckModels(check func(model string) error) []fault.Fault {
	var faults []fault.Fault
	checkList := func(path string, models []string) {
		for _, model := range models {
			if model == RulesModel {
				continue
			}
			if err := check(model); err != nil {
				faults = append(faults, fault.Fault{Path: path, Message: err.Error()})
				return
			}
		}
	}
	checkList("model", f.Models)
	for _, name := range slices.Sorted(maps.Keys(f.Agents)) {
		checkList("agents."+name+".model", f.Agents[name].Models)
	}
	return faults
}
