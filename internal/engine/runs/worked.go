package runs

import (
	"time"

	"github.com/andon/andon/ent"
)

// Worked is how long a run has been running, without its time in a queue or paused.
func Worked(run *ent.Run, now time.Time) time.Duration {
	if run.WorkingSince == nil {
		return run.Worked
	}
	return run.Worked + now.Sub(*run.WorkingSince)
}
