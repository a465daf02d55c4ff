package allowance

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/andon/andon/internal/base/fault"
)

const (
	// A lane holds this many of the largest bodies, and this many times their size once they are parsed.
	largeBodies  = 32
	parsedBodies = 48
	// slowParseBytes is the weight from which parsing and checking a request may take long.
	slowParseBytes = 256 << 10
	// subscriptionBytes is shared by the subscriptions that weigh more than a usual one.
	subscriptionBytes      = 64 << 20
	usualSubscriptionBytes = 128 << 10
)

func (a *Allowance) laneOf(caller Caller) lane {
	if caller.Works {
		return a.lanes[Answers]
	}
	return a.lanes[Queries]
}

// ReadBody reads a request's body, whose length is negative if it is not known. Before it reads
// a large one it waits for room, which stays taken until ctx ends.
func (a *Allowance) ReadBody(ctx context.Context, body io.Reader, length int64) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(body, freeBytes+1))
	if err != nil || len(start) <= freeBytes {
		return start, err
	}
	size := a.config.BodyBytes
	if length >= 0 {
		size = min(size, int(length))
	}
	caller := a.config.Identify(ctx)
	room, err := a.laneOf(caller).bodies.take(ctx, caller, size, new(time.Duration))
	if err != nil {
		return nil, err
	}
	whole := bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), start...))
	_, err = whole.ReadFrom(body)
	context.AfterFunc(ctx, room.release)
	return whole.Bytes(), err
}

// Parse calls parse, in its turn and with room for a request that will weigh so many bytes once
// it is parsed. Unless it fails, the room stays taken until done is called, which may be more than once.
func (a *Allowance) Parse(ctx context.Context, weight int, parse func()) (done func(), err error) {
	if weight <= freeBytes {
		parse()
		return func() {}, nil
	}
	var (
		caller           = a.config.Identify(ctx)
		lane             = a.laneOf(caller)
		room, core, turn *part
		waited           time.Duration
	)
	room, err = lane.parsed.take(ctx, caller, weight, &waited)
	if err == nil && weight > slowParseBytes {
		core, err = a.cores.take(ctx, caller, 1, &waited)
		defer core.release()
	}
	if err == nil {
		turn, err = lane.turns.take(ctx, caller, 1, &waited)
		defer turn.release()
	}
	if err != nil {
		room.release()
		return nil, err
	}
	parse()
	return sync.OnceFunc(room.release), nil
}

// Subscribe takes room for a parsed request that is kept until ctx ends. That may be never, so nobody waits for it.
func (a *Allowance) Subscribe(ctx context.Context, weight int) error {
	if weight <= usualSubscriptionBytes {
		return nil
	}
	most := a.subscriptions.perCredential
	if weight <= most {
		if room := a.subscriptions.try(a.config.Identify(ctx), weight); room != nil {
			context.AfterFunc(ctx, room.release)
			return nil
		}
	}
	return fault.New(fault.LimitExceeded,
		"long subscriptions may keep at most %d bytes for one token, and %d for all; shorten this one, or complete another", most, subscriptionBytes)
}
