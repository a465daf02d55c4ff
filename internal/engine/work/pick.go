package work

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
)

// readAheadFor is how long one read of a busy queue serves the requests that follow it. A run that
// returns to the head of the queue can be passed over for no longer.
const readAheadFor = 50 * time.Millisecond

// picking is what this replica's requests for one queue share. It only keeps them from trying
// for the same run: the piece's lock decides who gets one.
type picking struct {
	// requests counts those that are picking, or trying for the run that they picked. reads counts the reads that have begun.
	requests, reads int
	tried           map[string]bool
	// outdated is set when a run that was picked could not be taken. Those behind it may have gone too.
	outdated bool

	// turn is held while picking. It guards the runs that the last read found and nobody has picked, oldest first.
	turn  sync.Mutex
	found []*ent.Run
	// all is set if that read found the whole queue.
	all    bool
	readAt time.Time
}

// pickings has one for each queue that has requests.
type pickings struct {
	mu      sync.Mutex
	byQueue map[string]*picking
}

func (ps *pickings) with(use func()) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	use()
}

// pick returns the oldest run in the queue that no other request on this replica is trying for, or nil. Call done after
// trying for it. Requests that overlap share their reads of the queue, but only a read that began after a request
// can tell it that there is no run.
func (s *Service) pick(ctx context.Context, request TakeRequest) (run *ent.Run, done func(missed bool), err error) {
	ps, key := &s.pickings, queueKey(request.Factory, request.Queue)
	var (
		p        *picking
		arrived  int
		outdated bool
	)
	ps.with(func() {
		if ps.byQueue == nil {
			ps.byQueue = map[string]*picking{}
		}
		if p = ps.byQueue[key]; p == nil {
			p = &picking{tried: map[string]bool{}}
			ps.byQueue[key] = p
		}
		p.requests++
		arrived, outdated = p.reads, p.outdated
	})
	done = func(missed bool) {
		ps.with(func() {
			p.outdated = p.outdated || missed
			if run != nil {
				delete(p.tried, run.ID)
			}
			if p.requests--; p.requests == 0 {
				delete(ps.byQueue, key)
			}
		})
	}

	p.turn.Lock()
	defer p.turn.Unlock()
	usable := len(p.found) > 0 || p.all
	if p.reads == arrived { // The last read began before this request.
		usable = len(p.found) > 0 && !outdated && s.Store.Now().Sub(p.readAt) < readAheadFor
	}
	if !usable {
		err = s.readQueue(ctx, request, p)
	}
	if len(p.found) > 0 {
		run, p.found = p.found[0], p.found[1:]
		ps.with(func() { p.tried[run.ID] = true })
	}
	if len(p.found) > 0 {
		s.Waiters.WakeHere(key)
	}
	return run, done, err
}

// isOffered is the condition of [Service.readQueue], for a run that is locked.
func isOffered(run *ent.Run, queue string, now time.Time) bool {
	return run.Status == domain.RunQueued && run.Queue == queue && !run.Held && !run.Withheld && !run.AvailableAt.After(now)
}

// readQueue finds a run for each request, and as many for those that will follow.
func (s *Service) readQueue(ctx context.Context, request TakeRequest, p *picking) error {
	var (
		tried map[string]bool
		limit = 4
	)
	s.pickings.with(func() {
		p.reads, p.outdated = p.reads+1, false
		for tried = maps.Clone(p.tried); limit < 2*p.requests; {
			limit *= 2 // Each limit is a statement to prepare.
		}
	})
	p.readAt = s.Store.Now()
	oldest, err := s.Store.Read.Run.Query().Where(
		entrun.Factory(request.Factory), entrun.StatusEQ(domain.RunQueued), entrun.Queue(request.Queue),
		entrun.Held(false), entrun.Withheld(false), entrun.AvailableAtLTE(p.readAt),
	).Order(ent.Asc(entrun.FieldCreatedAt, entrun.FieldID)).
		Select(entrun.FieldFactory, entrun.FieldOrderID, entrun.FieldPieceID, entrun.FieldCardID, entrun.FieldQueue).Limit(limit).All(ctx)
	p.all = err == nil && len(oldest) < limit
	p.found = slices.DeleteFunc(oldest, func(run *ent.Run) bool { return tried[run.ID] })
	return err
}
