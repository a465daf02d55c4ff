package invariant

import (
	"context"
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	entalert "github.com/andon/andon/ent/alert"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/base/domain"
)

// checkWithheld requires of a queued run that it is kept from workers exactly when a hold covers its station and it is not
// the probe, or its factory has reached a cap.
func (l *ledger) checkWithheld() {
	for _, run := range l.runs.inOrder() {
		hold := l.holds[l.factory].On(run.Queue)
		switch held := hold != nil && hold.ProbeID != run.ID && (hold.Kind != domain.HoldFailures || slices.Contains(hold.Stations, run.Station)); {
		case run.Status != domain.RunQueued:
		case held && !run.Withheld:
			l.failf(OneProbe, run.ID, "can be claimed, and is not the probe of %s", hold.ID)
		case l.behind[l.factory]: // Taking a run asks the factory's own row.
		case l.capped[l.factory] != nil:
			if !run.Withheld {
				l.failf(WithinLimits, run.ID, "can be claimed, and its factory has reached a cap")
			}
		case !held && run.Withheld:
			l.failf(NeverStuck, run.ID, "is kept from workers, and no hold has it")
		}
	}
}

func (l *ledger) hasWithheldRun(piece *ent.Piece) bool {
	for _, run := range l.runs {
		if run.PieceID == piece.ID && run.Status == domain.RunQueued && run.Withheld {
			return true
		}
	}
	return false
}

// checkHolds requires that each open hold is its queue's only one, can end, and has the one alert and the one entry.
func (c *checker) checkHolds(ctx context.Context) error {
	entries, err := c.db.InboxEntry.Query().Where(inboxentry.KindEQ(domain.InboxHeldQueue), inboxentry.SettledAtIsNil()).
		Select(inboxentry.FieldSubjectID).Strings(ctx)
	if err != nil {
		return err
	}
	alerts, err := c.db.Alert.Query().Where(entalert.KindEQ(domain.AlertQueueHeld), entalert.ResolvedAtIsNil()).
		Select(entalert.FieldSubjectID).Strings(ctx)
	if err != nil {
		return err
	}
	open := map[string]bool{}
	for _, factory := range slices.Sorted(maps.Keys(c.holds)) {
		queues := map[string]bool{}
		for _, hold := range c.holds[factory] {
			switch {
			case hold.Ended:
				continue
			case queues[hold.Queue]:
				c.failf(OneProbe, hold.ID, "is a second hold on the queue %s", hold.Queue)
			case !slices.Contains(entries, hold.ID) || !slices.Contains(alerts, hold.ID):
				c.failf(OneProbe, hold.ID, "lacks its inbox entry or its alert")
			case hold.Kind != domain.HoldNoWorker && hold.NextTryAt == nil && hold.ProbeID == "":
				c.failf(NeverStuck, hold.ID, "has no probe, and no time for one")
			}
			open[hold.ID], queues[hold.Queue] = true, true
		}
	}
	for _, id := range slices.Concat(entries, alerts) {
		if !open[id] {
			c.failf(NeverStuck, id, "has ended, and its inbox entry or its alert has not")
		}
	}
	return nil
}
