package gate

import (
	"context"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
)

// putOff answers an attempt whose model may not be called for now, since its factory is paused or has reached a cap.
// That is no fault of the run's, so no person is asked about it.
func (a *lockedAttempt) putOff(ctx context.Context, why string) error {
	if runs.StandsAlone(a.run) {
		a.reject(why + " This action needs a model's answer, so propose it again after that.")
		return nil
	}
	err := a.Work.SetAside(ctx, a.tx, a.run, why)
	a.Verdict, a.Stop = domain.VerdictStopped, a.run.Stop
	return err
}
