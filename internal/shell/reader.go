package shell

import (
	"cmp"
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
}

func (r *reader) unknown(what string) { r.Unknown = cmp.Or(r.Unknown, what) }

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
	r.record(node)
	if what := unknowable(node); what != "" {
		r.unknown(what)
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
	}
}

// unknowable names a construct whose meaning the text does not fix, and is empty for any other.
func unknowable(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.ParamExp:
		return "a variable"
	case *syntax.CmdSubst:
		return "a command substitution"
	case *syntax.ProcSubst:
		return "a process substitution"
	case *syntax.ExtGlob:
		return "an extended glob"
	case *syntax.CoprocClause:
		return "a coprocess"
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		// Bash evaluates the contents of the variables named there, commands included.
		return "arithmetic"
	case *syntax.BinaryTest:
		if node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr && !(isNumber(node.X) && isNumber(node.Y)) {
			return "arithmetic"
		}
	case *syntax.UnaryTest:
		if node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar {
			return "a variable"
		}
	case *syntax.Assign:
		if node.Index != nil || node.Array != nil {
			return "an array"
		}
	case *syntax.Comment:
		// The parser joins the next line to this one, and Bash does not.
		if strings.HasSuffix(node.Text, "\\\n") {
			return "a comment that ends in a backslash"
		}
	}
	return ""
}

func (r *reader) command(name string, args ...string) {
	r.Commands = append(r.Commands, Command{Name: name, Args: args})
}

func (r *reader) assign(name, value string) {
	r.Assignments = append(r.Assignments, Assignment{Name: name, Value: value})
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

func (r *reader) redirect(redirect *syntax.Redirect) {
	if redirect.N != nil && !isDigits(redirect.N.Value) {
		r.unknown("a descriptor kept in a variable")
	}
	target := r.spell(redirect.Word)
	switch redirect.Op {
	case syntax.WordHdoc:
		return
	case syntax.Hdoc, syntax.DashHdoc:
		r.hereDocument(redirect, target)
		return
	case syntax.DplIn, syntax.DplOut:
		if target.text == "-" || isDigits(strings.TrimSuffix(target.text, "-")) {
			return
		}
		// Bash expands the target of ">&" a second time.
		if strings.ContainsAny(target.text, "$`~*?[{\\'\"(") {
			r.unknown("an expansion in a redirection")
		}
	}
	if target.isPattern() {
		r.unknown("a glob or braces in a redirection")
	}
	reads := redirect.Op == syntax.RdrIn || redirect.Op == syntax.DplIn
	r.Redirects = append(r.Redirects, Redirect{Target: target.text, Writes: !reads})
}

// hereDocument doubts the documents whose last line the parser and Bash may disagree about.
func (r *reader) hereDocument(redirect *syntax.Redirect, delimiter spelling) {
	if !plainDelimiter().MatchString(delimiter.text) || len(redirect.Word.Parts) > 1 {
		r.unknown("a here-document with an unusual delimiter")
	}
	if quote, ok := redirect.Word.Parts[0].(*syntax.SglQuoted); ok && quote.Dollar {
		r.unknown("a here-document with an unusual delimiter")
	}
	if quoted := delimiter.bare != delimiter.text; !quoted && r.continued {
		r.unknown("an unquoted here-document beside a continued line")
	}
}

func isNumber(test syntax.TestExpr) bool {
	word, ok := test.(*syntax.Word)
	return ok && isDigits(word.Lit())
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
