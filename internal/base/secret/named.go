package secret

import (
	"strings"
	"sync"
)

// findNamed finds the secrets in running text that a name gives away, as in DB_PASSWORD=…,
// "token": "…", --password … and Authorization: Bearer ….
func findNamed(text string) (found []span) {
	commands := sync.OnceValue(func() map[string]bool { return variablesRunIn(text) })
	for at := 0; at < len(text); {
		if !isWord(text[at]) {
			at++
			continue
		}
		start := at
		if at = runEnd(text, at, isWord); byteAt(text, start-1) == '\\' {
			start++ // The letter is an escape's.
		}
		if !strings.ContainsRune("=:> \t\"'\\", rune(byteAt(text, at))) {
			continue
		}
		if a, ok := assignmentAt(text, start, at); ok && (a.separator != "=" || !commands()[a.name]) {
			if secret, ok := a.secret(); ok {
				found = append(found, secret)
			}
			found = append(found, a.laterParts()...)
			at = a.resumeAt(found)
		}
	}
	return found
}

// commandPlace is what stands before the name of a program.
var commandPlace = lazily("(?:[;|&\n]|\\$\\(|`|\\b(?:eval|exec|sudo|then|do|sh -c) )[ \t]*\"?\\$\\{?$")

// variablesRunIn returns the variables that a script runs. Whatever their names, they hold commands.
func variablesRunIn(text string) map[string]bool {
	run := map[string]bool{}
	for at := 0; ; {
		next := strings.IndexByte(text[at:], '$')
		if next < 0 {
			return run
		}
		if at += next + 1; byteAt(text, at) == '{' {
			at++
		}
		name := peek(text[at:], func(c byte) bool { return isAlnum(c) || c == '_' })
		isAssigned := byteAt(text, runEnd(text, at+len(name), isBlank)) == '='
		if !isAssigned && !run[name] && kindNamed(name) != "" && commandPlace().MatchString(text[max(0, at-maxPeek):at]) {
			run[name] = true
		}
	}
}

// assignment is a secret's name and the value that follows it on the same line.
type assignment struct {
	text       string
	name, kind string
	nameStart  int
	// separator is what stands between the two, less any quotes. It is blank for a flag or a sentence.
	separator  string
	quoted     bool
	start, end int
}

// maxValueBytes bounds the look at a value that turns out to be no secret, which is then read again for names.
const maxValueBytes = 256

var (
	separatorPattern = lazily(`^(?:\\?["']\]?)?((?:[ \t]*(?::=|=>|=|:)|>| is:?)[ \t]*|[ \t]+)(\\?["'])?`)
	schemePattern    = lazily(`^(?i:bearer|basic|token|api-?key|bot|digest|negotiate|ssws) +`)
)

func assignmentAt(text string, start, end int) (assignment, bool) {
	a := assignment{text: text, name: text[start:end], nameStart: start}
	if start > 0 && strings.HasPrefix(text[start-1:], maskOpening) {
		return a, false // A summary or a prompt may end in half a mask.
	}
	if a.name == "Bearer" {
		a.kind = tokenKind
	} else if a.kind = kindNamed(a.name); a.kind == "" {
		return a, false
	}
	groups := separatorPattern().FindStringSubmatchIndex(text[end:min(len(text), end+maxPeek)])
	if groups == nil {
		return a, false
	}
	a.separator, a.quoted, a.start = text[end+groups[2]:end+groups[3]], groups[4] >= 0, end+groups[1]
	if a.isFlag() && strings.TrimSpace(a.separator) == "" && kindAfterFlag(a.name) == "" {
		return a, false
	}
	if scheme := schemePattern().FindString(text[a.start:min(len(text), a.start+maxPeek)]); a.isHeader() && scheme != "" {
		a.start, a.quoted = a.start+len(scheme), true
	}
	a.end = a.start + coverable(text[a.start:min(len(text), a.start+maxValueBytes)])
	return a, true
}

func (a assignment) isHeader() bool {
	return strings.HasSuffix(strings.ToLower(a.name), "authorization")
}
func (a assignment) isFlag() bool { return a.name[0] == '-' && isBlank(byteAt(a.text, a.nameStart-1)) }

