// Package tickets orders a backlog as people have it: a table from a spreadsheet or a tracker, or
// the output of `gh issue list --json`.
//
// table.go and list.go turn a file into records, and ticket.go gives their fields a meaning. plan.go
// then decides what becomes of each ticket, given the factory's earlier orders, and order.go sends that.
package tickets

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
)

// MaxBytes is the size of the largest file. It may hold far more than one order can, as closed tickets and those of earlier orders.
const MaxBytes = 32 << 20

// File is a backlog as it was read.
type File struct {
	Tickets []Ticket
	// Notes say what in the file is neither a ticket nor a dependency, though it might have been meant as one.
	Notes []string
}

// record is a row of a table or an object of a list, before its fields have a meaning.
type record struct {
	place
	fields []field
}

// field is a value that is not empty, under its column's name as written.
type field struct {
	name, text string
	// value is what a worker is given. For a table it is text.
	value any
	// repeated is set if several columns have this name.
	repeated bool
}

// place is where a record starts. Its label is as in "row 4", counted as a spreadsheet does.
type place struct {
	line  int
	label string
}

func (p place) fault(format string, args ...any) fault.Fault {
	return fault.Fault{Line: p.line, Column: 1, Path: p.label, Message: fmt.Sprintf(format, args...)}
}

func refuse(faults ...fault.Fault) error {
	slices.SortStableFunc(faults, func(a, b fault.Fault) int { return a.Line - b.Line })
	return fault.Invalid("the file", faults)
}

// Holds reports whether a file is meant as tickets, and not as an order in YAML or JSON.
func Holds(name string, source []byte) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml":
		return false
	case ".csv", ".tsv":
		return true
	}
	text, _ := plaintext.Decode(source) // The start is enough, and whoever reads the file names the fault.
	// An order starts as a mapping does, maybe after comments. So may a title above a table, which then has no items.
	opening := regexp.MustCompile(`^(\s*#.*\n)*\s*(\{|---|%|["']?\w+["']?\s*:)`).FindStringSubmatch(text)
	if isWorkbook(source) || opening == nil {
		return true
	}
	_, isTable := findLayout(text)
	return isTable && !regexp.MustCompile(`\bitems["']?\s*:`).MatchString(text)
}

// isWorkbook knows the containers of .xlsx, .ods and .numbers, and of the older .xls.
func isWorkbook(source []byte) bool {
	return bytes.HasPrefix(source, []byte("PK\x03\x04")) || bytes.HasPrefix(source, []byte("\xD0\xCF\x11\xE0"))
}

// Read returns the tickets in a file, or refuses it whole with each fault at its row.
func Read(source []byte) (File, error) {
	if len(source) > MaxBytes {
		return File{}, fault.New(fault.LimitExceeded, "the file is larger than the limit of %d MiB; export fewer tickets or columns", MaxBytes>>20)
	}
	if isWorkbook(source) {
		return File{}, refuse(fault.Fault{Message: "this is a workbook such as .xlsx, not text; save its sheet as CSV (UTF-8), and order that"})
	}
	text, err := plaintext.Decode(source)
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if err != nil {
		return File{}, refuse(place{line: 1 + strings.Count(text, "\n")}.fault("%v", err))
	}
	read := readTable
	if regexp.MustCompile(`^\s*\[\s*[{\]]`).MatchString(text) {
		read = readList
	}
	records, notes, err := read(text)
	if err != nil {
		return File{}, err
	}
	file, err := interpret(records)
	file.Notes = append(notes, file.Notes...)
	return file, err
}
