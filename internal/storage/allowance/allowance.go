// Package allowance shares a replica's memory, cores and read connections among its callers, so
// that no request, and no one caller's requests, can hurt the others.
//
// An operation counts what it loads and encodes on a [Meter]. While it is small it runs beside
// others. Once it is large it first reserves all that it could come to need, and takes turns on
// half of the cores. A change itself is never metered, only the reading of its answer.
package allowance

import (
	"context"
	"math"
	"runtime"
	"time"

	"github.com/andon/andon/internal/base/fault"
)

// Connections is how many operations of one [Lane] run at once, each on one connection at most.
const Connections = 4

const (
	// freeBytes is what a request or an answer may take with no waiting at all. A heartbeat takes less.
	freeBytes = 32 << 10
	// An operation is small until it has taken either of these.
	smallBytes = 1 << 20
	smallTime  = 100 * time.Millisecond
	// smallOperations is how many may be under way in a lane.
	smallOperations = 32
	// minLargeOperations fit in a lane, so that one fits beside a token's share.
	minLargeOperations = 4
	// turnTime is how long an operation runs before it lets those who wait go first.
	turnTime = 20 * time.Millisecond
	// patience bounds all the waits of one operation together.
	patience = 30 * time.Second
)

// Config is what an [Allowance] needs. Every field is required.
type Config struct {
	// BodyBytes is the size of the largest request.
	BodyBytes int
	// OperationBytes and OperationTime bound one operation. Waiting for others does not count.
	OperationBytes int
	OperationTime  time.Duration
	// SharedBytes bounds the large operations of a lane together. It is raised to hold four.
	SharedBytes int
	// Identify says whose request a context is.
	Identify func(ctx context.Context) Caller
}

// Caller is whose share a request takes from.
type Caller struct {
	Token string
	// Credential tells apart those who act under one token. It is empty for the token itself.
	Credential string
	// Works is set for a caller that does work, whose requests never wait behind those of one that does not.
	Works bool
}

// Lane is a kind of reading, with memory and connections that no other kind can take.
type Lane int

// The lanes.
const (
	// Queries is for what people and programs ask to see, events included.
	Queries Lane = iota
	// Answers is for the answers to changes, such as the card that a worker has claimed.
	Answers
	// Lanes is how many there are.
	Lanes
)

// Allowance is what one replica has to share out.
type Allowance struct {
	config Config
	// cores are for large operations. The rest stay free for the gate, heartbeats and probes.
	cores         *shared
	subscriptions *shared
	changes       *shared
	backlog       backlog
	lanes         [Lanes]lane
}

// lane has what is taken in this order, with the cores before the turns. So no wait forms a cycle.
type lane struct {
	bodies, parsed, small, large, turns *shared
}

// New returns an allowance of which nothing is taken.
func New(config Config) *Allowance {
	a := &Allowance{config: config, cores: newShared(max(1, runtime.GOMAXPROCS(0)/2)), subscriptions: newShared(subscriptionBytes)}
	a.backlog.byToken = map[string]int{}
	a.changes = newShared(math.MaxInt32)
	a.changes.perCredential = changesPerRun
	for i := range a.lanes {
		a.lanes[i] = lane{
			bodies: newShared(largeBodies * config.BodyBytes),
			parsed: newShared(parsedBodies * config.BodyBytes),
			small:  newShared(smallOperations * smallBytes),
			large:  newShared(max(config.SharedBytes, minLargeOperations*config.OperationBytes)),
			turns:  newShared(Connections),
		}
	}
	// A run has no more answers under way than changes, so a few runs cannot hold up their token's claims.
	a.lanes[Answers].small.perCredential = changesPerRun * smallBytes
	return a
}

var errBusy = fault.New(fault.RateLimited, "the request waited %s behind others, this token's or the server's; send fewer at once, and try again", patience)
