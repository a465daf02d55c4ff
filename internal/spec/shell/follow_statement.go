package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (f *follower) statements(list []*syntax.Stmt, s state, input string) outcome {
	last := s.printing("")
	var outputs []string
	for _, stmt := range list {
		last = f.statement(stmt, last.ended, input)
		outputs = append(outputs, last.output)
	}
	last.output = lines(outputs...)
	return last
}

func (f *follower) statement(stmt *syntax.Stmt, s state, input string) outcome {
	f.depth++
	defer func() { f.depth-- }()
	if !f.afford(1 + len(s.variables)/8) {
		return s.printing(anyText)
	}
	var diverted, mixed bool
	for _, redirect := range stmt.Redirs {
		input = f.redirect(redirect, s, input)
		diverted = diverted || redirect.N == nil && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.RdrAll)
		mixed = mixed || redirect.Op == syntax.DplOut
	}
	first := len(f.Steps)
	o := f.command(stmt.Cmd, s, input)
	if last := len(f.Steps) - 1; len(stmt.Redirs) > 0 && last >= first && f.Steps[last].Is("echo|printf") {
		f.documents = append(f.documents, strings.Join(f.Steps[last].Args, " "))
	}
	switch {
	case diverted && !mixed:
		o.output = ""
	case mixed:
		o.output = anyText // An error's words may be among it.
	}
	if stmt.Background {
		return s.printing(o.output)
	}
	if stmt.Negated {
		o.succeeded = o.ended
	}
	return o
}

func (f *follower) command(cmd syntax.Command, s state, input string) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return s.printing("")
	case *syntax.CallExpr:
		return f.call(cmd, s, input)
	case *syntax.DeclClause:
		return f.declaration(cmd, s)
	case *syntax.BinaryCmd:
		return f.chain(cmd, s, input)
	case *syntax.Block:
		return f.statements(cmd.Stmts, s, input)
	case *syntax.Subshell:
		return s.printing(f.statements(cmd.Stmts, s, input).output)
	case *syntax.IfClause:
		return f.branches(cmd, s, input)
	case *syntax.CaseClause:
		f.word(cmd.Word, s)
		for _, item := range cmd.Items {
			f.fields(item.Patterns, s)
			s = s.or(f.statements(item.Stmts, s, input).ended)
		}
	case *syntax.WhileClause:
		s = f.repeat(s, func(s state) state {
			tested := f.statements(cmd.Cond, s, input).ended
			return tested.or(f.statements(cmd.Do, tested, input).ended)
		})
	case *syntax.ForClause:
		s = f.loop(cmd, s, input)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return f.statement(cmd.Stmt, s, input)
		}
	case *syntax.TestClause:
		f.test(cmd.X, s)
	case *syntax.ArithmCmd:
		f.arithmetic(cmd.X, s)
	default:
		f.unknown("a function, a coprocess or let")
		f.within(cmd, s)
	}
	return s.printing(anyText)
}

// within follows the statements inside something that cannot be followed, so that they are seen.
func (f *follower) within(root syntax.Node, s state) {
	syntax.Walk(root, func(node syntax.Node) bool {
		stmt, isStatement := node.(*syntax.Stmt)
		if isStatement {
			f.statement(stmt, s, anyText)
		}
		return !isStatement
	})
}

func (f *follower) chain(chain *syntax.BinaryCmd, s state, input string) outcome {
	first := f.statement(chain.X, s, input)
	switch chain.Op {
	case syntax.AndStmt:
		second := f.statement(chain.Y, first.succeeded, input)
		return outcome{second.succeeded, second.ended.or(first.ended), lines(first.output, second.output)}
	case syntax.OrStmt:
		second := f.statement(chain.Y, first.ended, input)
		if exits(chain.Y) {
			return first.succeeded.printing(first.output)
		}
		return outcome{first.succeeded.or(second.succeeded), first.succeeded.or(second.ended), lines(first.output, second.output)}
	case syntax.PipeAll:
		first.output = anyText
	}
	// Some shells run a pipe's last command themselves.
	second := f.statement(chain.Y, s, first.output)
	return s.or(second.ended).printing(second.output)
}

