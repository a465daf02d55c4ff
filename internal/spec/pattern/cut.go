package pattern

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/andon/andon/internal/spec/shell"
)

// maxSimple bounds the judgments that one text can ask for.
const maxSimple = 32

// simple is a command whose words say all that it is given: it has no input, variable or glob.
type simple struct {
	text  string
	words []string
	// offset is where it starts in the whole text.
	offset int
}

// cutter takes commands out of a text's lists and pipes. What is in a loop, a branch or a subshell stays.
type cutter struct {
	text  string
	takes func(simple) bool
	seen  int
}

// cutOut returns a text without the simple commands that takes accepts. Their redirections stay.
func cutOut(text string, takes func(simple) bool) (rest string, ok bool) {
	if _, err := shell.Parse(text); err != nil { // That guards against a text too deep for the parser.
		return "", false
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err != nil {
		return "", false
	}
	c := cutter{text: text, takes: takes}
	for i, statement := range file.Stmts {
		file.Stmts[i] = c.cut(statement)
	}
	file.Stmts = slices.DeleteFunc(file.Stmts, func(statement *syntax.Stmt) bool { return statement == nil })
	var printed strings.Builder
	err = syntax.NewPrinter().Print(&printed, file)
	return strings.TrimSpace(printed.String()), err == nil
}

// cut returns what is left of a statement, or nil.
func (c *cutter) cut(statement *syntax.Stmt) *syntax.Stmt {
	if slices.ContainsFunc(statement.Redirs, isInput) {
		return statement
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		left, right := c.cut(command.X), command.Y
		if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt { // The end of a pipe has input.
			right = c.cut(right)
		}
		switch {
		case left == nil:
			return right
		case right == nil:
			return left
		}
		command.X, command.Y = left, right
	case *syntax.CallExpr:
		if found, isSimple := c.read(command); !isSimple || !c.takes(found) {
			return statement
		}
		if opened := slices.DeleteFunc(statement.Redirs, opensNoFile); len(opened) > 0 {
			return &syntax.Stmt{Position: statement.Position, Redirs: opened}
		}
		return nil
	}
	return statement
}

func (c *cutter) read(call *syntax.CallExpr) (simple, bool) {
	if c.seen++; c.seen > maxSimple || len(call.Assigns) > 0 || !isLiteral(call) {
		return simple{}, false
	}
	text := c.text[call.Pos().Offset():call.End().Offset()]
	script, err := shell.Parse(text)
	if err != nil || script.Unknown != "" || len(script.Globs)+len(script.Redirects) > 0 || script.Commands[0].Wraps {
		return simple{}, false
	}
	return simple{text, append([]string{script.Commands[0].Name}, script.Commands[0].Args...), int(call.Pos().Offset())}, true
}

// isLiteral passes one substitution, "$(cat <<'EOF' … EOF)", in which agents write long values.
func isLiteral(call *syntax.CallExpr) bool {
	literal := true
	syntax.Walk(call, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ProcSubst:
			literal = false
		case *syntax.CmdSubst:
			literal = literal && len(node.Stmts) == 1 && printsDocument(node.Stmts[0])
		case *syntax.Word:
			literal = literal && !slices.ContainsFunc(node.Parts, isUnquotedSubstitution)
		}
		return literal
	})
	return literal
}

func isUnquotedSubstitution(part syntax.WordPart) bool {
	_, is := part.(*syntax.CmdSubst)
	return is
}

func printsDocument(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Assigns) == 0 && len(call.Args) == 1 && call.Args[0].Lit() == "cat" &&
		len(statement.Redirs) == 1 && statement.Redirs[0].Op == syntax.Hdoc
}

func isInput(redirect *syntax.Redirect) bool {
	return strings.HasPrefix(redirect.Op.String(), "<")
}

func opensNoFile(redirect *syntax.Redirect) bool {
	target := redirect.Word.Lit()
	return target == "/dev/null" || (redirect.Op == syntax.DplOut && (target == "1" || target == "2"))
}
