package shell

import (
	"regexp"
	"strings"
)

var (
	plainSed = pattern(sedGrammar())
	// Awk reaches out through system, getline, a print into a file or pipe, its own arguments, or an extension.
	activeAwk = pattern(`(?s)system|getline|print.*[>|]|ARGV|ENVIRON|SYMTAB|@`)
	// Jq can read the environment, and modules from anywhere.
	activeJq = pattern(`(^|[^.\w"])(env\b|\$ENV|(import|include)\s*")`)
)

func harmlessSed(script string) bool { return plainSed().MatchString(script) }

func harmlessAwk(script string) bool { return !activeAwk().MatchString(script) }

func harmlessJq(script string) bool { return !activeJq().MatchString(script) }

// sedGrammar describes the scripts that only print and edit: without e, r, w and their kin.
func sedGrammar() string {
	const (
		member = `(?:\[:\w+:\]|[^\[\]\n])`
		// A bracket expression may hold the delimiter, and may start with "]".
		bracket = `\[(?:\^?\]|\^` + member + `|\[:\w+:\]|[^\[\]\n^])` + member + `*\]`
	)
	search := func(delimiter string) string { return `(?:\\.|` + bracket + `|[^\\\[\n` + delimiter + `])*` }
	commands := []string{`[pdnNDPgGhHx=]`, `[qQ]\d*`, `\}`}
	for _, sign := range "/|#,:@!%~" {
		d := regexp.QuoteMeta(string(sign))
		commands = append(commands, `s`+d+search(d)+d+`(?:\\(?s:.)|[^\\\n`+d+`])*`+d+`[gpiI\d]*`)
	}
	address := `(?:[+~]?\d+(?:~\d+)?|\$|/` + search("/") + `/I?)`
	selection := `(?:` + address + `(?:,` + address + `)?)? *!? *`
	// The text that a, i and c add runs to the end of its line.
	addition := `[aic](?:\\(?s:.)|[^\\\n])*(?:\n|$)`
	return `^(?:[\s;]|` + selection + `(?:\{|` + addition + `|(?:` + strings.Join(commands, "|") + `) *(?:[;}\n]|$)))*$`
}
