package chain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unique"

	strictjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// sequence opens a chain's events in turn. It keeps a few words of each, so that a long chain fits in memory.
type sequence struct {
	keys    Keys
	entries []entry
	// last is the link to the latest JWS.
	last string
}

// open returns nil for a JWS that is no sound event.
func (s *sequence) open(jws string) *Event[Fields] {
	event, err := open[Event[Fields]](s.keys, jws, "")
	kept := entry{err: err}
	if err == nil {
		kept = entry{Subject: shared(event.Subject), Type: shared(event.Type), Seq: event.Seq, follows: event.Prev == s.last}
	}
	s.entries, s.last = append(s.entries, kept), Link(jws)
	return event
}

// shared returns a copy of a text that most of its repeats share.
func shared(text string) string { return unique.Make(text).Value() }

// audit gathers from an export's events all that its report needs. None of that is told unless the whole export proves sound.
type audit struct {
	sequence
	// firstUse is the index of the first entry that holds each digest.
	firstUse map[string]int
	effects  effects
	people   people
	erasure  *Erasure
}

func newAudit(keys Keys) *audit {
	return &audit{
		sequence: sequence{keys: keys}, firstUse: map[string]int{}, people: people{places: map[Person]int{}},
		effects: effects{issued: map[string]*dispatch{}, claimed: map[string]*dispatch{}, masked: map[string]string{}},
	}
}

// UnmarshalJSONFrom adds each event of an array.
func (a *audit) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '[' {
		return cmp.Or(err, errors.New("the events must be a list"))
	}
	for decoder.PeekKind() != ']' {
		var jws string
		if err := strictjson.UnmarshalDecode(decoder, &jws); err != nil {
			return err
		}
		a.add(jws)
	}
	_, err := decoder.ReadToken()
	return err
}

func (a *audit) add(jws string) {
	event := a.open(jws)
	if event == nil {
		return
	}
	for _, digest := range event.Data.Digests() {
		if _, used := a.firstUse[digest]; !used {
			a.firstUse[digest] = len(a.entries) - 1
		}
	}
	a.effects.note(event)
	a.people.note(event)
	a.erasure = cmp.Or(a.erasure, erasureIn(event))
}

// report gives the verdict on the events that were added, with their export's head and disclosures.
func (a *audit) report(signedHead string, texts map[string]string) Report {
	head, badHead := open[Head](a.keys, signedHead, HeadType)
	if signedHead == "" {
		badHead = errors.New("it is missing")
	}
	subject := subjectOf(a.entries, head)

	flaw := checkSequence(a.entries, subject, head)
	if flaw == nil {
		flaw = checkEnd(len(a.entries), a.last, subject, head, badHead)
	}
	if flaw == nil {
		flaw = a.checkDisclosures(texts)
	}
	if flaw != nil {
		return Report{Subject: subject, Flaw: flaw}
	}
	return Report{
		Subject: subject, Events: len(a.entries), ExportedAt: head.At, Disclosures: len(texts),
		Effects: a.effects.list(texts), People: a.people.parts, Erasure: a.erasure,
	}
}

func (a *audit) checkDisclosures(texts map[string]string) *Flaw {
	for _, digest := range slices.Sorted(maps.Keys(texts)) {
		switch i, used := a.firstUse[digest]; {
		case !used:
			return &Flaw{Kind: BadDisclosure, Message: fmt.Sprintf("no event refers to the disclosure %.64q", digest)}
		case Digest(texts[digest]) != digest:
			user := a.entries[i]
			return &Flaw{Kind: BadDisclosure, Event: user.Seq, Message: fmt.Sprintf("the text disclosed for event %d (%s) does not match its digest %s", user.Seq, user.Type, digest)}
		}
	}
	return nil
}
