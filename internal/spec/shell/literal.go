package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainParentheses are a pair with nothing between them that could quote the second.
var plainParentheses = pattern("\\(#?[^()'\"`\\\\#\n]*\\)")

// isStatus reports whether an expansion is "$?", which is always a small number.
func isStatus(expansion *syntax.ParamExp) bool {
	return expansion.Short && expansion.Param != nil && expansion.Param.Value == "?" && expansion.Index == nil
}

// quotedDocument returns the text of "$(cat <<'END' … END)", which is how a text of
// several lines is commonly passed. It is one word only between double quotes.
func quotedDocument(substitution *syntax.CmdSubst) (text string, ok bool) {
	if substitution.Backquotes || substitution.TempFile || substitution.ReplyVar || len(substitution.Stmts) != 1 {
		return "", false
	}
	stmt := substitution.Stmts[0]
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" || len(stmt.Redirs) != 1 {
		return "", false
	}
	document := stmt.Redirs[0]
	if document.Op != syntax.Hdoc || document.N != nil || document.Hdoc == nil {
		return "", false
	}
	text = document.Hdoc.Lit()
	if escapes := document.Word.Lit() != "" && strings.Contains(text, `\`); text == "" || escapes {
		return "", false
	}
	// Bash may end the document at "END)", and an old Bash at any ")" that closes nothing.
	if strings.Contains("\n"+text, "\n"+spellingOf(document.Word).text) || strings.Contains(withoutPairs(text), ")") {
		return "", false
	}
	return strings.TrimRight(text, "\n"), true
}

// withoutPairs removes parentheses that are nested up to three deep.
func withoutPairs(text string) string {
	for range 3 {
		text = plainParentheses().ReplaceAllString(text, "")
	}
	return text
}
