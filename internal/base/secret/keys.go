package secret

import (
	"slices"
	"strings"
)

const (
	privateKeyKind = "private-key"
	// minKeyLine is less than any full line of a key, and more than a command's name.
	minKeyLine = 40
	// minKeySegment is longer than the parts of a path to a program.
	minKeySegment = 12
	// maxKeyGap leaves room for the headers of an encrypted key.
	maxKeyGap = 200
)

var keyHeader = lazily(`-----BEGIN[ A-Z0-9_-]{0,40}PRIVATE KEY(?: BLOCK)?-----`)

// findKeys finds the bodies of private keys in PEM form.
func findKeys(text string) (found []span) {
	if !strings.Contains(text, "PRIVATE KEY") {
		return nil
	}
	done := 0
	for _, header := range keyHeader().FindAllStringIndex(text, -1) {
		if body := keyBody(text, max(header[1], done), false); len(body) > 0 {
			found, done = append(found, body...), body[len(body)-1].end
		}
	}
	return found
}

// keyBody finds the lines of a key from a place on, and leaves whatever else stands among them.
// With begun set, a line of the key has come just before.
func keyBody(text string, from int, begun bool) (found []span) {
	for at, last := from, from; at < len(text) && at-last <= maxKeyGap && !strings.HasPrefix(text[at:], "-----END"); {
		switch {
		case text[at] == '\\':
			at += 2
			continue
		case !isBase64(text[at]):
			at++
			continue
		}
		end := runEnd(text, runEnd(text, at, isBase64), func(c byte) bool { return c == '=' })
		follows := begun && isLineBreak(text[last:at])
		if line := text[at:end]; isKeyLine(line) || follows && isLastKeyLine(line, text[end:]) {
			if follows && len(found) > 0 {
				found[len(found)-1].end = end
			} else {
				found = append(found, span{at, end, privateKeyKind})
			}
			last, begun = end, true
		}
		at = end
	}
	return found
}

func isKeyLine(line string) bool {
	isLong := func(segment string) bool { return len(segment) >= minKeySegment }
	return len(line) >= minKeyLine && has(line, isUpper) && only(strings.TrimRight(line, "="), isBase64) &&
		slices.ContainsFunc(strings.Split(line, "/"), isLong)
}

func isLastKeyLine(line, after string) bool {
	endsLine := after == "" || strings.ContainsAny(after[:1], "\r\n\\\"'") || strings.HasPrefix(after, " -----END")
	return endsLine && len(line)%4 == 0 && (strings.HasSuffix(line, "=") || has(line, isUpper) && line[0] != '/')
}

// isLineBreak also takes one that is written as an escape.
func isLineBreak(gap string) bool {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(gap, `\n`, ""), `\r`, "")) == ""
}
