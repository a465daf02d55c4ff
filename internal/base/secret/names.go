package secret

import (
	"cmp"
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
	if masks := masksIn(name); len(masks) > 0 {
		name = name[masks[len(masks)-1].end:] // A mask's own words name nothing, or masking again would hide more.
	}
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

// kindAfterFlag is [kindNamed] for the word after a flag. A switch, such as --no-password, takes none.
func kindAfterFlag(flag string) string {
	verb, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	if isOneOf(verb, "no ask prompt disable disabled enable skip ignore with without use allow require empty random generate show print keep reset change remove delete expire force") {
		return ""
	}
	return kindNamed(flag)
}

// kindWithin is [kindNamed] for a list or an object, whose name may be a plural.
func kindWithin(name string) string {
	if last, _ := lastWord(name); last == "tokens" {
		return "" // They are more often a model's words, or IDs.
	}
	return cmp.Or(kindNamed(name), kindNamed(strings.TrimRight(name, "sS")))
}

// namesIdentifier reports whether a member says which secret is meant, and is none itself.
func namesIdentifier(name string) bool {
	last, _ := lastWord(name[max(0, len(name)-maxNameBytes):])
	return isOneOf(last, "id ids uid uuid name arn ref version hash digest fingerprint address")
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
	isEncoded := isKeyLine(value) || only(strings.TrimRight(value, "="), isBase64) && has(value, isUpper) && isScrambled(value)
	isPath := strings.HasPrefix(value, "/") && !isEncoded ||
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
