package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
	"github.com/go-json-experiment/json/jsontext"
)

// Expression is type-checked CEL. It is safe for concurrent use.
type Expression struct {
	// Text is the normal form, which white space, comments and quoting do not change.
	Text    string
	tree    ast.Expr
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

// Scope gives variables their values, and late-bound functions their bodies. Several
// expressions can share one, in turn.
type Scope = cel.Activation

// Holds evaluates a condition. An error says, in words for a person, why it has no answer.
func (e *Expression) Holds(variables Values) (bool, error) {
	scope, err := cel.NewActivation(variables)
	if err != nil {
		return false, err
	}
	return e.HoldsIn(scope)
}

// HoldsIn is like [Expression.Holds], in a scope.
func (e *Expression) HoldsIn(scope Scope) (bool, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return false, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("it gives %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// KeyIn evaluates an expression that names something. A string is its own key, and a number's
// is its canonical JSON, so 7, 7.0 and "7" are one key. Any other result is an error.
func (e *Expression) KeyIn(scope Scope) (string, error) {
	result, err := e.evaluate(scope)
	if err != nil {
		return "", err
	}
	switch result := result.(type) {
	case types.String:
		return string(result), nil
	case types.Int, types.Uint:
		return fmt.Sprint(result.Value()), nil
	case types.Double:
		switch number := float64(result); {
		case math.IsNaN(number) || math.IsInf(number, 0):
			return "", fmt.Errorf("it gives %v, not a finite number", number)
		case number == 0: // Negative zero too.
			return "0", nil
		default:
			return string(jsontext.AppendFloat(nil, number, 64)), nil
		}
	case types.Null:
		return "", errors.New("it is null")
	}
	return "", fmt.Errorf("it gives %s, not a string or a number", result.Type().TypeName())
}

func (e *Expression) evaluate(scope Scope) (ref.Val, error) {
	program, err := e.program()
	if err != nil {
		return nil, err
	}
	result, _, err := program.Eval(scope)
	if stop, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stop.Cause == interpreter.CostLimitExceeded {
		return nil, errors.New("it takes too much work to evaluate; simplify it, or give it less data")
	}
	if err != nil && strings.HasPrefix(err.Error(), "no such overload") {
		return nil, fmt.Errorf("%w: a value has the wrong type, such as a number in a string", err)
	}
	return result, err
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

// Object is [JSON] for an object that may be absent or null, and then has no fields.
func Object(raw json.RawMessage) ref.Val {
	if text := bytes.TrimSpace(raw); len(text) == 0 || string(text) == "null" {
		return types.DefaultTypeAdapter.NativeToValue(Values{})
	}
	return JSON(raw)
}