func (a assignment) resumeAt(found []span) int {
	if last := len(found) - 1; last >= 0 && found[last].end > a.start {
		return found[last].end
	}
	return a.start
}

func (a assignment) secret() (span, bool) {
	value := a.text[a.start:a.end]
	if !a.quoted && strings.TrimSpace(a.separator) != "=" {
		value = strings.TrimRight(value, ".:?") // It may end a sentence.
	}
	if isPlaceholder(value) || value[0] == '-' && !looksRandom(value) || value[0] == '=' || !a.holdsSecret(value) {
		return span{}, false
	}
	end := a.start + len(value)
	if a.end-a.start > maxValueBytes-maxPeek {
		end = a.start + coverable(a.text[a.start:])
	}
	return span{a.start, end, a.kind}, true
}

// laterParts finds the rest of a password that a shell's character divides, as in PASSWORD='X7&kq9Lm2pZr'.
// It takes only parts that no program or parameter would be called.
func (a assignment) laterParts() (parts []span) {
	if !a.quoted && (a.separator != "=" || has(a.name, isLower)) {
		return nil
	}
	rest := a.text[:min(len(a.text), a.end+maxPeek)]
	for at := a.end; at < len(rest) && strings.ContainsRune("&;|$<>()[]{},@", rune(rest[at])) && !strings.HasPrefix(rest[at:], maskOpening); {
		start := at + 1
		at = start + coverable(rest[start:])
		if part := rest[start:at]; has(part, isUpper) && isScrambled(part) && !strings.ContainsAny(part, "/=.") {
			parts = append(parts, span{start, at, a.kind})
		}
	}
	return parts
}

// holdsSecret asks the more of a value the more its form is also that of code or of a sentence.
func (a assignment) holdsSecret(value string) bool {
	next, sign := byteAt(a.text, a.end), strings.TrimSpace(a.separator)
	isVariable := a.separator == "=" && (!has(a.name, isLower) || strings.ContainsRune("?&", rune(byteAt(a.text, a.nameStart-1))))
	switch {
	case !a.quoted && (next == '(' || next == '[') && (!isVariable || !isScrambled(value)):
		return false
	case a.separator == ":" && byteAt(a.text, a.nameStart-1) == ':':
		return false // It is a part of a resource's name, as in arn:…:secret:db.
	case a.separator == "= " && !a.quoted:
		return false // A shell would run what follows the space.
	case isVariable, a.isFlag() && (a.separator == "=" || a.kind == passwordKind && len(value) >= 6):
		return true
	case sign == ">":
		return next == '<' && byteAt(a.text, a.nameStart-1) == '<'
	case sign == "" || strings.HasPrefix(sign, "is"):
		isAnnounced := a.isFlag() || a.name == "Bearer" || strings.HasPrefix(strings.ToLower(a.name), "passw") || len(value) >= 20 && sign != ""
		return isAnnounced && looksRandom(value)
	case looksRandom(value) && (!isEverydayWord(a.name) || looksGenerated(value) || strings.ContainsAny(value, "!#$%^+")):
		return true
	case a.quoted:
		return !isBlank(next) && !strings.ContainsAny(value[:1], "^~") && (len(value) >= minTokenBytes || a.kind == passwordKind) && kindNamed(value) == ""
	}
	// A plain word is a password only in a line of settings, or in a connection string.
	startsLine := strings.ContainsRune("\x00\n", rune(byteAt(a.text, runStart(a.text, a.nameStart, maxPeek, isBlank)-1)))
	isSetting := sign == ":" && startsLine && strings.ContainsRune("\x00\r\n", rune(next)) || a.separator == "=" && next != ',' && next != ')'
	return isSetting && a.kind == passwordKind && len(value) >= 6 && kindNamed(value) == "" &&
		only(value, func(c byte) bool { return isAlnum(c) || c == '-' })
}

// isEverydayWord picks out the names that also begin titles, as in "auth: OAuth2 refresh fails".
func isEverydayWord(name string) bool {
	return isOneOf(strings.ToLower(name), "auth pass pin token secret")
}
