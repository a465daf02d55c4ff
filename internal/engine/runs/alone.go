package runs

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// StandsAlone reports whether an agent started the run itself. Such a run has no card and no lease.
func StandsAlone(run *ent.Run) bool { return run.Kind == domain.WorkerRun && run.CardID == "" }

// noteRequest shows that the holder of a run which stands alone is still there.
func noteRequest(run *ent.Run, now time.Time) {
	if StandsAlone(run) {
		run.SeenAt = new(now)
	}
}

// FollowPause has the live runs that stand alone in a locked factory follow its pause, or the end of it.
func FollowPause(ctx context.Context, tx *store.Tx, factory *ent.Factory) error {
	found, err := store.All(ctx, tx, tx.Run.Query().Where(
		entrun.Factory(factory.Name), entrun.StatusIn(domain.RunRunning, domain.RunPaused), entrun.OrderID(""), entrun.Held(!factory.Paused)))
	for _, run := range found {
		// The pause does not count as silence.
		run.Held, run.SeenAt = factory.Paused, new(tx.Now)
		if run.Status == domain.RunRunning {
			run.ReviewAt = new(tx.Now)
		}
	}
	return err
}
