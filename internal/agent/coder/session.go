package coder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

// maxEventBytes leaves room for an image in a tool's result. A longer line is left out.
const maxEventBytes = 32 << 20

// ErrUnhooked ends an agent that uses its tools without Andon.
var ErrUnhooked = errors.New("it used a tool without asking Andon; an argument or a setting turns its hooks off")

// ErrLooping is in the outcome of an agent whose own watch for loops has ended its turn.
var ErrLooping = errors.New("it stopped itself in a loop")

// reader understands one agent's events, and tells its session of them.
type reader interface {
	read(event []byte)
	// flush writes what is held back for the transcript.
	flush()
}

// SessionConfig connects a session to its agent.
type SessionConfig struct {
	// Transcript gets what the agent says and does, for a person to read.
	Transcript io.Writer
	// Mask hides the secrets in a text, before any of it is left out.
	Mask func(string) string
	// Home is the agent's home folder, whose content it controls.
	Home *os.Root
	// Hooked reports whether the agent has called Andon's hook.
	Hooked func() bool
	// Stop is called if there is no point in letting the agent go on. The outcome says why.
	Stop func()
	Now  func() time.Time
}

// Outcome is how a session ended.
type Outcome struct {
	// Finished is set if the agent came to the end of its turn, with Answer as its last words.
	Finished bool
	Answer   string
	// Err is why the agent could not go on, if that is known. It may be an [*Outage].
	Err error
}

// Session reads what one start of an agent prints on standard output.
type Session struct {
	config SessionConfig
	agent  Agent

	// These belong to whoever writes.
	reader   reader
	lines    lines
	outcome  Outcome
	stopped  error
	isHooked bool

	mu    sync.Mutex
	tally tally
	// ledgerRead is how far each of the ledger's files has been read.
	ledgerRead map[string]int64
}

// NewSession returns a session that has read nothing.
func (a Agent) NewSession(config SessionConfig) *Session {
	s := &Session{config: config, agent: a, ledgerRead: map[string]int64{}}
	s.reader = a.newReader(s)
	return s
}

// Write takes the agent's output. It never fails, so the agent is never cut off.
func (s *Session) Write(output []byte) (int, error) {
	s.lines.split(output, s.readLine)
	return len(output), nil
}

// Close is called after the last write.
func (s *Session) Close() error {
	s.lines.split([]byte("\n"), s.readLine)
	s.reader.flush()
	return nil
}

// Outcome is known once the session is closed.
func (s *Session) Outcome() Outcome {
	if err := cmp.Or(s.stopped, s.outcome.Err); err != nil {
		return Outcome{Err: err}
	}
	return s.outcome
}

// Usage returns what has been used so far. Any goroutine may call it.
func (s *Session) Usage() Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agent.ledger != nil && s.config.Home != nil {
		s.agent.ledger.catchUp(s.config.Home, s.ledgerRead, s.tally.call)
	}
	return s.tally.total()
}

func (s *Session) readLine(line []byte) {
	if bytes.HasPrefix(line, []byte("{")) && json.Valid(line) {
		s.reader.read(line)
	} else {
		s.say(string(line))
	}
}

// decode keeps what it can of an event in which some field has changed its type.
func decode[T any](event []byte) (decoded T) {
	_ = json.Unmarshal(event, &decoded)
	return decoded
}

func (s *Session) countCall(id string, used Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.call(id, used)
}

func (s *Session) countTotal(used Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.stated = s.tally.stated.atLeast(used)
}

func (s *Session) finish(answer string) { s.outcome = Outcome{Finished: true, Answer: answer} }

func (s *Session) stop(cause error) {
	if s.stopped == nil {
		s.stopped = cause
		s.config.Stop()
	}
}

// requireHook is called when a tool has run. Every agent calls the hook as it starts, and before each tool.
func (s *Session) requireHook() {
	if s.isHooked = s.isHooked || s.config.Hooked(); !s.isHooked {
		s.stop(ErrUnhooked)
	}
}

// lines splits a stream that comes in pieces.
type lines struct {
	unfinished []byte
	tooLong    bool
}

func (l *lines) split(piece []byte, each func(line []byte)) {
	for part := range bytes.Lines(piece) {
		if l.tooLong = l.tooLong || len(l.unfinished)+len(part) > maxEventBytes; !l.tooLong {
			l.unfinished = append(l.unfinished, part...)
		}
		if part[len(part)-1] != '\n' {
			return
		}
		if l.tooLong {
			l.unfinished = fmt.Appendf(nil, "[an event of more than %d MiB is left out]", maxEventBytes>>20)
		}
		each(bytes.TrimSpace(l.unfinished))
		*l = lines{}
	}
}
