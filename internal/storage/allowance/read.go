package allowance

import "context"

type readingKey struct{}

// Read calls read in its operation's turn, with a context in which the store counts each row.
// It calls it again if it had to stop and wait for room, so read must change nothing.
// Outside an operation it only calls read.
func Read[T any](ctx context.Context, read func(ctx context.Context) (T, error)) (none T, err error) {
	m := From(ctx)
	if m == nil {
		return read(ctx)
	}
	if Reading(ctx) == nil {
		ctx = context.WithValue(ctx, readingKey{}, m)
	}
	for {
		if err := m.proceed(); err != nil {
			return none, err
		}
		bytes, outgrown := m.bytes, m.outgrown
		result, err := read(ctx)
		if failure := m.Err(); failure != nil {
			return none, failure
		}
		if err == nil || m.outgrown == outgrown {
			return result, err
		}
		m.bytes = bytes
	}
}

// Reading returns the meter that counts what is read in ctx, or nil outside [Read].
func Reading(ctx context.Context) *Meter {
	m, _ := ctx.Value(readingKey{}).(*Meter)
	return m
}

// Enlarge makes the operation a large one, before work whose cost its meter cannot see.
func Enlarge(ctx context.Context) error {
	m := From(ctx)
	if m == nil {
		return nil
	}
	m.grown = true
	return m.proceed()
}

// Exempt pauses the operation, and returns a context for work that has limits of its own.
func Exempt(ctx context.Context) context.Context {
	if m := From(ctx); m != nil {
		m.Pause()
	}
	return context.WithValue(context.WithValue(ctx, meterKey{}, nil), readingKey{}, nil)
}

// InBatches is for a long read that keeps little of each batch. Call next before each batch, with
// all the bytes kept so far. It reports whether there is time and room for another.
func InBatches(ctx context.Context) (next func(keptBytes int) bool) {
	m := Reading(ctx)
	if m == nil {
		return func(int) bool { return true }
	}
	before := m.bytes
	return func(keptBytes int) bool {
		m.bytes = before + keptBytes
		return m.proceed() == nil && m.bytes < m.config.OperationBytes/4 && m.elapsed() < m.config.OperationTime*3/4
	}
}
