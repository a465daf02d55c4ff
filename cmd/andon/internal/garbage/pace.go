// Package garbage paces Go's collector for a server whose heap is small, and which allocates fast when it is busy.
package garbage

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	defaultPercent = 100
	// A busy server aims to collect no more often than this, and lets up to maxGarbage pile up for it.
	period     = 250 * time.Millisecond
	maxGarbage = 32 << 20
	// window is the least time over which it must have been busy, so that a burst grows nothing.
	window = time.Second
)

// Pace sets the collector's percentage anew about once a second, unless the operator has set GOGC.
// A fixed higher one would grow an idle server, and one with many subscribers, by as much.
func Pace() {
	if os.Getenv("GOGC") == "" {
		afterCollection(read())
	}
}

type reading struct {
	at              time.Time
	allocated, live uint64
}

func read() reading {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return reading{time.Now(), samples[0].Value.Uint64(), samples[1].Value.Uint64()}
}

func afterCollection(last reading) {
	// An object with a pointer is never allocated together with another, so the next collection finds it.
	runtime.AddCleanup(new(*int), func(last reading) {
		if now := read(); now.at.Sub(last.at) >= window {
			debug.SetGCPercent(percent(now.allocated-last.allocated, now.at.Sub(last.at), now.live))
			last = now
		}
		afterCollection(last)
	}, last)
}

func percent(allocated uint64, within time.Duration, live uint64) int {
	garbage := min(float64(allocated)*period.Seconds()/within.Seconds(), maxGarbage)
	return max(defaultPercent, int(100*garbage/float64(max(live, 1<<20))))
}
