package runs

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// NoteActivity starts a running run's limit on silence afresh, since it has printed, acted or spent.
func NoteActivity(run *ent.Run, now time.Time) {
	if run.Silence > 0 && run.Status == domain.RunRunning {
		run.SilentAt = new(now.Add(run.Silence))
	}
}

// FellSilent reports whether the run reached its limit on silence while it could have been heard.
func FellSilent(ctx context.Context, tx *store.Tx, run *ent.Run) (bool, error) {
	return passedInService(ctx, tx, run, run.SilentAt, entrun.SilentAtLTE(tx.Now))
}
