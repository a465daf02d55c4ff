// Package plaintext turns the bytes of a file into text, bounds text from workers, models and users,
// and makes it harmless to a terminal.
package plaintext

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// styling matches the colour and cursor sequences that programs put in their output. They are
// removed whole for the reader's sake; safety comes from replacing every control character.
var styling = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`) })

// trimmings matches the sequences for titles, links and character sets. Only a log loses them, since they can hide any text.
var trimmings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b(?:\][^\a\x1b\n]*(?:\a|\x1b\\)|\(B)`) })

// Block returns text as valid UTF-8 with no control characters but line feeds and tabs.
func Block(text string) string {
	text = strings.ReplaceAll(styling().ReplaceAllString(text, ""), "\r\n", "\n")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case harmful(r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// Shown is [Block] for one line of a program's output, without its line break. Of a line that was
// drawn again and again, as a progress bar is, it keeps the last drawing.
func Shown(line string) string {
	line = strings.TrimRight(line, "\r\n")
	if !strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
		return line
	}
	line = strings.TrimRight(Block(trimmings().ReplaceAllString(line, "")), "\n")
	return line[strings.LastIndexByte(line, '\n')+1:]
}

// Line is [Block] on one line, so that the text cannot pass for a line of Andon's own.
func Line(text string) string {
	return strings.Join(strings.Fields(Block(text)), " ")
}

// Clip is [Line] cut to at most limit characters.
func Clip(text string, limit int) string {
	runes := []rune(Line(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

// Head returns the whole characters within the first maxBytes of text.
func Head(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}

// Abridge is [Head], with an ellipsis if that leaves anything out.
func Abridge(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return Head(text, maxBytes) + "…"
}

// JSON writes a value on one line for a person to read: what can be seen stands as itself, so
// that && is not \u0026\u0026, and what is harmful or invisible is escaped. The value is unchanged.
func JSON(encoded string) string {
	value := jsontext.Value(encoded)
	_ = value.Format(jsontext.PreserveRawStrings(false)) // What is not JSON stays as it is.
	return escape(string(value), hidden)
}

func hidden(r rune) bool { return harmful(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp) }

// JSONWriter escapes what [JSON] does, in compact JSON that is too long to hold. No write may end within a character.
type JSONWriter struct{ To io.Writer }

func (w JSONWriter) Write(encoded []byte) (int, error) {
	if _, err := io.WriteString(w.To, escape(string(encoded), hidden)); err != nil {
		return 0, err
	}
	return len(encoded), nil
}

// YAML escapes the control characters of a file in which they all stand in double quotes.
func YAML(encoded string) string { return escape(encoded, harmful) }

func escape(text string, escapes func(rune) bool) string {
	var safe strings.Builder
	for _, r := range text {
		if !escapes(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}

func harmful(r rune) bool {
	if r >= ' ' && r <= '~' {
		return false
	}
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}
