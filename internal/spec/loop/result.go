package loop

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/excerpt"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// Only so many lines at each end of an output are searched for noise, and only those that are no longer than this.
	endLines     = 60
	maxLineBytes = 500
	// maxDecodedBytes bounds the work of laying out a result in lines.
	maxDecodedBytes = 32 << 10
)

// Result is what came of a call. Its secrets have been masked.
type Result struct {
	Failed bool
	// Failure says how it failed, Data is the JSON that it gave, and Fingerprint stands for output that neither holds. Each may be empty.
	Failure     string
	Data        []byte
	Fingerprint string
}

var (
	// noise differs between two runs of a command that did the same.
	noise = pattern(`(?i)` + strings.Join([]string{
		`(\d{4}[-/]\d\d[-/]\d\d[T _])?\d\d?[:_]\d\d[:_]\d\d([.,_]\d+)?(Z|[+-]\d\d:?\d\d)?`, // a time
		`\b1\d{9}(\d{3}|\.\d+)?\b`, // a Unix time
		`\b(\d+([.,]\d+)? ?(h|m|[nµum]?s|mins?|secs?|(milli)?seconds?|minutes?) ?)+\b|\(cached\)|\d\d:\d\d\.\d+`, // a duration
		`\b0x[0-9a-f]{5,}|(\d+\.\d+\.\d+\.\d+|localhost|\]):\d+`,                                                 // an address
		`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(request|trace)[ _-]?id\W+[\w-]+`,                             // an ID
		`(\b(pg?id|process|goroutine|thread|seed|took|time)|(duration|elapsed|latency)\w*)\W+[\d.]+|node:\d+|' \(\d+\) panicked`,
		`(/tmp|/var/folders/[^/]+/[^/]+/T|\\Temp)[/\\](pytest-of-[^/]+/)?[\w.-]+`,
	}, "|"))
	// notYet is how something says that it needs time.
	notYet = pattern(`(?i)not (yet|ready)|starting up|is starting|pending|in.progress|still running|try again|rate.limit|too many requests|service unavailable`)
)

// Fingerprint is equal for outputs that differ only in what means nothing: times, durations, addresses,
// IDs, temporary names and the order of lines. In the middle of a long output, no digit counts.
func Fingerprint(output string) string {
	if len(output) <= maxDecodedBytes && gjson.Valid(output) {
		output = linesOf("", gjson.Parse(output))
	}
	lines := strings.Split(strings.TrimSpace(plaintext.Block(output)), "\n")
	for i, line := range lines {
		if (i < endLines || i >= len(lines)-endLines) && len(line) <= maxLineBytes {
			line = noise().ReplaceAllString(line, " ")
		} else {
			line = strings.Join(strings.FieldsFunc(line, unicode.IsDigit), "")
		}
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	slices.Sort(lines)
	return digestOf(lines...)
}

func (r Result) digest() string {
	if r.Fingerprint != "" {
		return digestOf(strconv.FormatBool(r.Failed), r.Fingerprint)
	}
	return digestOf(strconv.FormatBool(r.Failed), Fingerprint(r.Failure), Fingerprint(string(r.Data)))
}

// gist is empty exactly when the call did not fail.
func (r Result) gist() string {
	if !r.Failed {
		return ""
	}
	text := r.Failure
	for _, name := range []string{"error.message", "error", "stderr", "text", "message"} {
		text = cmp.Or(text, gjson.GetBytes(r.Data, name).Str)
	}
	text = plaintext.Block(cmp.Or(text, gjson.ParseBytes(r.Data).String()))
	return cmp.Or(excerpt.Of(text).Gist, "no reason was given")
}

// linesOf lays out a JSON value so that its texts are read as a program's output is.
func linesOf(name string, value gjson.Result) string {
	if value.Type != gjson.JSON {
		return name + ": " + value.String() + "\n"
	}
	var lines strings.Builder
	value.ForEach(func(name, member gjson.Result) bool {
		lines.WriteString(linesOf(name.String(), member))
		return true
	})
	return lines.String()
}
