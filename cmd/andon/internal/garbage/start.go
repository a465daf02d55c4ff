package garbage

import (
	"os"
	"runtime"
	"runtime/debug"
)

// startPercent puts the first collection at 8 MB, where Go would put it at 4.
const startPercent = 200

// The libraries allocate nearly 4 MB as they start, so even the shortest command would pay for a collection.
// By main it would be too late. This package imports so little that Go initializes it before most of them.
//
//nolint:gochecknoinits // See above.
func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(startPercent)
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
