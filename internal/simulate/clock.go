package simulate

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/inboxentry"
	entrun "github.com/andon/andon/ent/run"
)

// clock is virtual time. It jumps from one deadline to the next.
type clock struct {
	elapsed time.Duration
	// A scan can find something new only after a step, or once a deadline has passed.
	stepsScanned   int
	passedDeadline bool
}

func start() time.Time { return time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC) }

func (c *clock) now() time.Time { return start().Add(c.elapsed) }

// sweep has the engine act on the deadlines that have passed, of which the scan's is one.
func (s *simulation) sweep(ctx context.Context) error {
	due, err := s.nextScan(ctx)
	if err != nil {
		return err
	}
	if !due.After(s.now()) {
		s.stepsScanned, s.passedDeadline = len(s.steps), false
	}
	return s.engine.Sweep(ctx)
}

func (s *simulation) nextScan(ctx context.Context) (time.Time, error) {
	row, err := s.engine.Store.Read.Factory.Query().Where(entfactory.Name(s.factory.Name)).Only(ctx)
	if err != nil {
		return time.Time{}, err
	}
	return row.ScanDueAt, nil
}

// advance moves the clock to the next moment at which anything can happen, or says why there is none.
func (s *simulation) advance(ctx context.Context) (Ending, error) {
	order, err := s.engine.Store.Read.WorkOrder.Get(ctx, s.orderID)
	if err != nil || !order.Status.Live() {
		return AtRest, err
	}
	deadlines, err := s.deadlines(ctx)
	if err != nil {
		return "", err
	}
	scan, err := s.nextScan(ctx)
	if err != nil {
		return "", err
	}
	if s.passedDeadline || len(s.steps) > s.stepsScanned {
		deadlines = append(deadlines, scan)
	}
	if len(deadlines) == 0 {
		return AtRest, nil
	}
	next := slices.MinFunc(deadlines, time.Time.Compare)
	if next.Sub(start()) > s.until {
		return TimeUp, nil
	}
	// Of the scans that can find nothing, only the last runs. It keeps the later ones on schedule.
	if lastScan := scan.Add(next.Sub(scan).Truncate(s.factory.Scan.Every)); scan.Before(next) && lastScan.Before(next) {
		next = lastScan
	}
	// The engine reads whole microseconds, and must find the deadline passed.
	s.elapsed, s.passedDeadline = (next.Sub(start()) + time.Microsecond - 1).Truncate(time.Microsecond), true
	return "", nil
}

// deadlines lists the moments to come at which the engine or the script has something to do.
func (s *simulation) deadlines(ctx context.Context) ([]time.Time, error) {
	moments := s.scriptedMoments()
	runs, err := s.engine.Store.Read.Run.Query().Where(entrun.OrderID(s.orderID), entrun.EndedAtIsNil()).
		Select(entrun.FieldAvailableAt, entrun.FieldDueAt, entrun.FieldLeaseExpiresAt, entrun.FieldSilentAt).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		moments = append(moments, &run.AvailableAt, run.DueAt, run.LeaseExpiresAt, run.SilentAt)
	}
	waiting, err := s.waitingCards(ctx)
	if err != nil {
		return nil, err
	}
	for _, card := range waiting {
		moments = append(moments, card.DueAt)
	}
	holds, err := s.holds(ctx)
	if err != nil {
		return nil, err
	}
	for _, hold := range holds {
		moments = append(moments, hold.NextTryAt)
	}
	capped, err := s.capHold(ctx)
	if err != nil {
		return nil, err
	}
	if capped != nil {
		moments = append(moments, &capped.Until)
	}
	inbox, err := s.inbox(ctx)
	for _, entry := range inbox {
		moments = append(moments, new(entry.CreatedAt.Add(s.factory.Scan.RemindAfter)))
	}

	var ahead []time.Time
	for _, moment := range moments {
		if moment != nil && moment.After(s.now()) {
			ahead = append(ahead, *moment)
		}
	}
	return ahead, err
}

// scriptedMoments lists when the script's parts act next. Some may be nil.
func (s *simulation) scriptedMoments() []*time.Time {
	moments := []*time.Time{s.choosesAt}
	for _, active := range s.running {
		moments = append(moments, active.endsAt, active.heartbeatAt)
	}
	for _, signal := range s.signals {
		moments = append(moments, &signal.comesAt)
	}
	return moments
}

func (s *simulation) waitingCards(ctx context.Context) ([]*ent.Card, error) {
	return s.engine.Store.Read.Card.Query().Where(entcard.OrderID(s.orderID), entcard.DueAtNotNil()).Order(ent.Asc(entcard.FieldID)).All(ctx)
}

func (s *simulation) inbox(ctx context.Context) ([]*ent.InboxEntry, error) {
	return s.engine.Store.Read.InboxEntry.Query().
		Where(inboxentry.Factory(s.factory.Name), inboxentry.SettledAtIsNil()).Order(ent.Asc(inboxentry.FieldID)).All(ctx)
}
