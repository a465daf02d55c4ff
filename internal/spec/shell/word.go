package shell

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxBraceBytes bounds what all the braces of a text expand to.
	maxBraceBytes = 16 << 10
	// maxBraceWord bounds a word whose braces are expanded.
	maxBraceWord = 512
	// quoted stands in a spelling for a byte that has no special meaning.
	quoted = "\x00"

	unknownLocale = "a string whose meaning depends on the shell or its locale"
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	globs  = pattern(`(?s)[*?]|\[.*\]`)
	braces = pattern(`(?s)\{.*(,|\.\.).*\}`)
	// plainBraces are unnested lists and ranges of numbers, which every Bash expands alike.
	plainBraces = pattern(`^([^{}$]|\{[^{},$]*(,[^{},$]*)+\}|\{\d{1,9}\.\.\d{1,9}\})*$`)
	// A tilde is expanded at the start of a word, and in what looks like an assignment.
	tilde = pattern(`(?s)^~|^\w+(\[.*\])?\+?=(.*:)?~`)
	// plainEscapes are those of $'…' that mean the same in every Bash and locale.
	plainEscapes   = pattern(`^([^\\]|\\[nrt\\'"])*$`)
	plainDelimiter = pattern(`^[\w.-]+$`)
)

// spelling is a word without its quotes and escapes.
type spelling struct {
	text string
	// bare is the text with what was quoted blanked out, which leaves what the shell acts on.
	bare string
	// byLocale is whether its meaning depends on the shell or its locale.
	byLocale bool
}

func (s spelling) isGlob() bool {
	return strings.ContainsAny(s.bare, "*?[") && globs().MatchString(s.bare)
}

func (s spelling) hasBraces() bool {
	return strings.Contains(s.bare, "{") && braces().MatchString(s.bare)
}

func (s spelling) isPattern() bool { return s.isGlob() || s.hasBraces() }

// fields returns the arguments that a word becomes.
func (r *reader) fields(word *syntax.Word) []string {
	spellings := []spelling{r.spell(word)}
	if spellings[0].hasBraces() {
		if expanded, ok := r.expandBraces(word, spellings[0]); ok {
			spellings = expanded
		} else {
			r.unknown("braces that are nested, escaped or too many")
		}
	}
	var fields []string
	for _, field := range spellings {
		if field.isGlob() {
			r.glob(field.text)
		}
		fields = append(fields, field.text)
	}
	return fields
}

func (r *reader) expandBraces(word *syntax.Word, whole spelling) ([]spelling, bool) {
	if len(whole.text) > maxBraceWord || !plainBraces().MatchString(whole.bare) {
		return nil, false
	}
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok && strings.Contains(literal.Value, `\`) {
			return nil, false
		}
	}
	// The tree's own word stays as it is, because a walk cannot enter split braces.
	split := *word
	syntax.SplitBraces(&split)
	var fields []spelling
	for expanded, err := range expand.BracesSeq(nil, &split) {
		if r.braceBudget -= len(whole.text); err != nil || r.braceBudget < 0 {
			return nil, false
		}
		if field := r.spell(expanded); field.text != "" || hasQuotes(expanded) {
			fields = append(fields, field)
		}
	}
	return fields, true
}

func hasQuotes(word *syntax.Word) bool {
	for _, part := range word.Parts {
		if _, literal := part.(*syntax.Lit); !literal {
			return true
		}
	}
	return false
}

func (r *reader) glob(text string) {
	r.Globs = append(r.Globs, text)
	r.addPaths(text)
	r.unknown(climbing(text))
}

// climbing names a glob that can match "..", and so leads somewhere other than it seems to.
func climbing(glob string) string {
	for segment := range strings.SplitSeq(glob, "/") {
		if segment == ".." || !strings.HasPrefix(segment, ".") {
			continue
		}
		if climbs, _ := path.Match(segment, ".."); climbs || strings.HasPrefix(strings.TrimLeft(segment, ".*"), "[") {
			return `a glob that can match ".."`
		}
	}
	return ""
}

// value returns a word that is not split into fields, such as an assignment's. It may be nil.
func (r *reader) value(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	value := r.spell(word)
	if strings.Contains(value.bare, ":~") {
		r.unknown("a home directory")
	}
	return value.text
}

func (r *reader) spell(word *syntax.Word) spelling {
	spelled := spellingOf(word)
	if spelled.byLocale {
		r.unknown(unknownLocale)
	}
	if strings.Contains(spelled.bare, "~") && tilde().MatchString(spelled.bare) {
		r.unknown("a home directory")
	}
	return spelled
}

func spellingOf(word *syntax.Word) spelling {
	var s speller
	for _, part := range word.Parts {
		s.part(part, false)
	}
	return spelling{text: s.text.String(), bare: s.bare.String(), byLocale: s.byLocale}
}

// speller builds a spelling.
type speller struct {
	text, bare strings.Builder
	byLocale   bool
}

func (s *speller) part(part syntax.WordPart, inQuotes bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		s.literal(part.Value, inQuotes)
	case *syntax.SglQuoted:
		text := part.Value
		if part.Dollar {
			s.byLocale = s.byLocale || !plainEscapes().MatchString(text)
			// Without arguments this only decodes escapes, which cannot fail.
			text, _, _ = expand.Format(&expand.Config{}, text, nil)
		}
		s.quote(text)
	case *syntax.DblQuoted:
		s.byLocale = s.byLocale || part.Dollar
		for _, inner := range part.Parts {
			s.part(inner, true)
		}
	case *syntax.ParamExp:
		if part.Short && part.Param != nil {
			s.quote("$" + part.Param.Value)
		} else {
			s.quote("${…}")
		}
	case *syntax.ExtGlob:
		s.quote(part.Op.String() + part.Pattern.Value + ")")
	case *syntax.ProcSubst:
		s.quote(part.Op.String() + "…)")
	case *syntax.ArithmExp:
		s.quote("$((…))")
	case *syntax.CmdSubst:
		if text, ok := quotedDocument(part); ok && inQuotes {
			s.quote(text)
		} else {
			s.quote("$(…)")
		}
	default:
		s.quote("$(…)")
	}
}

// literal removes backslashes. Between double quotes they escape only a few characters.
func (s *speller) literal(text string, inQuotes bool) {
	for i := 0; i < len(text); i++ {
		escapes := text[i] == '\\' && i+1 < len(text) && (!inQuotes || strings.IndexByte("$`\"\\", text[i+1]) >= 0)
		if escapes {
			i++
		}
		if escapes || inQuotes {
			s.quote(text[i : i+1])
		} else {
			s.text.WriteByte(text[i])
			s.bare.WriteByte(text[i])
		}
	}
}

func (s *speller) quote(text string) {
	s.text.WriteString(text)
	s.bare.WriteString(strings.Repeat(quoted, len(text)))
}
