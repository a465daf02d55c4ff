package secret

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// minTokenBytes tells a token or a key from a word, such as the currency in {"token": "USDC"}.
	minTokenBytes = 8
	writeOnlyKind = "write-only"
)

// JSON masks the secrets in a JSON value's strings, and the values of members with a secret's name.
// All else stays byte for byte as it was. What is not JSON is masked as text.
func (m *Masker) JSON(value json.RawMessage) json.RawMessage { return m.Named("", value) }

// Named is [Masker.JSON] for a value that has a name, such as an artifact.
func (m *Masker) Named(name string, value json.RawMessage) json.RawMessage {
	masked, ok := rewrite(value, place{kind: kindNamed(name), within: kindWithin(name)}, func(text string, at place) string { return m.member(text, at, anyValue) })
	if ok || len(value) == 0 {
		return masked
	}
	return json.RawMessage(m.Text(string(value)))
}

// minSearchedBytes is about the most that can be searched in a few milliseconds, however it was made.
const minSearchedBytes = 4 << 10

// Searched returns a masker that has already searched the strings of some JSON values. That is the
// slow part of masking them, so do it before taking a lock.
func (m *Masker) Searched(values ...json.RawMessage) *Masker {
	searched := *m
	searched.searched = map[string][]span{}
	for _, value := range values {
		if len(value) >= minSearchedBytes {
			rewrite(value, place{}, func(text string, _ place) string {
				searched.searched[text] = searched.search(text)
				return text
			})
		}
	}
	return &searched
}

// Arguments masks an action's arguments for those who must judge it, along with whatever a schema
// marks writeOnly. Apply it once, to the arguments as they were sent: text that only looks like a
// mask is marked "literal", so that it cannot pass for a secret.
//
// Calling a command a password in one argument does not hide it in another. Only a secret that the
// masker knew beforehand is masked by its value, and only if that is one random word.
func (m *Masker) Arguments(arguments json.RawMessage, schemas ...*jsonschema.Schema) json.RawMessage {
	var before map[string]bool
	if m.memory != nil {
		before = m.memory.randomWords()
	}
	masked, _ := rewrite(arguments, place{schemas: applying(schemas)}, func(text string, at place) string {
		if at.writeOnly && text != "" {
			return m.mask(writeOnlyKind, text)
		}
		if HasMask(text) {
			text = maskPattern().ReplaceAllStringFunc(text, func(lookalike string) string { return "[literal " + lookalike[1:] })
		}
		return m.member(text, at, func(value string) bool { return before[value] })
	})
	return masked
}

func (m *Masker) member(text string, at place, passes func(value string) bool) string {
	found := m.find(text, passes)
	isKnownShape := len(found) == 1 && found[0].start == 0 && found[0].end == len(text)
	if at.kind == "" && at.within != "" && coverable(text) == len(text) && looksGenerated(text) {
		at.kind = at.within
	}
	if at.kind == "" || isKnownShape || HasMask(text) {
		return m.cover(text, found)
	}
	if secret, ok := secretMember(text, at.kind); ok {
		found = apart(append(found, secret), nil)
	}
	return m.cover(text, found)
}

var (
	// commandSyntax is what a password would not hold by chance.
	commandSyntax = lazily("\\$[({]|`.*`|[<>]\\(|&&|\\|\\||[\r\n]|\\s[-/~.|;&<>]|[|;&<>]\\s|[|;&<>].*\\s")
	// accountAddress names a currency in {"token": "0x…"}.
	accountAddress = lazily(`^0x[0-9a-fA-F]{40}$`)
)

// secretMember finds the secret in the value of a member with a secret's name. Of a value that
// could be a command, it takes only the first word, and only if that is no command's name.
func secretMember(text, kind string) (span, bool) {
	start := len(schemePattern().FindString(text))
	value := text[start:]
	if commandSyntax().MatchString(value) || kind != passwordKind && strings.Contains(value, " ") {
		if value = value[:coverable(value)]; !looksRandom(value) {
			return span{}, false
		}
	}
	isSecret := !isPlaceholder(value) && (kind == passwordKind || len(value) >= minTokenBytes && !accountAddress().MatchString(value))
	return span{start, start + len(value), kind}, isSecret
}

func quote(text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))
}
