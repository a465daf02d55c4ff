package domain

import (
	"encoding/json"
	"time"
)

// OrderStatus is how far a work order has come.
type OrderStatus string

// The statuses of a work order.
const (
	OrderOpen      OrderStatus = "OPEN"
	OrderPaused    OrderStatus = "PAUSED"
	OrderCompleted OrderStatus = "COMPLETED"
	OrderCancelled OrderStatus = "CANCELLED"
)

// OrderStatuses lists every status.
func OrderStatuses() []OrderStatus {
	return []OrderStatus{OrderOpen, OrderPaused, OrderCompleted, OrderCancelled}
}

// Live reports whether the order can still change.
func (s OrderStatus) Live() bool { return s == OrderOpen || s == OrderPaused }

// ItemStatus is how far an item has come.
type ItemStatus string

// The statuses of an item.
const (
	ItemProposed  ItemStatus = "PROPOSED"
	ItemRejected  ItemStatus = "REJECTED"
	ItemWaiting   ItemStatus = "WAITING"
	ItemActive    ItemStatus = "ACTIVE"
	ItemFinished  ItemStatus = "FINISHED"
	ItemUnmet     ItemStatus = "UNMET"
	ItemCovered   ItemStatus = "COVERED"
	ItemCancelled ItemStatus = "CANCELLED"
)

// ItemStatuses lists every status.
func ItemStatuses() []ItemStatus {
	return []ItemStatus{ItemProposed, ItemRejected, ItemWaiting, ItemActive, ItemFinished, ItemUnmet, ItemCovered, ItemCancelled}
}

// CardStatus is what a card is doing.
type CardStatus string

// The statuses of a card.
const (
	CardQueued     CardStatus = "QUEUED"
	CardRunning    CardStatus = "RUNNING"
	CardWaiting    CardStatus = "WAITING"
	CardStuck      CardStatus = "STUCK"
	CardSuperseded CardStatus = "SUPERSEDED"
	CardPaused     CardStatus = "PAUSED"
	CardDone       CardStatus = "DONE"
	CardDropped    CardStatus = "DROPPED"
)

// CardStatuses lists every status.
func CardStatuses() []CardStatus {
	return []CardStatus{CardQueued, CardRunning, CardWaiting, CardStuck, CardSuperseded, CardPaused, CardDone, CardDropped}
}

// Live reports whether the card can still change.
func (s CardStatus) Live() bool { return s != CardDone && s != CardDropped }

// Awaited is what a card without a run is waiting for. The zero value is nothing.
type Awaited string

// What a card can wait for.
const (
	AwaitSignal   Awaited = "SIGNAL"
	AwaitChildren Awaited = "CHILDREN"
	// AwaitResume and AwaitRestart are the two ways that a superseded card starts again.
	AwaitResume  Awaited = "RESUME"
	AwaitRestart Awaited = "RESTART"
)

// Artifacts are what runs and signals have produced, by name.
type Artifacts map[string]json.RawMessage

// The failure codes that Andon raises itself. Workers may report any code.
const (
	CodeMissingArtifact  = "MISSING_ARTIFACT"
	CodeInvalidOutput    = "INVALID_OUTPUT"
	CodeCheckFailed      = "CHECK_FAILED"
	CodeEvaluationFailed = "EVALUATION_FAILED"
	CodeRuntimeError     = "RUNTIME_ERROR"
	CodeTimeout          = "TIMEOUT"
	CodeSilent           = "SILENT"
	CodeLooping          = "LOOPING"
	CodeProviderFailed   = "PROVIDER_FAILED"
	CodeWorkerLost       = "WORKER_LOST"
	CodeNoWorker         = "NO_WORKER"
	CodeNoRoute          = "NO_ROUTE"
	CodeHandoffRefused   = "HANDOFF_REFUSED"
	CodeWaitExpired      = "WAIT_EXPIRED"
	CodeCallFailed       = "CALL_FAILED"
)

// Failure is something that went wrong at a station. Its message decides nothing.
type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// RetryAfter is when a retry could succeed.
	RetryAfter *time.Time `json:"retryAfter,omitempty"`
	// RunID is the run that failed, if it has a log.
	RunID string `json:"runId,omitempty"`
}

func (f Failure) String() string {
	if Blank(f.Message) {
		return f.Code
	}
	return f.Code + ": " + Excerpt(Summary(f.Message))
}

// Cause is why a card needs the ladder.
type Cause struct {
	Trigger Trigger `json:"trigger"`
	Failure Failure `json:"failure"`
	// Class is empty for a stop, which is not a failure.
	Class FailureClass `json:"class,omitempty"`
	// Rung is the highest that this cause has reached, and where it is raised next.
	Rung Tier `json:"rung"`
}

// Signal is a signal that no wait has used yet.
type Signal struct {
	Name string          `json:"name"`
	Data json.RawMessage `json:"data,omitempty"`
}

// HandoffRefusal is a destination's refusal to take a card.
type HandoffRefusal struct {
	Destination string    `json:"destination"`
	Reason      string    `json:"reason"`
	At          time.Time `json:"at"`
}

// InInboxSuffix ends the reason of a card whose run is paused.
const InInboxSuffix = " — Its run is in the inbox."
