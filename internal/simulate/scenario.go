package simulate

import (
	"encoding/json"
	"math"
	"time"

	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/supervisor"
)

// Scenario is a work order, a script of what happens to it, and what its author expects. It has been
// checked against its factory, and never changes.
type Scenario struct {
	factory *definition.Factory
	order   work.OrderRequest
	until   time.Duration

	results map[definition.Route][]*stationResult
	replies map[string][]*reply
	choices []*choice
	// scriptLines lists every line of the three scripts.
	scriptLines []*scriptLine

	checks []check
}

// always is the count of a line that is never used up.
const always = math.MaxInt

// scriptLine is what every line of a script has.
type scriptLine struct {
	// path is where it stands in the file.
	path  string
	times int
	// item is the key that it is limited to, or "".
	item string
}

// behaviour is how a worker, or the sender of a signal, behaves.
type behaviour string

const (
	answers behaviour = "ok"
	lost    behaviour = "lost"
	hangs   behaviour = "hangs"
	absent  behaviour = "absent"
)

// stationResult is how one visit to a station ends. For a wait, it is how the signal comes.
type stationResult struct {
	scriptLine
	// queue is the one that it is limited to, or "".
	queue     string
	behaviour behaviour
	takes     time.Duration

	artifacts map[string]json.RawMessage
	route     string
	usage     budget.UsageInput
	// failure is a code, or "" for success.
	failure, message string
	retryAfter       time.Duration

	signalData json.RawMessage
}

// reply is what a model answers to one call.
type reply struct {
	scriptLine
	llm.Reply
}

// choice is something that a person does about the inbox.
type choice struct {
	scriptLine
	supervisor.Choice
	after time.Duration
}

// uses counts how often each line of a script has been used.
type uses map[*scriptLine]int

// left reports whether a line can still be used.
func (u uses) left(c *scriptLine) bool { return u[c] < c.times }

// suits reports whether a line can be used for an item.
func (c *scriptLine) suits(item string) bool { return c.item == "" || c.item == item }
