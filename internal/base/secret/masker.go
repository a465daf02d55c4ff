// Package secret finds secrets in text and in JSON, and puts masks in their place.
//
// A mask reads [secret:KIND:FINGERPRINT]. In running text it covers no character that a shell acts
// on, so it cannot hide a command. Masking takes time in proportion to the text, and masking twice
// changes nothing more.
package secret

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maskOpening      = "[secret:"
	fingerprintBytes = 4
)

// maskPattern also matches what [Masker.Arguments] has marked as only looking like a mask.
var maskPattern = lazily(`\[(?:literal )*secret:[a-z0-9-]{1,48}:[0-9a-f]{8}\]`)

// lazily keeps a pattern from slowing the start of commands that mask nothing.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Masker masks secrets. It is safe for concurrent use.
type Masker struct {
	key []byte
	// memory is nil unless the masker came from [Masker.Remembering].
	memory *memory
	// searched is filled once, by [Masker.Searched].
	searched map[string][]span
}

// New returns a masker. Without its key, a fingerprint cannot be used to test guesses at a secret.
func New(key []byte) *Masker { return &Masker{key: key} }

// NewLocal returns a masker with a key of its own, for a process that is not the server.
func NewLocal() *Masker { return New([]byte(rand.Text())) }

// span is where a secret stands in a text.
type span struct {
	start, end int
	kind       string
}

// Text returns text with its secrets masked.
func (m *Masker) Text(text string) string { return m.cover(text, m.find(text, anyValue)) }

// find returns the secrets in text, in order and apart. Of remembered ones, it looks for those that pass.
func (m *Masker) find(text string, passes func(value string) bool) []span {
	found := slices.Clone(m.search(text))
	if m.memory == nil || isImage(text) {
		return found
	}
	return apart(append(found, m.memory.find(text, passes)...), masksIn(text))
}

// search returns the secrets that the text itself gives away.
func (m *Masker) search(text string) []span {
	if found, ok := m.searched[text]; ok || isImage(text) {
		return found
	}
	return apart(slices.Concat(findShapes(text), findKeys(text), findURLPasswords(text), findNamed(text)), masksIn(text))
}

// isImage picks out data URLs, in which chance would sooner or later spell a key.
func isImage(text string) bool {
	header, data, _ := strings.Cut(text, ";base64,")
	return strings.HasPrefix(header, "data:image/") && len(header) < 32 && data != "" && runEnd(data, 0, isBase64) == len(strings.TrimRight(data, "="))
}

// HasMask reports whether text holds a mask.
func HasMask(text string) bool { return len(masksIn(text)) > 0 }

func masksIn(text string) (masks []span) {
	if !strings.Contains(text, maskOpening[1:]) {
		return nil
	}
	for _, at := range maskPattern().FindAllStringIndex(text, -1) {
		masks = append(masks, span{start: at[0], end: at[1]})
	}
	return masks
}

// apart joins the spans that overlap, and drops those that touch on a mask. Of equal spans, the first names the kind.
func apart(spans, masks []span) (joined []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	for _, s := range spans {
		for len(masks) > 0 && masks[0].end <= s.start {
			masks = masks[1:]
		}
		switch last := len(joined) - 1; {
		case s.start >= s.end, len(masks) > 0 && masks[0].start < s.end:
		case last >= 0 && s.start < joined[last].end:
			joined[last].end = max(joined[last].end, s.end)
		default:
			joined = append(joined, s)
		}
	}
	return joined
}

func (m *Masker) cover(text string, secrets []span) string {
	if len(secrets) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, s := range secrets {
		masked.WriteString(text[done:s.start])
		masked.WriteString(m.mask(s.kind, text[s.start:s.end]))
		done = s.end
	}
	masked.WriteString(text[done:])
	return masked.String()
}

func (m *Masker) mask(kind, value string) string {
	fingerprint := m.fingerprint(value)
	if m.memory != nil {
		m.memory.learn(fingerprint, kind, value)
	}
	return maskOpening + kind + ":" + fingerprint + "]"
}

func (m *Masker) fingerprint(value string) string {
	mac := hmac.New(sha256.New, m.key)
	mac.Write([]byte(value))
	return hex.EncodeToString(mac.Sum(nil)[:fingerprintBytes])
}