// exits reports whether a statement surely ends the shell.
func exits(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(stmt.Redirs) == 0 && len(call.Args) > 0 && len(call.Args) <= 2 && call.Args[0].Lit() == "exit"
}

func (f *follower) branches(clause *syntax.IfClause, s state, input string) outcome {
	condition := f.statements(clause.Cond, s, input)
	ended := f.statements(clause.Then, condition.succeeded, input).ended
	switch {
	case clause.Else != nil:
		ended = ended.or(f.branches(clause.Else, condition.ended, input).ended)
	case len(clause.Cond) > 0:
		ended = ended.or(condition.ended)
	}
	return ended.printing(anyText)
}

func (f *follower) loop(loop *syntax.ForClause, s state, input string) state {
	items, ok := loop.Loop.(*syntax.WordIter)
	if !ok || !items.InPos.IsValid() || loop.Select {
		f.unknown("a loop that does not list its items")
		f.within(loop, s)
		return s
	}
	values := f.fields(items.Items, s)
	if len(values) > 1 && !slices.ContainsFunc(values, func(value string) bool { return !isDigits(value) }) {
		values = []string{anyNumber}
	}
	return f.repeat(s, func(s state) state {
		ended := s
		for _, value := range values {
			ended = ended.or(f.statements(loop.Do, f.assign(s, items.Name.Value, value), input).ended)
		}
		return ended
	})
}

// repeat follows a loop's round until another would start from no state that has not been followed.
func (f *follower) repeat(s state, round func(state) state) state {
	for f.afford(1) {
		earlier := len(f.jumps)
		next := s.or(round(s))
		for _, jump := range f.jumps[earlier:] {
			next = next.or(jump)
		}
		if slices.ContainsFunc(next.dirs, isElsewhere) {
			next.dirs = folders{Elsewhere}
		}
		if slices.Equal(next.dirs, s.dirs) && maps.Equal(next.variables, s.variables) {
			break
		}
		s = next
	}
	return s
}

// test follows the words of a test in double brackets, which itself changes nothing.
func (f *follower) test(test syntax.TestExpr, s state) {
	switch test := test.(type) {
	case *syntax.Word:
		f.word(test, s)
	case *syntax.ParenTest:
		f.test(test.X, s)
	case *syntax.UnaryTest:
		f.unknown(unknowable(test))
		f.test(test.X, s)
	case *syntax.BinaryTest:
		for _, side := range []syntax.TestExpr{test.X, test.Y} {
			if word, ok := side.(*syntax.Word); ok && test.Op >= syntax.TsEql && test.Op <= syntax.TsGtr {
				f.arithmetic(word, s)
			} else {
				f.test(side, s)
			}
		}
	}
}

// redirect returns what the statement then reads.
func (f *follower) redirect(redirect *syntax.Redirect, s state, input string) string {
	if redirect.N != nil && !isDigits(redirect.N.Value) {
		f.unknown("a descriptor kept in a variable")
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return f.document(redirect, s)
	case syntax.WordHdoc:
		return f.word(redirect.Word, s)
	}
	access := Changes
	switch redirect.Op {
	case syntax.RdrIn, syntax.DplIn:
		access, input = Reads, anyText
	case syntax.RdrInOut:
		access, input = Reads|Changes, anyText
	}
	duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
	for _, target := range f.fields([]*syntax.Word{redirect.Word}, s) {
		switch {
		case isStream(target) || duplicates && (target == "-" || isDigits(target)):
		case duplicates:
			f.unknown("a file named after >&, which Bash expands twice")
		default:
			f.use(s, target, access)
		}
	}
	return input
}

func (f *follower) document(redirect *syntax.Redirect, s state) string {
	f.unknown(doubtfulDocument(redirect, f.continued))
	if redirect.Hdoc == nil {
		return ""
	}
	delimiter, text := spellingOf(redirect.Word), redirect.Hdoc.Lit()
	if delimiter.bare == delimiter.text {
		text = f.word(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: redirect.Hdoc.Parts}}}, s)
	}
	// Within a substitution, Bash may end a document at "END)".
	if strings.Contains("\n"+text, "\n"+delimiter.text+")") {
		f.unknown("a here-document that may end early")
	}
	f.documents = append(f.documents, text)
	return text
}
