// Package expression compiles and evaluates the CEL in definitions. Conditions and policy
// rules share it, and so share one dialect, one normal form and one set of limits.
package expression

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"github.com/andon/andon/internal/base/document"
)

const (
	maxLength = 10_000
	// maxCost is in CEL's own units, of which a simple step takes about one.
	maxCost = 1_000_000
)

// Names gives the types of variables, or of a record's fields.
type Names map[string]*cel.Type

// Language is what an expression may refer to. It is safe for concurrent use.
type Language struct {
	env       *cel.Env
	variables Names
	records   []Record
}

// NewLanguage declares variables, the records that their types name, and functions.
// It panics if the declarations conflict, which no input can cause.
func NewLanguage(variables Names, records []Record, functions ...cel.EnvOption) *Language {
	options := []cel.EnvOption{
		cel.OptionalTypes(),
		ext.Strings(),
		cel.CrossTypeNumericComparisons(true),
		cel.EnableMacroCallTracking(),
		cel.ParserExpressionSizeLimit(maxLength),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		withRecords(records),
	}
	for name, declared := range variables {
		options = append(options, cel.Variable(name, declared))
	}
	env, err := cel.NewEnv(append(options, functions...)...)
	if err != nil {
		panic(fmt.Sprintf("declare a CEL language: %v", err))
	}
	return &Language{env: env, variables: variables, records: records}
}

// Condition reads an expression that gives true or false. It returns nil if the value is absent or faulty.
func (l *Language) Condition(v *document.Value) *Expression {
	compiled := l.Value(v)
	if compiled != nil && compiled.result.Kind() != types.BoolKind && compiled.result.Kind() != types.DynKind {
		v.Faultf("must give true or false, but gives %s", compiled.result)
		return nil
	}
	return compiled
}

// Value reads an expression of any type. It returns nil if the value is absent or faulty.
func (l *Language) Value(v *document.Value) *Expression {
	text := v.Code()
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		text = lower // YAML also writes these True and TRUE.
	}
	if !v.Present() || v.Faulty() {
		return nil
	}
	compiled, err := l.compile(text)
	if err != nil {
		v.Faultf("not a valid expression: %v", err)
	}
	return compiled
}

func (l *Language) compile(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	checked, issues := l.env.Compile(text)
	if issues.Err() != nil {
		// Later errors mostly follow from the first.
		return nil, errors.New(l.explain(issues.Errors()[0].Message))
	}
	normal, err := cel.AstToString(checked, cel.FormatWrapOnColumn(maxLength))
	if err != nil {
		return nil, err
	}
	program := sync.OnceValues(func() (cel.Program, error) {
		// CEL would otherwise compile a literal pattern again for each string that it is tried on.
		return l.env.Program(checked, cel.CostLimit(maxCost), cel.OptimizeRegex(interpreter.MatchesRegexOptimization))
	})
	return &Expression{Text: normal, tree: checked.NativeRep().Expr(), result: checked.OutputType(), program: program}, nil
}

// explain adds the nearest valid name to the compiler's words for an unknown one.
func (l *Language) explain(message string) string {
	if rest, ok := strings.CutPrefix(message, "undeclared reference to '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		return fmt.Sprintf("unknown name %.80q%s", name, document.Suggest(name, slices.Sorted(maps.Keys(l.variables))))
	}
	if rest, ok := strings.CutPrefix(message, "undefined field '"); ok {
		name, _, _ := strings.Cut(rest, "'")
		fields := Names{}
		for _, record := range l.records {
			maps.Copy(fields, record.Fields)
		}
		return fmt.Sprintf("unknown field %.80q%s", name, document.Suggest(name, slices.Sorted(maps.Keys(fields))))
	}
	// A list of every token that could have come next helps nobody.
	message, _, _ = strings.Cut(strings.TrimPrefix(message, "Syntax error: "), " expecting {")
	return fmt.Sprintf("%.200s", message)
}

// Card is the work that an expression sees as `card`.
type Card struct {
	Title string
	// Input reads as {} if there is none.
	Input             json.RawMessage
	Workflow, Station string
	// Unread is set if Title and Input were not loaded. An expression that reads either then fails.
	Unread bool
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
	if c.Unread {
		return Values{"workflow": c.Workflow, "station": c.Station}
	}
	return Values{"title": c.Title, "input": Object(c.Input), "workflow": c.Workflow, "station": c.Station}
}
