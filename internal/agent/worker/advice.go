package worker

import (
	"slices"
	"strings"
	"sync"
)

// maxAdvice is how many different things a run is told, which bounds what a program can have logged.
const maxAdvice = 50

// advice is what a run has met of the wall, and what to change. Each piece is logged once.
type advice struct {
	// on reads a line of output.
	on  func(line string) string
	log func(string)

	mu    sync.Mutex
	given []string
	// unread is what the agent has not been told since it last met it.
	unread []string
}

func (a *advice) read(line string) { a.add(a.on(line)) }

func (a *advice) add(text string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if text != "" && len(a.given) < maxAdvice && !slices.Contains(a.given, text) {
		a.given = append(a.given, text)
		a.log(text)
	}
	if text != "" && len(a.unread) < maxAdvice && !slices.Contains(a.unread, text) {
		a.unread = append(a.unread, text)
	}
}

// news returns what is unread, which then no longer is.
func (a *advice) news() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	news := strings.Join(a.unread, "\n")
	a.unread = nil
	return news
}

// latest returns the last few pieces, for a failure's message.
func (a *advice) latest() string {
	const few = 3
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(a.given[max(0, len(a.given)-few):], "\n")
}
