package chain

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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
		export := streamedExport{Events: newAudit(keys)}
		err := strictjson.UnmarshalDecode(decoder, &export, strictjson.RejectUnknownMembers(true))
		switch {
		case errors.Is(err, io.EOF) && len(reports) == 0:
			return nil, errors.New("it is empty, and so proves nothing")
		case errors.Is(err, io.EOF):
			return reports, nil
		case err != nil:
			return nil, fmt.Errorf("export %d cannot be read: %w", len(reports)+1, err)
		}
		// Decoding a null, for the export or its events, has cleared the audit.
		report := cmp.Or(export.Events, newAudit(keys)).report(export.Head, export.Disclosures)
		if report.Flaw == nil && seen[report.Subject] {
			// Its effects would be listed twice.
			report = Report{Subject: report.Subject, Flaw: &Flaw{Kind: Repeated, Message: "the file holds this subject twice; verify its exports apart"}}
		}
		seen[report.Subject], reports = true, append(reports, report)
	}
}

// streamedExport is an [Export] whose events are checked as they are read, and not kept.
type streamedExport struct {
	Events      *audit            `json:"events"`
	Head        string            `json:"head"`
	Disclosures map[string]string `json:"disclosures"`
}

// Verify checks one export.
func (e Export) Verify(keys Keys) Report {
	audit := newAudit(keys)
	for _, jws := range e.Events {
		audit.add(jws)
	}
	return audit.report(e.Head, e.Disclosures)
}

// Read checks a subject's events as they are stored, and returns them. With no head, it cannot tell that the last is missing.
func Read(subject string, signed []string, keys Keys) ([]Event[Fields], *Flaw) {
	chain, events := sequence{keys: keys}, make([]Event[Fields], len(signed))
	for i, jws := range signed {
		if event := chain.open(jws); event != nil {
			events[i] = *event
		}
	}
	if flaw := checkSequence(chain.entries, subject, nil); flaw != nil {
		return nil, flaw
	}
	return events, nil
}
