package worker

import (
	"bytes"
	"strings"
	"sync"

	"github.com/andon/andon/internal/base/domain"
)

// place is a point between two lines of all that a program has printed.
type place struct{ bytes, lines int64 }

func (p place) past(text []byte) place {
	return place{p.bytes + int64(len(text)), p.lines + int64(bytes.Count(text, []byte("\n")))}
}

// output holds the head and the tail of what a program prints, which is all that its log can keep.
// It never makes the program wait for the server.
type output struct {
	mu         sync.Mutex
	head, tail []byte
	tailStart  place
	// stirred counts the program's writes, which may have finished no line.
	stirred int64
}

// Write only notes that the program is not silent.
func (o *output) Write(raw []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stirred++
	return len(raw), nil
}

func (o *output) add(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.head) < domain.LogHeadBytes {
		o.head = append(append(o.head, line...), '\n')
		o.tailStart = place{int64(len(o.head)), o.tailStart.lines + 1}
		return
	}
	o.tail = append(append(o.tail, line...), '\n')
	if excess := len(o.tail) - domain.LogTailBytes; excess > 0 {
		dropped := wholeLines(o.tail, excess)
		o.tailStart, o.tail = o.tailStart.past(dropped), o.tail[len(dropped):]
	}
}

// stretch is some consecutive lines of the output, and how things stood when they were read.
type stretch struct {
	text       string
	start, end place
	// more is set if other lines follow.
	more    bool
	stirred int64
}

// from returns about size bytes of the first lines after a place that are still held.
func (o *output) from(start place, size int) stretch {
	o.mu.Lock()
	defer o.mu.Unlock()
	var text []byte
	if start.bytes < int64(len(o.head)) {
		text = o.head[start.bytes:]
	} else {
		if start.bytes < o.tailStart.bytes {
			start = o.tailStart
		}
		text = o.tail[start.bytes-o.tailStart.bytes:]
	}
	text = wholeLines(text, size)
	end := start.past(text)
	return stretch{string(text), start, end, end.bytes < o.tailStart.bytes+int64(len(o.tail)), o.stirred}
}

func (o *output) end() place {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.tailStart.past(o.tail)
}

// since returns all that is held after a place.
func (o *output) since(start place) string {
	var text strings.Builder
	for more := true; more; {
		next := o.from(start, domain.LogTailBytes)
		if omitted := next.start.lines - start.lines; omitted > 0 {
			text.WriteString(domain.LinesLeftOut(omitted) + "\n")
		}
		text.WriteString(next.text)
		start, more = next.end, next.more
	}
	return text.String()
}

// wholeLines returns the first size bytes of text, and the rest of the line that they end in.
func wholeLines(text []byte, size int) []byte {
	if size >= len(text) {
		return text
	}
	return text[:size+bytes.IndexByte(text[size-1:], '\n')]
}
