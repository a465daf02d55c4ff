package expression

import (
	"encoding/json"

	"cel.dev/cel-go/cel"
)

// Card is the work that an expression sees as `card`.
type Card struct {
	Title string
	// Input reads as {} if there is none.
	Input             json.RawMessage
	Workflow, Station string
}

// CardRecord is the type of `card`.
func CardRecord() Record {
	return Record{Name: "andon.Card", Fields: Names{
		"title": cel.StringType, "input": cel.DynType, "workflow": cel.StringType, "station": cel.StringType,
	}}
}

// Values has no fields for a nil card, so that reading one is an error and has() is false.
func (c *Card) Values() Values {
	if c == nil {
		return Values{}
	}
	return Values{"title": c.Title, "input": Object(c.Input), "workflow": c.Workflow, "station": c.Station}
}
