package runs

import (
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// NoteActivity starts a running run's limit on silence afresh, since it has printed, acted or spent.
func NoteActivity(run *ent.Run, now time.Time) {
	if run.Silence > 0 && run.Status == domain.RunRunning {
		run.SilentAt = new(now.Add(run.Silence))
	}
}
