package transport

import (
	"context"
	"sync"

	"github.com/andon/andon/internal/base/fault"
)

// operationSet holds the operations in progress on one socket, by the client's IDs.
type operationSet struct {
	running sync.WaitGroup

	mu            sync.Mutex
	slots         map[string]*slot
	subscriptions int
}

// slot is one operation's place in the set.
type slot struct {
	cancel       context.CancelFunc
	subscription bool
}

func (o *operationSet) has(id string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.slots[id] != nil
}

// add takes a place under an unused ID, and returns the operation's context. Subscriptions
// are counted apart, so that a connection which is full of them can still query.
func (o *operationSet) add(ctx context.Context, id string, subscription bool, limit int) (context.Context, *slot, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case subscription && o.subscriptions >= limit:
		return nil, nil, fault.New(fault.LimitExceeded,
			"this connection is at its limit of %d subscriptions; complete one, or open another connection", limit)
	case !subscription && len(o.slots)-o.subscriptions >= limit:
		return nil, nil, fault.New(fault.LimitExceeded,
			"this connection is at its limit of %d queries and mutations in progress; wait for one to finish", limit)
	case subscription:
		o.subscriptions++
	}
	if o.slots == nil {
		o.slots = map[string]*slot{}
	}
	ctx, cancel := context.WithCancel(ctx)
	o.slots[id] = &slot{cancel: cancel, subscription: subscription}
	return ctx, o.slots[id], nil
}

// cancel ends an operation and frees its ID at once. An unknown ID is no error, since the
// client's complete may have crossed ours.
func (o *operationSet) cancel(id string) {
	o.mu.Lock()
	held := o.slots[id]
	o.mu.Unlock()
	if held != nil {
		held.cancel()
		o.release(id, held)
	}
}

// release frees an ID, unless it has passed to a newer operation.
func (o *operationSet) release(id string, held *slot) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.slots[id] != held {
		return
	}
	delete(o.slots, id)
	if held.subscription {
		o.subscriptions--
	}
}
