package store

import (
	"slices"
	"sync"
	"time"
)

const (
	maxBatch = 64
	// postgresBatches is how many are under way at once, so that one is worked out while the database writes another.
	postgresBatches = 2
	// maxTurn is how long a batch keeps the next from starting. One that is slow, or waits for a lock, holds up no others for longer.
	maxTurn = 50 * time.Millisecond
)

// queue makes batches of the changes that arrive while all turns are taken. It never waits for a batch to fill.
type queue struct {
	mu sync.Mutex
	// free is how many more batches may be under way.
	free    int
	waiting []*member
}

// join returns a batch that the member's caller must commit and then release. It returns none if another caller has done so.
func (q *queue) join(m *member) (members []*member, release func()) {
	q.mu.Lock()
	if q.free > 0 {
		q.free--
		members = []*member{m}
	} else {
		m.turn = make(chan []*member, 1)
		q.waiting = append(q.waiting, m)
	}
	q.mu.Unlock()
	if members == nil {
		if members = <-m.turn; members == nil {
			return nil, nil
		}
	}
	overdue := time.AfterFunc(maxTurn, q.next)
	return members, func() {
		if overdue.Stop() {
			q.next()
		}
		for _, other := range members[1:] {
			close(other.turn)
		}
	}
}

// next passes a turn on.
func (q *queue) next() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.free++
		return
	}
	members := slices.Clone(q.waiting[:min(len(q.waiting), maxBatch)])
	q.waiting = slices.Delete(q.waiting, 0, len(members))
	members[0].turn <- members
}
