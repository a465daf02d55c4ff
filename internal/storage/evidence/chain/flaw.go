package chain

import (
	"errors"
	"fmt"
	"slices"
)

// Flaw is the first thing that is wrong with an export.
type Flaw struct {
	Kind FlawKind `json:"kind"`
	// Event is the place in the chain, from 1, or 0 if no event is at fault.
	Event   int    `json:"event,omitempty"`
	Message string `json:"message"`
}

// FlawKind says what was done to an export.
type FlawKind string

// The kinds of flaw.
const (
	Changed   FlawKind = "changed"
	Removed   FlawKind = "removed"
	Added     FlawKind = "added"
	Reordered FlawKind = "reordered"
	// Unchecked is an event with an unknown key or format.
	Unchecked     FlawKind = "unchecked"
	BadHead       FlawKind = "head"
	BadDisclosure FlawKind = "disclosure"
	Repeated      FlawKind = "repeated"
)

func eventFlaw(place int, kind FlawKind, why string) *Flaw {
	return &Flaw{Kind: kind, Event: place, Message: fmt.Sprintf("event %d was %s: %s", place, kind, why)}
}

// entry is what is kept of one JWS of an export: where an event with a good signature belongs, or why it is none.
type entry struct {
	Subject, Type string
	Seq           int
	// follows is set if it names the JWS before it as its predecessor.
	follows bool
	err     error
}

func (e entry) isOf(subject string) bool { return e.err == nil && e.Subject == subject }

// subjectOf believes the head, which may be nil, unless all the events speak against it.
func subjectOf(entries []entry, head *Head) string {
	first := slices.IndexFunc(entries, func(e entry) bool { return e.err == nil })
	switch {
	case head != nil && (first < 0 || slices.ContainsFunc(entries, func(e entry) bool { return e.isOf(head.Subject) })):
		return head.Subject
	case first >= 0:
		return entries[first].Subject
	}
	return ""
}

// checkSequence finds the first place that does not hold its own event. The head may be nil.
func checkSequence(entries []entry, subject string, head *Head) *Flaw {
	for i, each := range entries {
		if !each.isOf(subject) || each.Seq != i+1 || !each.follows {
			pastEnd := head != nil && head.Subject == subject && i >= head.Count
			return diagnose(i+1, entries[i:], subject, pastEnd)
		}
	}
	return nil
}

// diagnose tells what was done at a place, from what stands there and whether its own event comes later.
func diagnose(place int, rest []entry, subject string, pastEnd bool) *Flaw {
	found := rest[0]
	displaced := slices.ContainsFunc(rest[1:], func(e entry) bool { return e.isOf(subject) && e.Seq == place })
	intrusion := Changed
	if displaced || pastEnd {
		intrusion = Added
	}
	_, unchecked := errors.AsType[uncheckable](found.err)
	switch {
	case unchecked && intrusion == Changed:
		return &Flaw{Kind: Unchecked, Event: place, Message: fmt.Sprintf("event %d cannot be checked: %v", place, found.err)}
	case found.err != nil:
		return eventFlaw(place, intrusion, found.err.Error())
	case found.Subject != subject:
		return eventFlaw(place, intrusion, "it belongs to "+found.Subject)
	case found.Seq < place:
		return eventFlaw(place, intrusion, fmt.Sprintf("it is a second event %d", found.Seq))
	case found.Seq == place:
		return eventFlaw(place, intrusion, "it continues another history than the events before it")
	case displaced:
		return eventFlaw(place, Reordered, fmt.Sprintf("event %d (%s) stands before it", found.Seq, found.Type))
	}
	return eventFlaw(place, Removed, fmt.Sprintf("the chain goes on with event %d (%s)", found.Seq, found.Type))
}

// checkEnd holds a sound sequence to its head, without which its end could be cut off unnoticed.
func checkEnd(count int, last, subject string, head *Head, badHead error) *Flaw {
	switch {
	case badHead != nil:
		return &Flaw{Kind: BadHead, Message: "the head does not vouch for the end of the chain: " + badHead.Error()}
	case head.Subject != subject:
		return &Flaw{Kind: BadHead, Message: "the head belongs to " + head.Subject}
	case count < head.Count:
		return eventFlaw(count+1, Removed, fmt.Sprintf("the head counts %d, and the export holds %d", head.Count, count))
	case count > head.Count:
		return eventFlaw(head.Count+1, Added, fmt.Sprintf("the head counts only %d", head.Count))
	case last != head.Last:
		return eventFlaw(count, Changed, "it is not the last event that the head names")
	}
	return nil
}
