package secret

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// byteAt is 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// runEnd returns where the run of such bytes that begins at start ends.
func runEnd(text string, start int, such func(byte) bool) int {
	for start < len(text) && such(text[start]) {
		start++
	}
	return start
}

// runStart returns where the run of such bytes that stops at end begins, looking back no further than most.
func runStart(text string, end, most int, such func(byte) bool) int {
	for floor := max(end-most, 0); end > floor && such(text[end-1]); {
		end--
	}
	return end
}

func has(text string, such func(byte) bool) bool {
	return runEnd(text, 0, func(c byte) bool { return !such(c) }) < len(text)
}

func only(text string, such func(byte) bool) bool { return runEnd(text, 0, such) == len(text) }

// startsWord reports whether no letter or digit comes just before i, but for that of an escape such as \n or %3D.
func startsWord(text string, i int) bool {
	return !isAlnum(byteAt(text, i-1)) || byteAt(text, i-2) == '\\' || byteAt(text, i-3) == '%'
}

// coverable returns how much of the start of text a mask may cover. That ends at anything which a
// shell would act on, and at anything which would change where a path or a URL leads.
func coverable(text string) int {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch rest := text[i+size:]; {
		case r == '$' && i > 0 && isPasswordDollar(rest):
		case r == '@' && isHost(rest), r == '/' && strings.HasPrefix(rest, ".."):
			return i
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+/=.~:@%!#^*?", r):
			return i
		}
		i += size
	}
	return len(text)
}

// maxPeek bounds a look past one character, so that no text is read once for each of its bytes.
const maxPeek = 64

func peek(text string, such func(byte) bool) string {
	return text[:runEnd(text[:min(len(text), maxPeek)], 0, such)]
}

// isPasswordDollar tells the dollars in pa$$w0rd from those in $(command), $HOME and $file.
func isPasswordDollar(after string) bool {
	word := peek(strings.TrimPrefix(after, "$"), isAlnum)
	return has(word, isLower) && !only(word, isLower)
}

func isHost(text string) bool {
	host := peek(text, func(c byte) bool { return isWord(c) || c == '.' })
	first, domain, _ := strings.Cut(host, ".")
	return has(domain, isLetter) || domain != "" && isDigit(byteAt(first, 0)) || byteAt(text, len(host)) == '/' || byteAt(text, len(host)) == ':'
}

// looksRandom tells a generated value from a word, a number or a name in a program.
func looksRandom(value string) bool {
	digits, humps := 0, 0
	for i := range len(value) {
		if isDigit(value[i]) {
			digits++
		} else if isUpper(value[i]) && isLower(byteAt(value, i-1)) {
			humps++
		}
	}
	isName := only(value, func(c byte) bool { return isWord(c) || c == '.' || c == '/' || c == ':' })
	switch {
	case len(value) < 6 || !has(value, isLetter):
		return false
	case isName && strings.ContainsAny(value, ".:"):
		return digits > 3
	}
	return digits > 0 || len(value) >= 16 && humps*5 >= len(value) || !isName && isAlnum(value[0]) && strings.ContainsAny(value[1:len(value)-1], "!@#$%^+")
}

// isScrambled reports whether digits and capitals break in more often than they do in any name.
func isScrambled(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		if a, b := value[i-1], value[i]; isLower(a) && isUpper(b) || isAlnum(a) && isAlnum(b) && isDigit(a) != isDigit(b) {
			changes++
		}
	}
	return changes >= 2 && changes*4 >= len(value)
}

// minGeneratedBytes is longer than most words with a number in them, such as "release2".
const minGeneratedBytes = 12

// looksGenerated asks more than [looksRandom], for a value whose name says little.
func looksGenerated(value string) bool {
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return r >= utf8.RuneSelf || !isAlnum(byte(r)) }) {
		digits := 0
		for i := range len(run) {
			if isDigit(run[i]) {
				digits++
			}
		}
		if len(run) >= minGeneratedBytes && (digits >= 3 || isScrambled(run)) {
			return true
		}
	}
	return len(value) >= 2*minGeneratedBytes && has(value, isUpper) && isScrambled(value)
}
