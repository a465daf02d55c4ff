package document

import "strings"

// Keyword reads one of the valid words, written in any letter case and with "-" and "_" alike.
// It returns fallback if the value is absent or faulty.
func Keyword[T ~string](v *Value, fallback T, valid ...T) T {
	text, ok := v.scalar("one word")
	if !ok {
		return fallback
	}
	if word, ok := keywordOf(v, "value", strings.TrimSpace(text), valid); ok {
		return word
	}
	return fallback
}

// Phrase reads a [Keyword] of some kind and what it may apply to, as in "retry", "reroute hotfix/triage"
// or "reroute to hotfix/triage". Both are empty if the value is absent or faulty.
func Phrase[T ~string](v *Value, kind string, valid ...T) (keyword T, target string) {
	text, ok := v.scalar("text")
	if !ok {
		return "", ""
	}
	words := strings.Fields(text)
	if len(words) == 0 {
		v.Faultf("is empty; fill it in or remove it")
		return "", ""
	}
	if keyword, ok = keywordOf(v, kind, words[0], valid); !ok {
		return "", ""
	}
	if len(words) > 2 && strings.EqualFold(words[1], "to") {
		words = words[1:]
	}
	return keyword, strings.Join(words[1:], " ")
}

// keywordOf records a fault if text is none of the valid words.
func keywordOf[T ~string](v *Value, kind, text string, valid []T) (T, bool) {
	for _, word := range valid {
		if strings.EqualFold(strings.ReplaceAll(text, "-", "_"), strings.ReplaceAll(string(word), "-", "_")) {
			return word, true
		}
	}
	v.Faultf("unknown %s %.80q%s", kind, text, Suggest(text, Lowered(valid)))
	return "", false
}

// Lowered spells keywords as files do.
func Lowered[T ~string](keywords []T) []string {
	words := make([]string, len(keywords))
	for i, keyword := range keywords {
		words[i] = strings.ToLower(string(keyword))
	}
	return words
}
