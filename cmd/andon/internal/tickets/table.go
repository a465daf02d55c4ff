package tickets

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// headerWithin is how many lines may come before the header.
	headerWithin = 30
	// noSeparator reads a table of one column, whose titles may hold any of the others.
	noSeparator = '\x1f'
)

// layout is how a table is written.
type layout struct {
	separator rune
	// headerLine counts from 0.
	headerLine int
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// findLayout takes for the header the first line that names a title, along with the most other known columns.
func findLayout(text string) (best layout, found bool) {
	separators := []rune{noSeparator, ',', ';', '\t', '|'}
	if declared := declaredSeparator(text); declared != "" {
		separators = []rune(declared)
	}
	var mostKnown, widest int
	tableBegun := map[rune]bool{}
	for i, line := range strings.SplitN(text, "\n", headerWithin+1) {
		if i == headerWithin {
			break
		}
		for _, separator := range separators {
			names, _ := newReader(line, separator).Read() // A line that is no row is no header.
			known := countKnown(names)
			if known == 1 && tableBegun[separator] { // It is a ticket's row, in which a cell happens to say "Task".
				continue
			}
			tableBegun[separator] = tableBegun[separator] || len(slices.DeleteFunc(slices.Clone(names), isFiller)) > 1
			// A lone word such as "Tasks" may be a title above the header, which then is wider.
			if known > mostKnown || (known > 0 && known == mostKnown && widest == 1 && len(names) > 1) {
				best, mostKnown, widest = layout{separator, i}, known, len(names)
			}
		}
		if mostKnown > 1 {
			break
		}
	}
	return best, mostKnown > 0
}

// isFiller reports whether a cell is empty, or only draws a line or a fence.
func isFiller(cell string) bool { return strings.Trim(cell, " -=_*`") == "" }

// declaredSeparator reads the line "sep=;", which Excel understands.
func declaredSeparator(text string) string {
	if match := regexp.MustCompile(`^(?i)"?sep=([^"\r\n])`).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func readTable(text string) (records []record, notes []string, _ error) {
	layout, found := findLayout(text)
	if strings.TrimSpace(text) == "" {
		return nil, nil, refuse(fault.Fault{Message: "the file is empty"})
	} else if !found {
		return nil, nil, refuse(fault.Fault{Message: "no row names a column of titles; start with a header such as key,title,description,depends on, " +
			"and part the cells by commas, semicolons, tabs or bars"})
	}
	lines := strings.SplitAfterN(text, "\n", layout.headerLine+1)
	for i, line := range lines[:layout.headerLine] {
		if words := strings.Trim(line, "\n\t ,;|\""); words != "" && declaredSeparator(line) == "" {
			notes = append(notes, fmt.Sprintf("Row %d is above the header, and is no ticket: %s", i+1, plaintext.Clip(words, 80)))
		}
	}
	rows, err := readRows(lines[layout.headerLine], layout)
	if err != nil {
		return nil, nil, err
	}
	records, faults := toRecords(rows[0].cells, rows[1:])
	return records, notes, refuse(faults...)
}

// row holds cells with no space around them, up to the last that is not empty.
type row struct {
	place
	cells []string
}

// readRows reads from the header on. Some programs leave a cell that holds quotes unquoted, and that is accepted
// where it cannot hide an unclosed quote, which would swallow the rows or cells that follow.
func readRows(text string, layout layout) (rows []row, _ error) {
	reader, linesWithinCells := newReader(text, layout.separator), 0
	for start := int64(0); ; start = reader.InputOffset() {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		var line int
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			line = syntax.StartLine
			if errors.Is(err, csv.ErrBareQuote) {
				cells, err = readLeniently(text[start:reader.InputOffset()], layout.separator)
			}
		} else if err == nil {
			line, _ = reader.FieldPos(0)
		}
		line += layout.headerLine
		at := place{line, fmt.Sprintf("row %d", line-linesWithinCells)}
		if err != nil {
			return nil, refuse(at.fault(`a quote is not closed, or stands alone in a cell; put the whole cell in quotes, and write each " in it as ""`))
		}
		for i, cell := range cells {
			linesWithinCells, cells[i] = linesWithinCells+strings.Count(cell, "\n"), strings.TrimSpace(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		rows = append(rows, row{at, cells})
	}
}

func readLeniently(line string, separator rune) ([]string, error) {
	reader := newReader(strings.TrimSuffix(line, "\n")+"\n", separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err == nil && strings.HasSuffix(cells[len(cells)-1], "\n") {
		return nil, csv.ErrQuote
	}
	return cells, err
}

// toRecords leaves out empty rows, and the header where exports that were joined repeat it.
func toRecords(header []string, rows []row) (records []record, faults []fault.Fault) {
	times := map[string]int{}
	for _, name := range header {
		times[inputName(name)]++
	}
	for _, row := range rows {
		if isFiller(strings.Join(row.cells, "")) || slices.EqualFunc(row.cells, header, strings.EqualFold) {
			continue
		}
		if len(row.cells) > len(header) {
			faults = append(faults, row.fault("has %d cells and the header names %d; name the column, or put a cell that holds the separator in quotes",
				len(row.cells), len(header)))
			continue
		}
		filled := record{place: row.place}
		for i, text := range row.cells {
			if text != "" {
				name := cmp.Or(header[i], fmt.Sprintf("column %d", i+1))
				filled.fields = append(filled.fields, field{name: name, text: text, value: text, repeated: times[inputName(name)] > 1})
			}
		}
		records = append(records, filled)
	}
	return records, faults
}
