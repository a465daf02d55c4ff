package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// Expression is type-checked CEL. It is safe for concurrent use.
type Expression struct {
	// Text is the normal form, which white space, comments and quoting do not change.
	Text    string
	result  *cel.Type
	program func() (cel.Program, error)
}

// String returns the normal form, or "" for a nil expression.
func (e *Expression) String() string {
	if e == nil {
		return ""
	}
	return e.Text
}

// Values gives variables, or a record's fields, their values. They are as loosely
// typed as the JSON that they hold.
type Values = map[string]any

// Holds evaluates a condition. An error says, in words for a person, why it has no answer.
func (e *Expression) Holds(variables Values) (bool, error) {
	program, err := e.program()
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(variables)
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stop.Cause == interpreter.CostLimitExceeded {
		return false, errors.New("it takes too much work to evaluate; simplify it, or give it less data")
	}
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gives %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// JSON turns JSON into a CEL value. Integers stay exact. If it is malformed, only the
// expressions that use it fail.
func JSON(raw json.RawMessage) ref.Val {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return types.NewErr("a value is not JSON: %v", err)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}
