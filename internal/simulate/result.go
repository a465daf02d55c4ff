package simulate

import (
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
)

// Result is the path that a scenario took, how things stood at its end, and the verdict.
// It holds no ID and no date, so the same files always give the same result.
type Result struct {
	Factory   string                 `json:"factory"`
	Workflows []*definition.Workflow `json:"-"`
	// Passed is set if every expectation was met and the simulation was not cut short.
	Passed bool   `json:"passed"`
	Ending Ending `json:"ending"`
	// Summary says how it ended, in a sentence.
	Summary string `json:"summary"`
	// Elapsed and ElapsedSeconds are the virtual time of the last step.
	Elapsed        string  `json:"elapsed"`
	ElapsedSeconds float64 `json:"elapsedSeconds"`
	Path           []Step  `json:"path"`

	Order domain.OrderStatus `json:"order"`
	Items []Item             `json:"items"`
	Cards []Card             `json:"cards"`
	Inbox []InboxEntry       `json:"inbox"`
	// Decisions and Alerts are in the words that expectations use.
	Decisions []string `json:"decisions"`
	Alerts    []string `json:"alerts"`

	// Notes say what the simulation assumed, and which lines of the script it never used.
	Notes        []string      `json:"notes"`
	Expectations []Expectation `json:"expectations"`
}

// Ending is why a simulation ended.
type Ending string

// The endings.
const (
	// AtRest means that nothing more would happen unless a person acted.
	AtRest Ending = "AT_REST"
	// TimeUp means that the scenario's time ran out.
	TimeUp Ending = "TIME_UP"
	// CutShort means that it reached its limit of steps or of real time.
	CutShort Ending = "CUT_SHORT"
)

// StepKind is what happened in a step. The API's schema describes each.
type StepKind string

// The kinds of step.
const (
	Opened       StepKind = "OPENED"
	Completed    StepKind = "COMPLETED"
	Failed       StepKind = "FAILED"
	Stopped      StepKind = "STOPPED"
	Retried      StepKind = "RETRIED"
	Moved        StepKind = "MOVED"
	Refused      StepKind = "REFUSED"
	Waiting      StepKind = "WAITING"
	Signalled    StepKind = "SIGNALLED"
	Stuck        StepKind = "STUCK"
	Dropped      StepKind = "DROPPED"
	Alerted      StepKind = "ALERTED"
	Unusable     StepKind = "UNUSABLE"
	Decided      StepKind = "DECIDED"
	Withdrawn    StepKind = "WITHDRAWN"
	PersonAsked  StepKind = "PERSON_ASKED"
	Replanned    StepKind = "REPLANNED"
	OrderChanged StepKind = "ORDER_CHANGED"
	Held         StepKind = "HELD"
)

// Step is one thing that happened. A step about the whole order has no item, card or station.
type Step struct {
	Elapsed        string   `json:"elapsed"`
	ElapsedSeconds float64  `json:"elapsedSeconds"`
	Kind           StepKind `json:"kind"`
	Item           string   `json:"item,omitempty"`
	// Card is a [Card.Number].
	Card *int `json:"card,omitempty"`
	// Station is where the card stood, as "workflow/station".
	Station     string        `json:"station,omitempty"`
	Destination string        `json:"destination,omitempty"`
	Tier        domain.Tier   `json:"tier,omitempty"`
	Agent       string        `json:"agent,omitempty"`
	Action      domain.Action `json:"action,omitempty"`
	Message     string        `json:"message"`
}

// Item is an item as it ended.
type Item struct {
	Key    string            `json:"key"`
	Status domain.ItemStatus `json:"status"`
}

// Card is a card as it ended.
type Card struct {
	// Number counts from 1, in the order of opening.
	Number  int               `json:"number"`
	Parent  *int              `json:"parent,omitempty"`
	Item    string            `json:"item"`
	Station string            `json:"station"`
	Status  domain.CardStatus `json:"status"`
}

func (c Card) String() string { return c.Item + " " + c.Station + " " + string(c.Status) }

// InboxEntry is something that was left waiting for a person.
type InboxEntry struct {
	Kind    domain.InboxKind `json:"kind"`
	Summary string           `json:"summary"`
}

func (e InboxEntry) String() string { return string(e.Kind) }

// Expectation is one thing that a scenario expects, beside what happened.
type Expectation struct {
	Subject  string `json:"subject"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	Met      bool   `json:"met"`
}
