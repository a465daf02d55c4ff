package policy

import (
	"sync"

	"cel.dev/cel-go/cel"

	"github.com/andon/andon/internal/expression"
)

// language declares what rules and `once` keys may refer to.
var language = sync.OnceValue(func() *expression.Language {
	text := cel.StringType
	card := expression.Card()
	observation := expression.Record{Name: "andon.Observation", Fields: expression.Names{
		"url": text, "text": text, "data": cel.DynType, "image": cel.DynType,
	}}
	command := expression.Record{Name: "andon.Command", Fields: expression.Names{"name": text, "args": cel.ListType(text)}}
	script := expression.Record{Name: "andon.Script", Fields: expression.Names{"commands": cel.ListType(command.Type())}}
	address := expression.Record{Name: "andon.URL", Fields: expression.Names{"origin": text}}
	path := cel.OpaqueType("andon.Path")

	return expression.NewLanguage(
		expression.Names{
			"action":      text,
			"arguments":   cel.DynType,
			"observation": observation.Type(),
			"card":        card.Type(),
			"workspace":   text,
		},
		[]expression.Record{card, observation, command, script, address},
		cel.Function("shell", cel.Overload("shell_string", []*cel.Type{text}, script.Type())),
		cel.Function("url", cel.Overload("url_string", []*cel.Type{text}, address.Type())),
		cel.Function("path", cel.Overload("path_string", []*cel.Type{text}, path)),
		cel.Function("within", cel.MemberOverload("path_within_string", []*cel.Type{path, text}, cel.BoolType)),
	)
})
