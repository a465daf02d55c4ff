package recovery

import (
	"maps"
	"slices"
)

// Codes lists the reason codes that this build knows, sorted.
func Codes() []Code { return slices.Sorted(maps.Keys(stopTable)) }
