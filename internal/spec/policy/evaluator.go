package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/andon/andon/internal/spec/expression"
	"github.com/andon/andon/internal/spec/shell"
)

// maxQuoted bounds, in characters, the part of a reason that repeats a rule or an input.
const maxQuoted = 200

// evaluator evaluates the expressions of one judgment, and holds what they share.
type evaluator struct {
	arguments jsonValue
	scope     expression.Scope
	contained bool
	// scripts saves parsing a command again for each rule.
	scripts map[string]parsed
	// unknown names the first thing that could not be known in a command that was read.
	unknown string
}

// parsed is a command, and what rules see of it.
type parsed struct {
	script shell.Script
	value  ref.Val
}

func newEvaluator(proposal Proposal, effect Effect, in Situation) (*evaluator, error) {
	arguments, err := jsonschema.UnmarshalJSON(bytes.NewReader(proposal.Arguments))
	if err != nil {
		return nil, fmt.Errorf("the arguments are not JSON: %w", err)
	}
	e := &evaluator{arguments: arguments, contained: in.Contained}
	// The functions are called once, and only if some expression uses their variable.
	e.scope, err = cel.FunctionVars(expression.Values{
		"action":      proposal.Action,
		"arguments":   arguments,
		"observation": func() ref.Val { return expression.Object(in.Observation) },
		"card":        func() ref.Val { return record(in.Card.Values()) },
		"workspace":   in.Workspace,
		"contained":   in.Contained,
		"effect":      strings.ToLower(string(effect)),
		"paths":       func() ref.Val { return e.paths(proposal, in) },
		"call":        func() ref.Val { return e.call(proposal, in) },
	}, map[string]cel.LateBoundFunction{shellFunction: e.shell})
	return e, err
}

func (e *evaluator) shell(_ string, args ...ref.Val) ref.Val {
	command, err := e.parse(textOf(args[0]))
	if err != nil {
		return types.WrapErr(err)
	}
	return command.value
}

func (e *evaluator) parse(text string) (parsed, error) {
	if command, ok := e.scripts[text]; ok {
		return command, nil
	}
	script, err := shell.Parse(text)
	if err != nil {
		// CEL drops an error that the other side of || makes moot, so this is noted as well.
		e.doubt("more than can be read")
		return parsed{}, err
	}
	e.doubt(script.Unknown)
	if e.scripts == nil {
		e.scripts = map[string]parsed{}
	}
	e.scripts[text] = parsed{script, scriptValue(script)}
	return e.scripts[text], nil
}

func (e *evaluator) doubt(unknown string) { e.unknown = cmp.Or(e.unknown, unknown) }

// key returns "" if there is no expression. The name is for its error.
func (e *evaluator) key(name string, of *expression.Expression) (string, error) {
	if of == nil {
		return "", nil
	}
	key, err := of.KeyIn(e.scope)
	if err == nil && key == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("%s (%s) cannot be used: %s", name, excerpt(of.Text), excerpt(err.Error()))
	}
	return key, nil
}

// excerpt makes text that may come from an agent fit to stand in a reason: one short, printable line.
func excerpt(text string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.*s", maxQuoted+1, text))
	if runes := []rune(printable); len(runes) > maxQuoted {
		return string(runes[:maxQuoted]) + "…"
	}
	return printable
}
