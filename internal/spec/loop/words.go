package loop

import (
	"fmt"
	"strings"
)

// Describe gives the evidence for the loop that a call belongs to: a line for it, and one for each other call of its cycle.
func (w Watch) Describe(call Call) string {
	worst := w.worst(call)
	lines := []string{worst.String()}
	for _, e := range w.Seen {
		if e != worst && e.Streak > 0 && e.Times > 1 {
			lines = append(lines, "In between, "+e.String())
		}
	}
	return strings.Join(lines, "\n")
}

func (e ending) String() string {
	times := fmt.Sprintf("%d times", e.Times)
	if e.Times == 1 {
		times = "once"
	}
	if e.failed() {
		return fmt.Sprintf("%s failed the same way %s: %s.", e.Label, times, strings.TrimRight(e.Gist, ".:"))
	}
	return fmt.Sprintf("%s was done %s, and did not help.", e.Label, times)
}
