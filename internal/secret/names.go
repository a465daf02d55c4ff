package secret

import (
	"slices"
	"strings"
)

// The kinds of secret that are known by their names.
const (
	passwordKind = "password"
	tokenKind    = "token"
	keyKind      = "key"
)

// maxNameBytes is how much of the end of a name is read.
const maxNameBytes = 64

// kindNamed returns the kind of secret that a variable, flag or argument of this name holds, or "".
// The last word decides, so DB_PASSWORD holds one, and PASSWORD_FILE and max_tokens do not.
func kindNamed(name string) string {
	name = name[max(0, len(name)-maxNameBytes):]
	last, rest := lastWord(name)
	for isQualifier(last) {
		last, rest = lastWord(rest)
	}
	before, _ := lastWord(rest)
	switch last {
	case "pass", "pwd", "pin":
		if name == "PWD" || name == "PASS" || isOneOf(before, "first second last next boarding render version map gpio") {
			return ""
		}
		return passwordKind
	case "passcode", "cvv", "cvc", "otp":
		return passwordKind
	case "token":
		if isOneOf(before, "page next continuation pagination sync cursor idempotency request change creation input output progress cancellation start end stop eos bos pad") {
			return ""
		}
	case "credential", "credentials", "authorization", "auth", "cookie":
		return tokenKind
	case "key":
		isVariable := before != "" && !has(name, isLower) && !isOneOf(before, "public pub primary foreign sort partition cache idempotency object issue project")
		if isVariable || isOneOf(before, "api secret private access signing encryption master license account auth app application service subscription session") {
			return keyKind
		}
	}
	endsIn := func(ending string) bool { return strings.HasSuffix(last, ending) }
	switch {
	case endsIn("password"), endsIn("passwd"), endsIn("passphrase"):
		return passwordKind
	case endsIn("token"):
		return tokenKind
	case endsIn("secret"), endsIn("apikey"), endsIn("secretkey"), endsIn("privatekey"), endsIn("accesskey"):
		return keyKind
	}
	return ""
}

func isQualifier(word string) bool {
	switch word {
	case "base", "value", "confirm", "confirmation", "old", "new", "prod", "production", "staging", "dev", "test", "live":
		return true
	}
	return false
}

// lastWord splits a name in snake, kebab or camel case. The word is in lower case, less any number that follows it.
func lastWord(name string) (word, rest string) {
	end := runStart(name, len(name), len(name), func(c byte) bool { return !isLetter(c) })
	start := runStart(name, end, end, isLower)
	if start == end {
		start = runStart(name, end, end, isUpper)
	} else if isUpper(byteAt(name, start-1)) {
		start--
	}
	return strings.ToLower(name[start:end]), name[:start]
}

func isOneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// isPlaceholder reports whether a value stands for a secret, or says where one is, and is none itself.
func isPlaceholder(value string) bool {
	isFiller := func(c byte) bool { return strings.ContainsRune("*xX.-_=?", rune(c)) }
	value = strings.Trim(value, "•")
	isPath := strings.HasPrefix(value, "/") && !isKeyLine(value) ||
		strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/")
	switch {
	case len(value) < 3 || only(value, isFiller) || isPath || strings.Contains(value, "://"):
		return true
	case len(value) > 12:
		return false
	}
	return isOneOf(strings.ToLower(value), "true false yes off nil null none undefined string str number boolean bool bytes text "+
		"required optional missing invalid incorrect expired redacted hidden password secret token include omit same-origin basic bearer")
}
