package testenv

import (
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only turns a hang into a failure that shows the log. No test depends on it.
const patience = 2 * time.Minute

// Log is a writer that is safe for concurrent use. Its zero value is ready.
type Log struct {
	mu   sync.Mutex
	text strings.Builder
	// grown is closed by the next write.
	grown chan struct{}
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
	return l.text.Write(p)
}

func (l *Log) String() string {
	text, _ := l.read()
	return text
}

// Await waits until the log matches pattern, and returns the last group of the first match.
func (l *Log) Await(t testing.TB, pattern string) string {
	t.Helper()
	wanted, timeout := regexp.MustCompile(pattern), time.After(patience)
	for {
		text, grown := l.read()
		if match := wanted.FindStringSubmatch(text); match != nil {
			return match[len(match)-1]
		}
		select {
		case <-grown:
		case <-timeout:
			t.Fatalf("nothing matched %q in:\n%s", pattern, text)
		}
	}
}

func (l *Log) read() (string, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown == nil {
		l.grown = make(chan struct{})
	}
	return l.text.String(), l.grown
}
