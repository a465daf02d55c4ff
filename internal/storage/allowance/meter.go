package allowance

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/andon/andon/internal/base/fault"
)

// errOutgrown ends a read that has become large while others hold the room. It cannot wait
// where it is, since it holds a connection that they may need.
var errOutgrown = errors.New("the read must wait for room, and begin again")

// Meter counts one operation's bytes and time. One goroutine uses it at a time.
type Meter struct {
	*Allowance
	lane   Lane
	caller Caller
	// isQuery is set unless it reads an event or the answer to a change.
	isQuery bool
	//nolint:containedctx // It is the operation's own, which a failure ends.
	ctx     context.Context
	cancel  context.CancelFunc
	failure atomic.Pointer[fault.Error]

	bytes       int
	ran, waited time.Duration
	// grown is set once the operation is known to be large, and outgrown counts the reads that this cut short.
	grown    bool
	outgrown int

	small, large, core, turn *part
	// resumed and deadline are set while it has a turn.
	resumed  time.Time
	deadline *time.Timer
}

type meterKey struct{}

// Begin returns the context of a new operation, which ends if it goes past a limit. The caller must call [Meter.Finish].
func (a *Allowance) Begin(ctx context.Context, lane Lane) (context.Context, *Meter) {
	ctx, m := a.begin(ctx, lane, a.config.Identify(ctx))
	m.isQuery = lane == Queries
	return ctx, m
}

// BeginEvent is [Allowance.Begin] for an event of a feed. Other subscribers may be waiting for
// the same event, so it does not queue behind its caller's queries.
func (a *Allowance) BeginEvent(ctx context.Context) (context.Context, *Meter) {
	caller := a.config.Identify(ctx)
	caller.Credential += "/events"
	return a.begin(ctx, Queries, caller)
}

func (a *Allowance) begin(ctx context.Context, lane Lane, caller Caller) (context.Context, *Meter) {
	m := &Meter{Allowance: a, lane: lane, caller: caller}
	m.ctx, m.cancel = context.WithCancel(context.WithValue(ctx, meterKey{}, m))
	return m.ctx, m
}

// From returns the meter of the operation in ctx, or nil if there is none.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Lane is the one that the operation began in.
func (m *Meter) Lane() Lane { return m.lane }

// Bytes is what the operation has counted so far.
func (m *Meter) Bytes() int { return m.bytes }

// Err is nil until the operation has gone past a limit, or has waited too long.
func (m *Meter) Err() error {
	if failure := m.failure.Load(); failure != nil {
		return failure
	}
	return nil
}

// Take counts bytes that the operation is about to use, and may wait for room or for a turn.
// Its caller must hold no connection.
func (m *Meter) Take(bytes int) error {
	if err := m.count(bytes); err != nil || (m.small == nil && m.bytes <= freeBytes) {
		return err
	}
	return m.proceed()
}

// Load is [Meter.Take] for rows that are arriving within [Read]. It never waits.
func (m *Meter) Load(bytes int) error {
	if err := m.count(bytes); err != nil || m.core != nil || !m.isLarge() {
		return err
	}
	if m.large == nil {
		m.large = m.lanes[m.lane].large.try(m.caller, m.config.OperationBytes)
	}
	if m.large != nil {
		m.core = m.cores.try(m.caller, 1)
	}
	if m.core == nil {
		m.outgrown++
		return errOutgrown
	}
	return nil
}

// Pause gives up the operation's turn and stops its clock, until it next takes or reads something.
func (m *Meter) Pause() {
	if m.turn != nil {
		m.deadline.Stop()
		m.ran += time.Since(m.resumed)
	}
	m.turn.release()
	m.core.release()
	m.turn, m.core = nil, nil
}

// Finish ends the operation. The room for its answer stays taken until ctx ends or sent is called.
func (m *Meter) Finish(ctx context.Context, answerBytes int) (sent func()) {
	m.Pause()
	m.cancel()
	kept := m.small
	if m.large != nil {
		m.small.release()
		kept = m.large
	}
	if answerBytes <= freeBytes {
		kept.release()
		return func() {}
	}
	kept.shrink(answerBytes)
	stop := context.AfterFunc(ctx, kept.release)
	return func() {
		if stop() {
			kept.release()
		}
	}
}

// IsLarge reports whether so many bytes are more than a small operation may have.
func IsLarge(bytes int) bool { return bytes > smallBytes }

func (m *Meter) count(bytes int) error {
	if m.bytes += bytes; m.bytes > m.config.OperationBytes {
		m.fail(fault.New(fault.LimitExceeded,
			"the operation needs more than the limit of %d bytes (limits.operationBytes); ask for smaller pages or fewer large fields", m.config.OperationBytes))
	}
	return m.Err()
}

func (m *Meter) fail(err error) {
	m.failure.CompareAndSwap(nil, fault.As(err))
	m.cancel()
}

func (m *Meter) isLarge() bool {
	m.grown = m.grown || IsLarge(m.bytes) || m.elapsed() > smallTime
	return m.grown
}

func (m *Meter) elapsed() time.Duration {
	if m.turn == nil {
		return m.ran
	}
	return m.ran + time.Since(m.resumed)
}

// proceed returns once the operation holds all that it needs at its size.
func (m *Meter) proceed() error {
	large := m.isLarge()
	if m.turn != nil && (m.core != nil) == large && time.Since(m.resumed) < turnTime {
		return m.Err()
	}
	m.Pause()
	lane := m.lanes[m.lane]
	for _, need := range []struct {
		needed bool
		held   **part
		of     *shared
		amount int
	}{
		{true, &m.small, lane.small, smallBytes},
		{large, &m.large, lane.large, m.config.OperationBytes},
		{large, &m.core, m.cores, 1},
		{true, &m.turn, lane.turns, 1},
	} {
		if !need.needed || *need.held != nil {
			continue
		}
		var err error
		if *need.held, err = need.of.take(m.ctx, m.caller, need.amount, &m.waited); err != nil {
			m.fail(err)
			return err
		}
	}
	m.resumed = time.Now()
	m.deadline = time.AfterFunc(m.config.OperationTime-m.ran, m.timeOut)
	return m.Err()
}

// timeOut blames only a query for its time. An event or an answer starts from one object, so it is
// the database that was slow or away, and a lasting refusal would end a subscriber or a worker for good.
func (m *Meter) timeOut() {
	code, advice := fault.Unavailable, "the database may be slow, so try again shortly"
	if m.isQuery {
		code, advice = fault.LimitExceeded, "ask for less at once"
	}
	m.fail(fault.New(code, "the operation ran for longer than the limit of %g seconds (limits.operationSeconds); %s", m.config.OperationTime.Seconds(), advice))
}
