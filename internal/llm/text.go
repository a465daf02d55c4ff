package llm

import (
	"strings"
	"unicode"
)

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	fence      = "```"
)

// keepFinalAnswer moves the thinking that precedes an answer to the reply's reasoning, and
// unwraps the answer. Tags inside the answer are its own text, and stay.
func keepFinalAnswer(reply *Reply) *Failure {
	text := strings.TrimSpace(reply.Text)
	// Some chat templates put the opening tag in the prompt.
	if before, _, closed := strings.Cut(text, thinkClose); closed && !strings.Contains(before, thinkOpen) && !startsAnswer(text) {
		text = thinkOpen + text
	}
	thoughts := []string{reply.Reasoning}
	for strings.HasPrefix(text, thinkOpen) {
		thought, rest, closed := strings.Cut(text[len(thinkOpen):], thinkClose)
		if !closed {
			return failf(Incomplete, "ended its reply inside a %s block", thinkOpen)
		}
		thoughts = append(thoughts, strings.TrimSpace(thought))
		text = strings.TrimSpace(rest)
	}
	reply.Text, reply.Reasoning = unfenced(text), paragraphs(thoughts)
	return nil
}

func startsAnswer(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") || strings.HasPrefix(text, fence)
}

// unfenced removes one code fence around the whole of text.
func unfenced(text string) string {
	inner, opened := strings.CutPrefix(text, fence)
	inner, closed := strings.CutSuffix(inner, fence)
	if !opened || !closed || strings.Contains(inner, "\n"+fence) {
		return text
	}
	return strings.TrimSpace(strings.TrimLeftFunc(inner, unicode.IsLetter))
}

func paragraphs(parts []string) string { return strings.TrimSpace(strings.Join(parts, "\n\n")) }

// storable replaces what a database refuses to hold as text.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(storable(text), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
