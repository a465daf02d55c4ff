package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) redirect(redirect *syntax.Redirect) {
	if redirect.N != nil && !isDigits(redirect.N.Value) {
		r.unknown("a descriptor kept in a variable")
	}
	target := r.spell(redirect.Word)
	switch redirect.Op {
	case syntax.WordHdoc:
		return
	case syntax.Hdoc, syntax.DashHdoc:
		r.unknown(doubtfulDocument(redirect, r.continued))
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
	if !isStream(target.text) {
		r.addPaths(target.text)
	}
}

// doubtfulDocument names what may make the parser and Bash disagree about a here-document's last line.
func doubtfulDocument(redirect *syntax.Redirect, continued bool) string {
	delimiter := spellingOf(redirect.Word)
	quote, isQuote := redirect.Word.Parts[0].(*syntax.SglQuoted)
	switch {
	case !plainDelimiter().MatchString(delimiter.text) || len(redirect.Word.Parts) > 1 || isQuote && quote.Dollar:
		return "a here-document with an unusual delimiter"
	case delimiter.bare == delimiter.text && continued:
		return "an unquoted here-document beside a continued line"
	}
	return ""
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
