package policy

import (
	"reflect"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/shell"
	"github.com/andon/andon/internal/spec/webpage"
)

// shellFunction is bound anew for each judgment, which must learn what it could not know.
const shellFunction = "shell"

// language declares what rules, totals and `once` keys may refer to.
var language = sync.OnceValue(func() *expression.Language {
	text, texts := cel.StringType, cel.ListType(cel.StringType)
	card := expression.CardRecord()
	observation := expression.Record{Name: "andon.Observation", Fields: expression.Names{
		"url": text, "text": text, "data": cel.DynType, "image": cel.DynType,
	}}
	command := expression.Record{Name: "andon.Command", Fields: expression.Names{"name": text, "args": texts, "wraps": cel.BoolType}}
	redirect := expression.Record{Name: "andon.Redirect", Fields: expression.Names{"target": text, "writes": cel.BoolType}}
	assignment := expression.Record{Name: "andon.Assignment", Fields: expression.Names{"name": text, "value": text}}
	script := expression.Record{Name: "andon.Script", Fields: expression.Names{
		"known":       cel.BoolType,
		"commands":    cel.ListType(command.Type()),
		"redirects":   cel.ListType(redirect.Type()),
		"assignments": cel.ListType(assignment.Type()),
		"globs":       texts,
		"paths":       texts,
	}}
	step := expression.Record{Name: "andon.Step", Fields: expression.Names{
		"name": text, "args": texts, "wraps": cel.BoolType, "paths": texts, "code": text, "plain": cel.BoolType,
	}}
	call := expression.Record{Name: "andon.Call", Fields: expression.Names{
		"known":       cel.BoolType,
		"commands":    cel.ListType(step.Type()),
		"assignments": cel.ListType(assignment.Type()),
		"paths":       texts,
		"reads":       texts,
		"changes":     texts,
		"hazards":     texts,
	}}
	address := expression.Record{Name: "andon.URL", Fields: expression.Names{"origin": text, "scheme": text, "host": text, "path": text}}
	path := pathType()

	return expression.NewLanguage(
		expression.Names{
			"action":      text,
			"arguments":   cel.DynType,
			"observation": observation.Type(),
			"card":        card.Type(),
			"workspace":   text,
			"contained":   cel.BoolType,
			"effect":      text,
			"paths":       texts,
			"call":        call.Type(),
		},
		[]expression.Record{card, observation, command, redirect, assignment, script, step, call, address},
		cel.Function(shellFunction, cel.Overload("shell_string", []*cel.Type{text}, script.Type(), cel.LateFunctionBinding())),
		cel.Function("url", cel.Overload("url_string", []*cel.Type{text}, address.Type(), cel.UnaryBinding(urlValue))),
		cel.Function("path", cel.Overload("path_string", []*cel.Type{text}, path, cel.UnaryBinding(newPath))),
		cel.Function("from", cel.MemberOverload("path_from_string", []*cel.Type{path, text}, path, cel.BinaryBinding(pathFrom))),
		cel.Function("within",
			cel.MemberOverload("path_within_string", []*cel.Type{path, text}, cel.BoolType, cel.FunctionBinding(pathWithin)),
			cel.MemberOverload("path_within_except", []*cel.Type{path, text, texts}, cel.BoolType, cel.FunctionBinding(pathWithin))),
		// A record is a map as it runs, which CEL's own check of the receiver would refuse.
		cel.Function("is", decls.DisableTypeGuards(true),
			cel.MemberOverload("command_is_list", []*cel.Type{command.Type(), texts}, cel.BoolType),
			cel.MemberOverload("step_is_list", []*cel.Type{step.Type(), texts}, cel.BoolType),
			cel.SingletonBinaryBinding(commandIs)),
		cel.Function("among", cel.MemberOverload("string_among_list", []*cel.Type{text, texts}, cel.BoolType, cel.BinaryBinding(pathAmong))),
		expression.CostByLength("shell_string", "url_string", "path_from_string", "path_within_string", "path_within_except", "string_among_list"),
	)
})

func scriptValue(script shell.Script) ref.Val {
	return record(expression.Values{
		"known": script.Unknown == "",
		"globs": script.Globs,
		"paths": script.Paths,
		"commands": records(script.Commands, func(c shell.Command) expression.Values {
			return expression.Values{"name": c.Name, "args": c.Args, "wraps": c.Wraps}
		}),
		"redirects": records(script.Redirects, func(r shell.Redirect) expression.Values {
			return expression.Values{"target": r.Target, "writes": r.Writes}
		}),
		"assignments": records(script.Assignments, assignmentFields),
	})
}

func assignmentFields(a shell.Assignment) expression.Values {
	return expression.Values{"name": a.Name, "value": a.Value}
}

func commandIs(receiver, list ref.Val) ref.Val {
	fields, _ := receiver.Value().(expression.Values)
	name, _ := fields["name"].(string)
	args, isCommand := fields["args"].([]string)
	shapes, isList := textsOf(list)
	if !isCommand || !isList {
		return types.NewErr("is() takes one of shell(s).commands and a list of strings")
	}
	return types.Bool(slices.ContainsFunc(shapes, shell.Command{Name: name, Args: args}.Is))
}

func urlValue(text ref.Val) ref.Val {
	address, err := webpage.ParseURL(textOf(text))
	if err != nil {
		return types.WrapErr(err)
	}
	return record(expression.Values{"origin": address.Origin, "scheme": address.Scheme, "host": address.Host, "path": address.Path})
}

func record(fields expression.Values) ref.Val { return types.DefaultTypeAdapter.NativeToValue(fields) }

func records[T any](items []T, fields func(T) expression.Values) []ref.Val {
	values := make([]ref.Val, len(items))
	for i, item := range items {
		values[i] = record(fields(item))
	}
	return values
}

// textOf returns the text of a string or a path. CEL checks a helper's arguments before calling it.
func textOf(value ref.Val) string {
	text, _ := value.Value().(string)
	return text
}

func textsOf(list ref.Val) ([]string, bool) {
	native, err := list.ConvertToNative(reflect.TypeFor[[]string]())
	texts, ok := native.([]string)
	return texts, ok && err == nil
}
