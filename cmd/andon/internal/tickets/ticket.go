package tickets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
)

// Ticket is one row of a backlog.
type Ticket struct {
	place
	Key, Title string
	// Input holds the description and the other columns, or is nil.
	Input  json.RawMessage
	Closed bool
	// DependsOn names each ticket of the file by its own key, and others as they were written.
	DependsOn []Link

	// dependsOn and blocks are cells, which can be read only once all keys are known.
	dependsOn, blocks []string
	description       string
}

// interpret turns records into tickets that are linked with each other.
func interpret(records []record) (file File, _ error) {
	var faults []fault.Fault
	columns, firstAt := chooseColumns(records), map[string]place{}
	for _, record := range records {
		ticket := columns.read(record)
		first, taken := firstAt[fold(ticket.Key)]
		switch {
		case ticket.Title == "":
			faults = append(faults, record.fault("has no title; give it one, or remove it"))
		case taken:
			faults = append(faults, record.fault("%.80q is already the key of %s; give each ticket a key of its own, in a column named key", ticket.Key, first.label))
		default:
			firstAt[fold(ticket.Key)], file.Tickets = record.place, append(file.Tickets, ticket)
		}
	}
	file.Notes = append(columns.notes(), link(file.Tickets)...)
	return file, refuse(faults...)
}

// columns says which of a file's columns have which meaning.
type columns struct {
	key, description string
	titles           []string
	// written maps each bare name that has a value somewhere to how the file spells it.
	written map[string]string
}

func chooseColumns(records []record) columns {
	c := columns{written: map[string]string{}}
	for _, record := range records {
		for _, field := range record.fields {
			c.written[bare(field.name)] = field.name
		}
	}
	choose := func(names []string) string {
		if i := slices.IndexFunc(names, func(name string) bool { return c.written[name] != "" }); i >= 0 {
			return names[i]
		}
		return ""
	}
	c.key, c.description, c.titles = choose(keyColumns), choose(descriptionColumns), []string{choose(titleColumns)}
	if first := slices.Index(titleColumns, "title1"); slices.Contains(titleColumns[first:], c.titles[0]) {
		c.titles = titleColumns[first:]
	}
	return c
}

func (c columns) read(from record) Ticket {
	ticket, input, address := Ticket{place: from.place}, map[string]any{}, ""
	for _, field := range from.fields {
		switch name := cmp.Or(bare(field.name), field.name); {
		case name == c.key && ticket.Key == "":
			ticket.Key = keyOf(field.text)
		case slices.Contains(c.titles, name) && ticket.Title == "":
			ticket.Title = plaintext.Line(field.text)
		case slices.Contains(dependsColumns, name):
			ticket.dependsOn = append(ticket.dependsOn, field.text)
		case slices.Contains(blocksColumns, name):
			ticket.blocks = append(ticket.blocks, field.text)
		case name == c.description:
			ticket.description += field.text + "\n"
			add(input, "description", field.text, false)
		default:
			if name == "url" && ticketURL().MatchString(field.text) {
				address = field.text
			}
			ticket.Closed = ticket.Closed || (slices.Contains(stateColumns, name) && saysClosed(field.text)) ||
				(slices.Contains(closedColumns, name) && saysYes(field.text))
			add(input, inputName(field.name), field.value, field.repeated)
		}
	}
	if ticket.Key = cmp.Or(ticket.Key, keyOf(address)); ticket.Key == "" {
		ticket.Key = keyFromTitle(ticket.Title)
	}
	if len(input) > 0 {
		ticket.Input, _ = json.Marshal(input) // It holds text, and what was read from JSON.
	}
	return ticket
}

// add makes a list of the values of a column that is repeated, as Jira's labels and comments are.
func add(input map[string]any, name string, value any, repeated bool) {
	switch earlier := input[name].(type) {
	case []any:
		earlier = append(earlier, value)
		value = earlier
	case nil:
		if repeated {
			value = []any{value}
		}
	default:
		value = []any{earlier, value}
	}
	input[name] = value
}

// notes names the columns that look as if they held dependencies, and are not read as such.
func (c columns) notes() (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(c.written)) {
		suspect := slices.ContainsFunc([]string{"depen", "block", "prereq", "predec", "linkedissues"}, func(stem string) bool { return strings.Contains(name, stem) })
		if suspect && !slices.Contains(dependsColumns, name) && !slices.Contains(blocksColumns, name) {
			notes = append(notes, fmt.Sprintf(`The column %.80q is not read as dependencies. If it holds some, name it "depends on" or "blocks".`, c.written[name]))
		}
	}
	return notes
}
