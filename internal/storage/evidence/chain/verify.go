package chain

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	strictjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/internal/base/plaintext"
)

// Report is the verdict on one export. One with a Flaw says no more than which export that is.
type Report struct {
	// Subject is empty if nothing in the export has a good signature.
	Subject     string    `json:"subject"`
	Flaw        *Flaw     `json:"flaw,omitempty"`
	Events      int       `json:"events"`
	ExportedAt  time.Time `json:"exportedAt,omitzero"`
	Disclosures int       `json:"disclosures"`
	Erasure     *Erasure  `json:"erasure,omitempty"`
	Effects     []Effect  `json:"effects,omitempty"`
	People      []Part    `json:"people,omitempty"`
}

// Verify checks each export in a file: JSON values, one after another. It fails only if the
// file is not that; a flawed export is reported as such.
func Verify(file io.Reader, keys Keys) ([]Report, error) {
	var reports []Report
	seen := map[string]bool{}
	for decoder := jsontext.NewDecoder(plaintext.NewReader(file)); ; {
		var export Export
		err := strictjson.UnmarshalDecode(decoder, &export, strictjson.RejectUnknownMembers(true))
		switch {
		case errors.Is(err, io.EOF) && len(reports) == 0:
			return nil, errors.New("it is empty, and so proves nothing")
		case errors.Is(err, io.EOF):
			return reports, nil
		case err != nil:
			return nil, fmt.Errorf("export %d cannot be read: %w", len(reports)+1, err)
		}
		report := export.Verify(keys)
		if report.Flaw == nil && seen[report.Subject] {
			// Its effects would be listed twice.
			report = Report{Subject: report.Subject, Flaw: &Flaw{Kind: Repeated, Message: "the file holds this subject twice; verify its exports apart"}}
		}
		seen[report.Subject], reports = true, append(reports, report)
	}
}

// Verify checks one export.
func (e Export) Verify(keys Keys) Report {
	head, badHead := open[Head](keys, e.Head, HeadType)
	if e.Head == "" {
		badHead = errors.New("it is missing")
	}
	entries := openAll(keys, e.Events)
	subject := subjectOf(entries, head)

	flaw := checkSequence(entries, subject, head)
	if flaw == nil {
		flaw = checkEnd(entries, subject, head, badHead)
	}
	if flaw == nil {
		flaw = checkDisclosures(entries, e.Disclosures)
	}
	if flaw != nil {
		return Report{Subject: subject, Flaw: flaw}
	}
	return Report{
		Subject: subject, Events: len(entries), ExportedAt: head.At, Disclosures: len(e.Disclosures), Effects: effects(entries, e.Disclosures),
		People: parts(entries), Erasure: erasureIn(entries),
	}
}

// Read checks a subject's events as they are stored, and returns them. With no head, it cannot tell that the last is missing.
func Read(subject string, signed []string, keys Keys) ([]Event[Fields], *Flaw) {
	entries := openAll(keys, signed)
	if flaw := checkSequence(entries, subject, nil); flaw != nil {
		return nil, flaw
	}
	events := make([]Event[Fields], len(entries))
	for i, each := range entries {
		events[i] = *each.Event
	}
	return events, nil
}

func openAll(keys Keys, signed []string) []entry {
	entries := make([]entry, len(signed))
	for i, jws := range signed {
		entries[i].link = Link(jws)
		entries[i].Event, entries[i].err = open[Event[Fields]](keys, jws, "")
	}
	return entries
}

func checkDisclosures(entries []entry, texts map[string]string) *Flaw {
	firstUse := map[string]entry{}
	for _, each := range slices.Backward(entries) {
		for _, digest := range each.Data.Digests() {
			firstUse[digest] = each
		}
	}
	for _, digest := range slices.Sorted(maps.Keys(texts)) {
		user, used := firstUse[digest]
		switch {
		case !used:
			return &Flaw{Kind: BadDisclosure, Message: fmt.Sprintf("no event refers to the disclosure %.64q", digest)}
		case Digest(texts[digest]) != digest:
			return &Flaw{Kind: BadDisclosure, Event: user.Seq, Message: fmt.Sprintf("the text disclosed for event %d (%s) does not match its digest %s", user.Seq, user.Type, digest)}
		}
	}
	return nil
}
