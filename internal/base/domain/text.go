package domain

import "strings"

const excerptRunes = 240

// Excerpt returns the start of text as one line, for a summary.
func Excerpt(text string) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) <= excerptRunes {
		return string(line)
	}
	return string(line[:excerptRunes]) + "…"
}

// Blank reports whether text says nothing.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }
