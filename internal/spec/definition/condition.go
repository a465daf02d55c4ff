package definition

import (
	"encoding/json"
	"sync"

	"cel.dev/cel-go/cel"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/keys"
)

var conditionLanguage = sync.OnceValue(func() *expression.Language {
	card := expression.CardRecord()
	variables := expression.Names{"card": card.Type(), "artifacts": cel.MapType(cel.StringType, cel.DynType)}
	return expression.NewLanguage(variables, []expression.Record{card})
})

// Condition is a compiled CEL expression over `card` and `artifacts`.
type Condition struct {
	// Text is the expression in its normal form.
	Text     string
	compiled *expression.Expression
}

// Subject is what a condition is asked about.
type Subject struct {
	Card expression.Card
	// Artifacts are the run's own for a check, and the card's for `accepts`.
	Artifacts map[string]json.RawMessage
}

var conditionType = keys.Scalar(readCondition, (*Condition).String, keys.Schema{Types: []string{"string", "boolean"}})

func readCondition(v *document.Value) *Condition {
	if !v.Present() {
		return nil
	}
	compiled := conditionLanguage().Condition(v)
	return &Condition{Text: compiled.String(), compiled: compiled}
}

// String returns the normal form, or "" for a nil condition.
func (c *Condition) String() string {
	if c == nil {
		return ""
	}
	return c.Text
}

// Holds evaluates the condition. An error says, in words for a person, why it has no answer.
func (c *Condition) Holds(subject Subject) (bool, error) {
	// CEL calls these only for the variables that the expression uses.
	card := func() any { return subject.Card.Values() }
	artifacts := func() any {
		values := expression.Values{}
		for name, artifact := range subject.Artifacts {
			values[name] = expression.JSON(artifact)
		}
		return values
	}
	return c.compiled.Holds(expression.Values{"card": card, "artifacts": artifacts})
}
