package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// Bash runs the commands in an array's subscript, even one that was quoted, wherever it
	// takes text for a variable's name or for a number.
	subscript        = pattern(`\w\[|=\(`)
	runningSubscript = pattern("(?s)\\w\\[.*[$`]")

	// The parser carries a comment's line on to the next, and Bash does not.
	continuedComment = pattern(`(^|[\s;&|()<>])#.*\\\n`)
	// It may also miss that a backslash joins two signs into one, as "$" and "(".
	continuedSign = pattern(`[^\s\w"',]\\\n`)
)

// unknown keeps the first cause that is not empty.
func (r *reader) unknown(what string) { r.Unknown = cmp.Or(r.Unknown, what) }

// misread names something in a text that the parser may take differently from Bash.
func misread(text string) string {
	switch {
	case strings.ContainsAny(text, "\r\x00"):
		return "a carriage return or a NUL"
	case !strings.Contains(text, "\\\n"):
		return ""
	case continuedComment().MatchString(text):
		return `a "#" on a line that ends in a backslash`
	case continuedSign().MatchString(text):
		return "a line continued straight after punctuation"
	}
	return ""
}

// unknowable names a construct whose meaning the text does not fix, and is empty for any other.
// Of expansions, $? and "$(cat <<'EOF' … EOF)" are known.
func unknowable(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.ParamExp:
		if !isStatus(node) {
			return "a variable"
		}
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
		if node.Op >= syntax.TsEql && node.Op <= syntax.TsGtr && (!isNumber(node.X) || !isNumber(node.Y)) {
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
		if node.Name != nil && !syntax.ValidName(node.Name.Value) {
			return "an assignment to something that is not a name"
		}
	}
	return ""
}

func isNumber(test syntax.TestExpr) bool {
	word, ok := test.(*syntax.Word)
	return ok && isDigits(word.Lit())
}

// namesArray reports whether a builtin that takes variables' names is given an array.
func namesArray(name string, args []string) bool {
	switch name {
	case "printf", "test", "[":
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-v") }) {
			return false
		}
	case "declare", "typeset", "local", "export", "readonly", "unset", "read", "wait":
	default:
		return false
	}
	return slices.ContainsFunc(args, subscript().MatchString)
}
