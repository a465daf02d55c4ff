package expression

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/types/ref"
)

// The price of a function that parses text, in CEL's units.
const (
	callCost     = 10
	bytesPerUnit = 4
)

// CostByLength charges each call of the named overloads by the length of the text that it is
// given. CEL would otherwise count a call as one step, however much it reads.
func CostByLength(overloads ...string) cel.EnvOption { return cel.Lib(lengthCosts(overloads)) }

type lengthCosts []string

func (lengthCosts) CompileOptions() []cel.EnvOption { return nil }

func (overloads lengthCosts) ProgramOptions() []cel.ProgramOption {
	var trackers []cost.TrackerOption
	for _, overload := range overloads {
		trackers = append(trackers, cost.OverloadTracker(overload, lengthCost))
	}
	return []cel.ProgramOption{cel.CostTrackerOptions(trackers...)}
}

func lengthCost(args []ref.Val, _ ref.Val) *uint64 {
	total := uint64(callCost)
	for _, arg := range args {
		text, _ := arg.Value().(string)
		total += uint64(len(text) / bytesPerUnit)
	}
	return &total
}
