package chain

import "time"

// ErasedEvent is the type of the event which says that a subject's texts were erased.
const ErasedEvent = "texts.erased"

// The causes of an erasure.
const (
	ErasedByPerson    = "PERSON"
	ErasedByRetention = "RETENTION"
)

// Erasure is the signed word that a subject's texts are gone, and so can no longer be disclosed.
type Erasure struct {
	Cause string `json:"cause"`
	// By is empty if the retention period did it.
	By string    `json:"by,omitempty"`
	At time.Time `json:"at"`
}

// erasureIn returns the erasure that an event records, or nil.
func erasureIn(event *Event[Fields]) *Erasure {
	if event.Type != ErasedEvent {
		return nil
	}
	return &Erasure{Cause: event.Data.Text("cause"), By: event.Data.Text("erasedBy"), At: event.At}
}

// text is empty for nil.
func (e *Erasure) text() string {
	switch {
	case e == nil:
		return ""
	case e.Cause == ErasedByRetention:
		return line("     ", "its texts were erased by the retention period at %s", instant(e.At))
	}
	return line("     ", "its texts were erased by %s at %s", e.By, instant(e.At))
}
