package domain

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// IDKind is the prefix of an identifier. Identifiers name their type, and sort in order of creation.
type IDKind string

// The kinds of identifier.
const (
	AlertID       IDKind = "alert"
	AttemptID     IDKind = "attempt"
	CardID        IDKind = "card"
	CauseID       IDKind = "cause"
	ChargeID      IDKind = "charge"
	DecisionID    IDKind = "decision"
	DeliveryID    IDKind = "delivery"
	EventID       IDKind = "event"
	FactoryID     IDKind = "factory"
	GrantID       IDKind = "grant"
	HoldID        IDKind = "hold"
	InboxEntryID  IDKind = "inbox"
	ItemID        IDKind = "item"
	ModelCallID   IDKind = "call"
	NoteID        IDKind = "note"
	ObservationID IDKind = "observation"
	OrderID       IDKind = "order"
	PauseID       IDKind = "pause"
	PermitID      IDKind = "permit"
	ReceiptID     IDKind = "receipt"
	ReplanID      IDKind = "replan"
	RunID         IDKind = "run"
	SessionID     IDKind = "session"
	StopID        IDKind = "stop"
	TokenID       IDKind = "token"
	UserID        IDKind = "user"
	VersionID     IDKind = "version"
)

// New returns an identifier that sorts after every earlier one of its kind from this process.
func (k IDKind) New() string {
	id := uuid.Must(uuid.NewV7())
	return string(k) + "_" + hex.EncodeToString(id[:])
}

// KindOfID returns the kind that id names, or "" if id is not an identifier.
func KindOfID(id string) IDKind {
	kind, rest, _ := strings.Cut(id, "_")
	if raw, err := hex.DecodeString(rest); err != nil || len(raw) != len(uuid.UUID{}) {
		return ""
	}
	return IDKind(kind)
}
