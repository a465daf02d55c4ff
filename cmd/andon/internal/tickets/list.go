package tickets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// readList reads a JSON list of objects, or several such lists in a row, as pages of an API come.
func readList(text string) (records []record, _ []string, _ error) {
	decoder, line, counted := json.NewDecoder(strings.NewReader(text)), 1, 0
	next := func() place {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ", \t\n"))
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		return place{line, fmt.Sprintf("entry %d", len(records)+1)}
	}
	for {
		if opening, err := decoder.Token(); errors.Is(err, io.EOF) {
			return records, nil, nil
		} else if opening != json.Delim('[') {
			return nil, nil, refuse(next().fault("something that is no list follows the list"))
		}
		for decoder.More() {
			at, object := next(), map[string]json.RawMessage{}
			if err := decoder.Decode(&object); err != nil {
				return nil, nil, refuse(at.fault("is not a whole JSON object: %v", err))
			}
			records = append(records, record{at, fieldsOf(object)})
		}
		if _, err := decoder.Token(); err != nil {
			return nil, nil, refuse(next().fault("the list is cut off; export it again"))
		}
	}
}

func fieldsOf(object map[string]json.RawMessage) (fields []field) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value, text := object[name], textOf(object[name])
		switch {
		case text == "":
		case value[0] == '"':
			fields = append(fields, field{name: name, text: text, value: text})
		default:
			fields = append(fields, field{name: name, text: text, value: value})
		}
	}
	return fields
}

// closedMark follows a reference that says by itself that its ticket is closed, as those of gh do.
const closedMark = "\x00closed"

// textOf words a value as a cell would hold it. A list of links, such as gh's blockedBy, has one on each line.
func textOf(value json.RawMessage) string {
	var (
		text string
		list []json.RawMessage
		link struct {
			Nodes, Key, Number, URL, Name json.RawMessage
			State                         string
		}
	)
	switch {
	case value == nil:
		return ""
	case json.Unmarshal(value, &text) == nil:
		return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	case json.Unmarshal(value, &list) == nil:
		lines := make([]string, len(list))
		for i, element := range list {
			lines[i] = textOf(element)
		}
		return strings.Join(lines, "\n")
	case json.Unmarshal(value, &link) != nil:
		return string(value)
	case link.Nodes != nil:
		return textOf(link.Nodes)
	}
	text = cmp.Or(textOf(link.Key), textOf(link.Number), textOf(link.URL), textOf(link.Name), string(value))
	if saysClosed(link.State) {
		text += closedMark
	}
	return text
}
