package llmtest

import (
	"net/http"
	"sync"
)

type ending int

const (
	finished ending = iota
	refused
	cut
	truncated
	verbatim
	silent
)

// Answer is what the server does with one call. Its methods return changed copies.
type Answer struct {
	ending ending
	text   string
	status int
	header http.Header
	// usage is nil where none is reported.
	usage   *usage
	barrier *Barrier
}

type usage struct{ input, output int64 }

func newAnswer(ending ending, text string) Answer {
	return Answer{ending: ending, text: text, status: http.StatusOK, header: http.Header{}}.WithUsage(100, 20)
}

// Output is a completed reply that holds text.
func Output(text string) Answer { return newAnswer(finished, text) }

// Refusal is a completed reply with the API's own signal of refusal.
func Refusal(text string) Answer { return newAnswer(refused, text) }

// Cut holds all of text, but has no terminal event and no reason for finishing.
func Cut(text string) Answer { return newAnswer(cut, text) }

// Truncated holds text, and says that the token limit was reached.
func Truncated(text string) Answer { return newAnswer(truncated, text) }

// Silence sends nothing until the caller gives up or the test ends.
func Silence() Answer { return newAnswer(silent, "") }

// Raw sends body as it is, with the status 200.
func Raw(contentType, body string) Answer {
	return newAnswer(verbatim, body).WithHeader("Content-Type", contentType)
}

// Status sends an HTTP status, with a body that is labelled as JSON.
func Status(code int, body string) Answer {
	answer := Raw("application/json", body)
	answer.status = code
	return answer
}

// WithUsage reports these token counts in place of 100 and 20.
func (a Answer) WithUsage(input, output int64) Answer {
	a.usage = &usage{input: input, output: output}
	return a
}

// WithoutUsage reports no token counts.
func (a Answer) WithoutUsage() Answer {
	a.usage = nil
	return a
}

// WithHeader sets a header of the response.
func (a Answer) WithHeader(key, value string) Answer {
	a.header = a.header.Clone()
	a.header.Set(key, value)
	return a
}

// Held keeps the answer back until the barrier is released.
func (a Answer) Held(barrier *Barrier) Answer {
	a.barrier = barrier
	return a
}

// maxArrivals is how many calls a barrier can announce before the test receives any.
const maxArrivals = 1 << 20

// Barrier holds answers back, so that a test can act while calls are in flight.
type Barrier struct {
	arrived chan struct{}
	open    chan struct{}
	once    sync.Once
}

// NewBarrier returns a closed barrier.
func NewBarrier() *Barrier {
	return &Barrier{arrived: make(chan struct{}, maxArrivals), open: make(chan struct{})}
}

// Arrived yields one value for each call that reaches the barrier.
func (b *Barrier) Arrived() <-chan struct{} { return b.arrived }

// Release lets the waiting calls through, and all later ones.
func (b *Barrier) Release() { b.once.Do(func() { close(b.open) }) }
