// Package document is the strict reader for the YAML and JSON files that users write.
//
// [Read] refuses what is not one well-formed document. The caller then walks the
// values that it expects. A value of the wrong shape records a fault and yields its
// default, so one walk finds every fault, and [Document.Err] returns them all:
//
//	doc, err := document.Read("the order", source, 0)
//	if err != nil {
//		return err
//	}
//	order := doc.Root().Fields("goal", "within")
//	goal := order.Require("goal").Text()
//	within := order.Get("within").Duration(time.Hour, time.Second, 24*time.Hour)
//	return doc.Err()
package document

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/andon/andon/internal/base/fault"
)

const (
	// DefaultMaxBytes caps a document, with its aliases expanded, unless the caller sets a cap.
	DefaultMaxBytes = 2 << 20
	// MaxSentBytes caps a document that a command sends to a server, whose own limit is what counts.
	MaxSentBytes = 16 * DefaultMaxBytes
	// maxDepth caps the nesting of mappings and lists.
	maxDepth = 64
	// maxFaults keeps the answer to a file of nothing but mistakes small and quick.
	maxFaults = 1000
	// maxCompared does the same for the search for names that were meant.
	maxCompared = 500_000
)

// Document is a well-formed file and the faults found in it so far.
// It is not safe for concurrent use.
type Document struct {
	name   string
	text   string
	isJSON bool
	// fresh is false for a stored file, whose author cannot be asked.
	fresh bool
	// tree is the document node, which holds the root and the comments around it.
	tree *yaml.Node
	root *Value
	// doubts has the values that were probably meant otherwise than YAML reads them.
	// It is nil for JSON and for a stored file, in which nothing is doubted.
	doubts map[*yaml.Node]doubt

	faults []fault.Fault
	// reported holds faults without their paths, since aliases reach one place by many.
	reported map[fault.Fault]bool
	// found counts every fault, the repeated and the dropped too.
	found int
	// compared counts the names that were weighed as suggestions.
	compared int
}

// Read parses source, which is UTF-8 or, with a byte order mark, UTF-16. Errors call the
// document by name, such as "the definition". A maxBytes of 0 means [DefaultMaxBytes].
// A file with nothing in it has an absent root.
//
// A value that has probably lost what its author meant, as in "title: Fix issue #123", is a fault when it is read.
func Read(name string, source []byte, maxBytes int) (*Document, error) {
	d, err := ReadStored(name, source, maxBytes)
	if err != nil {
		return nil, err
	}
	if d.fresh = true; !d.isJSON {
		d.doubts = findDoubts(d.yamlText(), d.tree)
	}
	return d, nil
}

// ReadStored is [Read] for a file that was accepted before, whose author cannot be asked. It doubts
// no value. A file that both accept means the same to both.
func ReadStored(name string, source []byte, maxBytes int) (*Document, error) {
	d := &Document{name: name, reported: map[fault.Fault]bool{}}
	maxBytes = cmp.Or(maxBytes, DefaultMaxBytes)
	if len(source) > maxBytes {
		return nil, fault.New(fault.LimitExceeded, "%s is larger than the limit of %d bytes", name, maxBytes)
	}
	if err := d.decode(source); err != nil {
		return nil, err
	}
	if err := d.parse(); err != nil {
		return nil, err
	}
	if err := d.checkLimits(maxBytes); err != nil {
		return nil, err
	}
	d.root = &Value{doc: d}
	d.root.bind(d.tree.Content[0])
	return d, nil
}

// Root returns the outermost value.
func (d *Document) Root() *Value { return d.root }

// Text returns the file as its author wrote it, in UTF-8 and without a byte order mark.
func (d *Document) Text() string { return d.text }

// Err returns the faults recorded so far, in the order of the file, or nil.
func (d *Document) Err() error {
	faults := slices.Clone(d.faults)
	slices.SortStableFunc(faults, func(a, b fault.Fault) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	if d.full() {
		last := faults[len(faults)-1]
		faults = append(faults, fault.Fault{Line: last.Line, Column: last.Column,
			Message: fmt.Sprintf("checking stopped after %d faults; mend these and try again", maxFaults)})
	}
	return fault.Invalid(d.name, faults)
}

func (d *Document) full() bool { return len(d.faults) >= maxFaults }

func (d *Document) record(at *yaml.Node, path, message string) {
	found := fault.Fault{Line: at.Line, Column: at.Column, Message: message}
	if d.full() || d.reported[found] {
		return
	}
	d.reported[found] = true
	found.Path = path
	d.faults = append(d.faults, found)
}

// refuse returns the error for a fault that stops the reading.
func (d *Document) refuse(line, column int, message string) error {
	return fault.Invalid(d.name, []fault.Fault{{Line: max(line, 1), Column: max(column, 1), Message: message}})
}
