package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// reader fills in a script from the nodes of a syntax tree.
type reader struct {
	Script
	// continued is whether some line of the text ends in a backslash.
	continued   bool
	braceBudget int
	depth       int
	tooDeep     bool
	// wrapped counts the commands that the present one is an argument of.
	wrapped int
	// node is the one being recorded.
	node    syntax.Node
	tracker pathTracker
	// literal has the substitutions whose result is in the text.
	literal map[syntax.Node]bool
}

// visit is called on entering each node, and with nil on leaving one.
func (r *reader) visit(node syntax.Node) bool {
	switch {
	case node == nil:
		r.depth--
		return true
	case r.depth >= maxDepth:
		r.tooDeep = true
		return false
	}
	r.depth++
	r.node = node
	r.record(node)
	if !r.literal[node] {
		r.unknown(unknowable(node))
	}
	return true
}

func (r *reader) record(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.Stmt:
		if node.Cmd == nil {
			r.command("")
		}
	case *syntax.CallExpr:
		r.call(node.Args)
	case *syntax.DeclClause:
		r.declaration(node)
	case *syntax.FuncDecl:
		// A function changes what a name means, so defining one is itself a command.
		if node.Name != nil {
			r.command("function", node.Name.Value)
		}
	case *syntax.TestClause:
		r.command("[[", r.operands(node.X, nil)...)
	case *syntax.LetClause:
		r.command("let")
	case *syntax.Assign:
		if !node.Naked && node.Name != nil {
			r.assign(node.Name.Value, r.value(node.Value))
		}
	case *syntax.WordIter:
		r.loop(node)
	case *syntax.Redirect:
		r.redirect(node)
	case *syntax.DblQuoted:
		for _, part := range node.Parts {
			if substitution, ok := part.(*syntax.CmdSubst); ok {
				_, r.literal[part] = quotedDocument(substitution)
			}
		}
	}
}

func (r *reader) command(name string, args ...string) {
	if namesArray(name, args) {
		r.unknown("an array")
	}
	r.Commands = append(r.Commands, Command{Name: name, Args: args})
	if strings.Contains(name, "/") {
		r.addPaths(name)
	}
	if dir, moves := destination(name, args); moves {
		if r.wrapped > 0 {
			dir = Elsewhere
		}
		r.tracker.entered[r.node] = dir
		r.addPaths(dir)
	} else {
		r.addPaths(".")
	}
	if !r.unwrap(name, args) {
		paths, wraps := readArguments(name, args)
		r.Commands[len(r.Commands)-1].Wraps = wraps
		r.addPaths(paths...)
	}
}

// addPaths notes paths that the present node may use.
func (r *reader) addPaths(paths ...string) {
	r.tracker.named[r.node] = append(r.tracker.named[r.node], paths...)
}

func (r *reader) assign(name, value string) {
	if runningSubscript().MatchString(value) {
		r.unknown("an array")
	}
	r.Assignments = append(r.Assignments, Assignment{Name: name, Value: value})
	r.addPaths(strings.FieldsFunc(value, func(c rune) bool { return c == ':' })...)
}

func (r *reader) call(words []*syntax.Word) {
	var fields []string
	for i, word := range words {
		if i == 0 && r.spell(word).isPattern() {
			r.unknown("a glob or braces in a command's name")
		}
		fields = append(fields, r.fields(word)...)
	}
	if len(fields) == 0 {
		r.command("")
		return
	}
	r.command(fields[0], fields[1:]...)
}

// declaration records export, declare and their kin, whose arguments have a syntax of their own.
func (r *reader) declaration(clause *syntax.DeclClause) {
	var args []string
	for _, arg := range clause.Args {
		switch {
		case arg.Name == nil:
			for _, field := range r.fields(arg.Value) {
				args = append(args, field)
				// Quotes hide an assignment from the parser, but not from the builtin.
				if name, value, assigns := strings.Cut(field, "="); assigns {
					r.assign(name, value)
				}
			}
		case arg.Naked:
			args = append(args, arg.Name.Value)
		case arg.Append:
			args = append(args, arg.Name.Value+"+="+r.value(arg.Value))
		default:
			args = append(args, arg.Name.Value+"="+r.value(arg.Value))
		}
	}
	r.command(clause.Variant.Value, args...)
}

// loop records each value that a loop gives its variable.
func (r *reader) loop(loop *syntax.WordIter) {
	if !loop.InPos.IsValid() {
		r.unknown("a loop over the shell's own arguments")
	}
	for _, item := range loop.Items {
		for _, field := range r.fields(item) {
			r.assign(loop.Name.Value, field)
		}
	}
}

// operands appends the words of a test, without its operators.
func (r *reader) operands(test syntax.TestExpr, words []string) []string {
	switch test := test.(type) {
	case *syntax.Word:
		return append(words, r.value(test))
	case *syntax.UnaryTest:
		return r.operands(test.X, words)
	case *syntax.ParenTest:
		return r.operands(test.X, words)
	case *syntax.BinaryTest:
		return r.operands(test.Y, r.operands(test.X, words))
	}
	return words
}
