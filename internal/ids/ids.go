// Package ids makes identifiers that name their type and sort in order of creation.
package ids

import (
	"encoding/hex"
	"strings"

	"github.com/google/uuid"
)

// Kind is the prefix of an identifier.
type Kind string

// The kinds of identifier.
const (
	Alert       Kind = "alert"
	Attempt     Kind = "attempt"
	Card        Kind = "card"
	Cause       Kind = "cause"
	Decision    Kind = "decision"
	Delivery    Kind = "delivery"
	Event       Kind = "event"
	Factory     Kind = "factory"
	InboxEntry  Kind = "inbox"
	Item        Kind = "item"
	ModelCall   Kind = "call"
	Note        Kind = "note"
	Observation Kind = "observation"
	Order       Kind = "order"
	Permit      Kind = "permit"
	Receipt     Kind = "receipt"
	Replan      Kind = "replan"
	Run         Kind = "run"
	Session     Kind = "session"
	Stop        Kind = "stop"
	Token       Kind = "token"
	Version     Kind = "version"
)

// New returns an identifier that sorts after every earlier one of its kind from this process.
func (k Kind) New() string {
	id := uuid.Must(uuid.NewV7())
	return string(k) + "_" + hex.EncodeToString(id[:])
}

// KindOf returns the kind that id names, or "" if id is not an identifier.
func KindOf(id string) Kind {
	kind, rest, _ := strings.Cut(id, "_")
	if raw, err := hex.DecodeString(rest); err != nil || len(raw) != len(uuid.UUID{}) {
		return ""
	}
	return Kind(kind)
}
