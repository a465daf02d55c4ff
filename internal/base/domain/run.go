package domain

import "time"

// RunKind is whose job a run is.
type RunKind string

// The kinds of run.
const (
	WorkerRun     RunKind = "WORKER"
	SupervisorRun RunKind = "SUPERVISOR"
	PlannerRun    RunKind = "PLANNER"
)

// RunStatus is how far a run has come.
type RunStatus string

// The statuses of a run.
const (
	RunQueued     RunStatus = "QUEUED"
	RunRunning    RunStatus = "RUNNING"
	RunPaused     RunStatus = "PAUSED"
	RunCompleted  RunStatus = "COMPLETED"
	RunFailed     RunStatus = "FAILED"
	RunBlocked    RunStatus = "BLOCKED"
	RunTerminated RunStatus = "TERMINATED"
	RunRevoked    RunStatus = "REVOKED"
)

// Live reports whether the run can still change.
func (s RunStatus) Live() bool { return s == RunQueued || s == RunRunning || s == RunPaused }

// StopSource is who stopped a run.
type StopSource string

// The sources of a stop.
const (
	SourceExecutor StopSource = "EXECUTOR"
	SourceGuardian StopSource = "GUARDIAN"
	SourcePolicy   StopSource = "POLICY"
	SourceProvider StopSource = "PROVIDER"
	SourceRuntime  StopSource = "RUNTIME"
	SourceOwner    StopSource = "OWNER"
)

// Certainty is what is known about actions outside Andon when a run stopped.
type Certainty string

// The levels of certainty.
const (
	NotDispatched Certainty = "NOT_DISPATCHED"
	Confirmed     Certainty = "CONFIRMED"
	Unconfirmed   Certainty = "UNCONFIRMED"
)

// Stop is the stored part of a stop context. The stop table derives the rest from ReasonCode.
type Stop struct {
	ID                string     `json:"id"`
	Version           int        `json:"version"`
	Source            StopSource `json:"source"`
	ReasonCode        string     `json:"reasonCode"`
	Message           string     `json:"message"`
	AttemptID         string     `json:"attemptId,omitempty"`
	ObservationID     string     `json:"observationId,omitempty"`
	DispatchCertainty Certainty  `json:"dispatchCertainty"`
	CreatedAt         time.Time  `json:"createdAt"`
}

// Recovery is a way to resume a paused run.
type Recovery string

// The recoveries.
const (
	RecoverRetry     Recovery = "RETRY"
	RecoverClarify   Recovery = "CLARIFY"
	RecoverApprove   Recovery = "APPROVE"
	RecoverDecline   Recovery = "DECLINE"
	RecoverReconcile Recovery = "RECONCILE"
)

// RunMessage is what a person told a run.
type RunMessage struct {
	Kind Recovery `json:"kind"`
	Text string   `json:"text"`
	// ActionDigest is the action that an approval, a refusal of one or a reconciliation is about.
	ActionDigest string    `json:"actionDigest,omitempty"`
	Author       string    `json:"author"`
	CreatedAt    time.Time `json:"createdAt"`
}

// NoteRef names one version of a memory note. Version 0 is a note that is not set yet.
type NoteRef struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// CallResult is what came of one call to a model.
type CallResult string

// The results of a call.
const (
	CallOutput        CallResult = "OUTPUT"
	CallInvalidOutput CallResult = "INVALID_OUTPUT"
	CallRefusal       CallResult = "REFUSAL"
	CallFailed        CallResult = "PROVIDER_FAILURE"
)
