package store

import (
	"slices"
	"sync"
	"time"
)

const (
	maxBatch = 64
	// crowd is how many must wait before a second batch starts beside the first. Fewer do better to share the next.
	crowd = 16
	// maxTurn is how long a batch keeps the next from starting. One that is slow, or waits for a lock, holds up no others for longer.
	maxTurn = 50 * time.Millisecond
)

// Kind groups changes that send the same statements. On PostgreSQL each kind has batches of
// its own, so one is worked out while the database writes another, and few wait for the same lock.
type Kind int

// The kinds.
const (
	Attempts Kind = iota
	Claims
	// Reports are of what has been done: receipts, heartbeats and the ends of runs.
	Reports
	kinds
)

// newQueues gives all kinds one queue on SQLite, where they share the one writer's commits.
func newQueues(sqlite bool) (queues [kinds]*queue) {
	for kind := range queues {
		if queues[kind] = queues[0]; !sqlite || kind == 0 {
			queues[kind] = &queue{overlap: !sqlite}
		}
	}
	return queues
}

// queue makes a batch of the changes that arrive while another has the turn. It never waits for a batch to fill.
type queue struct {
	// overlap lets two batches be under way.
	overlap bool

	mu       sync.Mutex
	underWay int
	waiting  []*member
}

// join returns a batch that the member's caller must commit and then release. It returns none if another caller has done so.
func (q *queue) join(m *member) (members []*member, release func()) {
	m.turn = make(chan []*member, 1)
	q.mu.Lock()
	q.waiting = append(q.waiting, m)
	q.start()
	q.mu.Unlock()
	if members = <-m.turn; members == nil {
		return nil, nil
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

// next passes the turn on.
func (q *queue) next() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.underWay--
	q.start()
}

// start gives those who wait a turn, if one is due.
func (q *queue) start() {
	if first, second := q.underWay == 0 && len(q.waiting) > 0, q.underWay == 1 && q.overlap && len(q.waiting) >= crowd; !first && !second {
		return
	}
	members := slices.Clone(q.waiting[:min(len(q.waiting), maxBatch)])
	q.waiting = slices.Delete(q.waiting, 0, len(members))
	q.underWay++
	members[0].turn <- members
}
