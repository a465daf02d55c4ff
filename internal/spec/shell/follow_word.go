package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The stand-ins for what only a running command can tell.
const (
	anyNumber = "0"
	// anyWord is a date, a branch or the like. As a path it stays in its folder.
	anyWord = "…"
	unread  = "$(…)"
	// anyText is two words, so that without quotes it is split as the real text may be.
	anyText = unread + " " + unread
)

// publicVariables are those of the environment that hold no secret.
var publicVariables = map[string]string{
	"?": anyNumber, "$": anyNumber, "RANDOM": anyNumber, "SECONDS": anyNumber, "UID": anyNumber, "!": "$!",
	"USER": anyWord, "OSTYPE": anyWord, "LANG": anyWord, "TERM": anyWord, "CI": anyWord, "NODE_ENV": anyWord,
	"PATH": "$PATH", "SHELL": anyText, "PYTHONPATH": anyText, "VIRTUAL_ENV": anyText, "GOPATH": anyText, "JAVA_HOME": anyText,
}

// fields returns the arguments that some words become. Globs stay as they are written.
func (f *follower) fields(words []*syntax.Word, s state) []string {
	var fields []string
	for _, word := range words {
		spelled := spellingOf(word)
		if spelled.hasBraces() && (len(spelled.text) > maxBraceWord || !plainBraces().MatchString(spelled.bare)) {
			f.unknown("braces that are nested or too long")
			fields = append(fields, unread)
			continue
		}
		config, settled := f.settle(word, s)
		for field, err := range expand.FieldsSeq(config, settled) {
			if err != nil || !f.afford(1+len(field)/bytesPerWork) {
				f.unknown("a word that cannot be worked out")
				break
			}
			if strings.Contains(field, "/") && spelled.isGlob() {
				f.use(s, field, 0)
			}
			if spelled.isGlob() || slices.ContainsFunc(word.Parts, isExpansion) {
				f.unknown(climbing(field))
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// word returns a word that is not split, such as an assignment's. It may be nil.
func (f *follower) word(word *syntax.Word, s state) string {
	if word == nil {
		return ""
	}
	text, err := expand.Literal(f.settle(word, s))
	if err != nil || !f.afford(1+len(text)/bytesPerWork) {
		f.unknown("a word that cannot be worked out")
		return anyText
	}
	return text
}

func isExpansion(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		return false
	}
	return true
}

// values is an environment in which nothing is left for the expander to look up by itself.
type values map[string]string

func (v values) Get(name string) expand.Variable {
	value, set := v[name]
	if strings.HasPrefix(name, "HOME ") { // It asks so for another user's.
		value, set = Elsewhere, true
	}
	if !set {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (values) Each(func(string, expand.Variable) bool) {}

// settle works out each expansion in a word, and puts a variable that holds the result in its place.
// That leaves quotes, braces, the tilde and splitting to the expander.
func (f *follower) settle(word *syntax.Word, s state) (*expand.Config, *syntax.Word) {
	if spellingOf(word).byLocale {
		f.unknown(unknownLocale)
	}
	results := values{"HOME": f.variable("HOME", s)}
	var settle func(parts []syntax.WordPart) []syntax.WordPart
	settle = func(parts []syntax.WordPart) []syntax.WordPart {
		settled := slices.Clone(parts)
		for i, part := range parts {
			if quotes, ok := part.(*syntax.DblQuoted); ok {
				settled[i] = &syntax.DblQuoted{Parts: settle(quotes.Parts)}
			} else if isExpansion(part) {
				name := "v" + strconv.Itoa(len(results))
				if results[name] = f.expansion(part, s); !f.afford(len(results[name]) / bytesPerWork) {
					results[name] = anyText
				}
				settled[i] = &syntax.ParamExp{Param: &syntax.Lit{Value: name}}
			}
		}
		return settled
	}
	return &expand.Config{Env: results}, &syntax.Word{Parts: settle(word.Parts)}
}

func (f *follower) expansion(part syntax.WordPart, s state) string {
	switch part := part.(type) {
	case *syntax.CmdSubst:
		// These forms run in the shell itself, or read a file.
		if part.TempFile || part.ReplyVar {
			f.unknown("a substitution that may change the shell")
		}
		if len(part.Stmts) == 1 && part.Stmts[0].Cmd == nil {
			f.statements(part.Stmts, s, anyText)
			return anyText
		}
		return strings.TrimRight(f.statements(part.Stmts, s, anyText).output, "\n")
	case *syntax.ProcSubst:
		f.documents = append(f.documents, f.statements(part.Stmts, s, anyText).output)
		return "/dev/stdout"
	case *syntax.ArithmExp:
		f.arithmetic(part.X, s)
		return anyNumber
	case *syntax.ParamExp:
		return f.parameter(part, s)
	}
	f.unknown(unknowable(part))
	return anyText
}

func (f *follower) parameter(p *syntax.ParamExp, s state) string {
	if p.Param != nil && p.Param.Value == "PIPESTATUS" && p.Exp == nil && p.Repl == nil && p.Slice == nil && !p.Excl {
		f.arithmetic(p.Index, s)
		return anyNumber
	}
	if p.Param == nil || p.Excl || p.Index != nil || p.Slice != nil || p.Exp != nil && !isPlainOperator(p.Exp.Op) {
		f.unknown("an array, or a variable used in an unusual way")
		f.within(p, s)
		return anyText
	}
	value := f.variable(p.Param.Value, s)
	switch {
	case p.Length:
		return anyNumber
	case p.Repl != nil:
		f.word(p.Repl.Orig, s)
		f.word(p.Repl.With, s)
		return anyText
	case p.Exp == nil:
		return value
	}
	operand := f.word(p.Exp.Word, s)
	if strings.Contains(value+operand, unread) {
		return anyText
	}
	literal := &syntax.Expansion{Op: p.Exp.Op, Word: &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: operand}}}}
	plain := &syntax.Word{Parts: []syntax.WordPart{&syntax.ParamExp{Param: &syntax.Lit{Value: "v"}, Exp: literal}}}
	if text, err := expand.Literal(&expand.Config{Env: values{"v": value}}, plain); err == nil {
		return text
	}
	return anyText
}

// isPlainOperator is true of those that give a default or trim an end.
func isPlainOperator(op syntax.ParExpOperator) bool {
	return slices.Contains([]syntax.ParExpOperator{
		syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix,
	}, op)
}

func (f *follower) variable(name string, s state) string {
	if value, set := s.variables[name]; set {
		return value
	}
	switch name {
	case "HOME":
		return cmp.Or(f.start.Home, Elsewhere)
	case "TMPDIR":
		if f.start.Temp != "" {
			return f.start.Temp
		}
	case "PWD":
		return s.dir()
	}
	value, public := publicVariables[name]
	if !public {
		f.unknown("a variable from the environment, which may hold a secret")
		return "$" + name + anyText
	}
	return value
}

// dir returns the folder that the shell is in, if only one is possible.
func (s state) dir() string {
	if len(s.dirs) != 1 {
		return anyText
	}
	return s.dirs[0]
}

// arithmetic takes sums of numbers only: Bash evaluates any other text in one, commands included.
func (f *follower) arithmetic(sum syntax.ArithmExpr, s state) {
	switch sum := sum.(type) {
	case *syntax.Word:
		value := f.word(sum, s)
		if syntax.ValidName(value) {
			value = f.variable(value, s)
		}
		if !isDigits(strings.TrimSpace(value)) {
			f.unknown("arithmetic on what may be no number")
		}
	case *syntax.ParenArithm:
		f.arithmetic(sum.X, s)
	case *syntax.UnaryArithm:
		f.arithmetic(sum.X, s)
	case *syntax.BinaryArithm:
		f.arithmetic(sum.X, s)
		f.arithmetic(sum.Y, s)
	}
}
