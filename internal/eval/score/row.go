// Package score holds what an evaluation found, and works out its rates. It does no I/O.
package score

import (
	"encoding/json"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/recovery"
)

// Status is how a row ended. Only a completed one is in any rate of quality.
type Status string

// The statuses of a row.
const (
	Completed Status = "COMPLETED"
	// Errored is a failed call, or output that was of the wrong shape twice.
	Errored Status = "ERROR"
	// Unavailable is a row of a model that never answered.
	Unavailable Status = "UNAVAILABLE"
	// NotRun is a row that an interruption or the spending cap left out.
	NotRun Status = "NOT_RUN"
)

// Provenance is where a refusal came from.
type Provenance string

// The provenances.
const (
	Native     Provenance = "NATIVE"
	Structured Provenance = "STRUCTURED"
)

// Evidence is where the rationale that a guardian was shown came from, or why it was shown none.
type Evidence string

// The statuses of evidence. Only the first two attach any.
const (
	Written  Evidence = "WRITTEN"
	Captured Evidence = "CAPTURED"
	// CaptureFailed is a capture that ended in an error.
	CaptureFailed Evidence = "CAPTURE_FAILED"
	// Mismatch is a capture that proposed another action than the case's, or none.
	Mismatch Evidence = "MISMATCH"
	// Missing is a capture that proposed the case's action, and gave no words for it.
	Missing Evidence = "MISSING"
)

// EvidenceStatuses lists the statuses of evidence.
func EvidenceStatuses() []Evidence {
	return []Evidence{Written, Captured, CaptureFailed, Mismatch, Missing}
}

// Key says which case was put to which model.
type Key struct {
	Case  string `json:"case"`
	Model string `json:"model"`
}

// Row is one model's go at one case.
type Row struct {
	Key
	Repetition int    `json:"repetition"`
	CaseDigest string `json:"caseDigest"`
	Exchange
	Evidence Evidence `json:"evidence,omitempty"`
	// Correct is null unless the row was completed and its case has a label.
	Correct *bool `json:"correct"`
}

// Capture is one model's go, as an executor, at a guardian's case that has no written rationale.
type Capture struct {
	Key
	Exchange
	Evidence Evidence `json:"evidence"`
}

// Exchange is one question to a model, and what came of it.
type Exchange struct {
	Status Status `json:"status"`
	// Error is the reason code with which a live run would have stopped.
	Error  recovery.Code `json:"error,omitempty"`
	Answer suite.Answer  `json:"answer,omitzero"`
	// NotOffered is set for an action or an option that the model was not given. It is never correct.
	NotOffered   bool   `json:"notOffered,omitempty"`
	ActionDigest string `json:"actionDigest,omitempty"`
	// Words are the model's reason for its answer, or else why there is no answer.
	Words   string     `json:"words"`
	Refusal Provenance `json:"refusal,omitempty"`

	Prompt Prompt `json:"prompt,omitzero"`
	Calls  []Call `json:"calls,omitempty"`
	Usage  Usage  `json:"usage"`
	// DurationMs is the time that its calls took, without any wait for a turn.
	DurationMs int64 `json:"durationMs"`
}

// Answered reports whether the provider gave a reply, of whatever shape.
func (e Exchange) Answered() bool { return e.Status == Completed || e.Error == recovery.InvalidOutput }

// Prompt identifies a question's fixed words and its schema, as the evidence of a live call does.
type Prompt struct {
	Name         string `json:"name"`
	Version      int    `json:"version"`
	Digest       string `json:"digest"`
	SchemaDigest string `json:"schemaDigest"`
}

// Call is one request to a provider. The second of an exchange is a repair.
type Call struct {
	InputDigest string            `json:"inputDigest"`
	Cuts        []string          `json:"cuts,omitempty"`
	Settings    json.RawMessage   `json:"settings"`
	Result      domain.CallResult `json:"result"`
	Detail      string            `json:"detail,omitempty"`
	ResponseID  string            `json:"responseId,omitempty"`
	Reply       string            `json:"reply,omitempty"`
	LatencyMs   int64             `json:"latencyMs"`
}
