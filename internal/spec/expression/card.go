package expression

import (
	"encoding/json"

	"cel.dev/cel-go/cel"
)

// Card is the type of `card`.
func Card() Record {
	return Record{Name: "andon.Card", Fields: Names{
		"title": cel.StringType, "input": cel.DynType, "workflow": cel.StringType, "station": cel.StringType,
	}}
}

// CardValues returns the fields of a [Card].
func CardValues(title string, input json.RawMessage, workflow, station string) Values {
	return Values{"title": title, "input": Object(input), "workflow": workflow, "station": station}
}
