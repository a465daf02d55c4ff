package definition

import (
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

const (
	defaultLoopLimit     = 3
	defaultLimitPerPiece = 2
	defaultLimitPerOrder = 5
	defaultAutonomy      = domain.AutonomySuggest

	defaultScanEvery   = time.Minute
	defaultRefusals    = 3
	defaultRemindAfter = time.Hour

	defaultBackoff     = 2 * time.Second
	defaultLease       = 30 * time.Second
	defaultStartWithin = 10 * time.Minute
	defaultTimeout     = time.Hour
	defaultWithin      = 24 * time.Hour

	// maxCount bounds every limit and count.
	maxCount = 1_000_000
	// maxRounds bounds entries and retries, which can all happen within one transaction.
	maxRounds = 100
)

func defaultPrefer() []domain.Action {
	return []domain.Action{domain.ActionRetry, domain.ActionReroute, domain.ActionReplan, domain.ActionEscalate}
}

func defaultRetryOn() []domain.FailureClass {
	return []domain.FailureClass{domain.ClassRuntime, domain.ClassWorker}
}

func readDuration(v *document.Value, fallback time.Duration) time.Duration {
	return v.Duration(fallback, time.Millisecond, document.MaxDuration)
}
