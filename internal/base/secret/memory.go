package secret

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// MaxLearned bounds the secrets that a masker remembers by itself, since each costs a pass over every later text.
	MaxLearned = 256
	// minSoughtBytes is the shortest secret that is looked for by its value alone.
	minSoughtBytes = 4
	// headBytes of a longer secret give it away, even where the rest has been cut off.
	headBytes = 24
	givenKind = "value"
)

// Remembering returns a masker for one request or one run. It masks a secret that it has met
// wherever that turns up later, and can put it back in place of its mask.
func (m *Masker) Remembering() *Masker {
	return &Masker{key: m.key, searched: m.searched, memory: &memory{values: map[string]string{}}}
}

// Add tells a remembering masker of secrets that it might not recognise.
func (m *Masker) Add(values ...string) {
	for _, value := range values {
		m.memory.add(m.fingerprint(value), givenKind, value)
	}
}

// AddEnviron tells a remembering masker of the secrets among NAME=value variables: the values
// of those with a secret's name, and whatever it recognises in the others.
func (m *Masker) AddEnviron(environ []string) {
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		m.Text(value)
		kind := kindNamed(name)
		if kind == "" || isPlaceholder(value) {
			continue
		}
		m.memory.add(m.fingerprint(value), kind, value)
		for line := range strings.Lines(value) { // Output is masked a line at a time.
			if line = strings.TrimSpace(line); len(line) >= minTokenBytes && !strings.HasPrefix(line, "-----") {
				m.memory.add(m.fingerprint(line), kind, line)
			}
		}
	}
}

// InVariable reports whether a variable, as NAME=VALUE, holds a secret by its name or by its value.
func InVariable(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	return kindNamed(name) != "" && !isPlaceholder(value) || len(NewLocal().search(value)) > 0
}

// In lists the secrets in a text, with those that an environment or an action's arguments give away.
// A client sends them along with the text, so that the server masks them with its key.
func In(text string, environ []string, arguments json.RawMessage) []string {
	m := NewLocal().Remembering()
	m.AddEnviron(environ)
	m.JSON(arguments)
	found := m.Behind(string(m.JSON(json.RawMessage(text))))
	return found[:min(len(found), MaxLearned)]
}

// Behind lists the secrets that a remembering masker knows, of those whose masks are in a text.
func (m *Masker) Behind(masked string) (secrets []string) {
	m.memory.mu.RLock()
	defer m.memory.mu.RUnlock()
	for _, mask := range masksIn(masked) {
		if secret, known := m.memory.behind(masked[mask.start:mask.end]); known && !slices.Contains(secrets, secret) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// Restore puts back the secrets that a remembering masker knows, in the strings of a JSON value.
// It also returns the first mask whose secret it does not know, or "".
func (m *Masker) Restore(value json.RawMessage) (restored json.RawMessage, unknown string) {
	m.memory.mu.RLock()
	defer m.memory.mu.RUnlock()
	restored, _ = rewrite(value, place{}, func(text string, _ place) string {
		return maskPattern().ReplaceAllStringFunc(text, func(mask string) string {
			secret, known := m.memory.behind(mask)
			if known {
				return secret
			}
			if unknown == "" {
				unknown = mask
			}
			return mask
		})
	})
	return restored, unknown
}

type memory struct {
	mu sync.RWMutex
	// values are by fingerprint.
	values  map[string]string
	sought  []spelling
	learned atomic.Int64
}

// spelling is one way in which a secret may be written.
type spelling struct{ text, kind string }

func (m *memory) behind(mask string) (secret string, known bool) {
	secret, known = m.values[mask[strings.LastIndexByte(mask, ':')+1:len(mask)-1]]
	return secret, known
}

func (m *memory) learn(fingerprint, kind, value string) {
	m.mu.RLock()
	_, known := m.values[fingerprint]
	m.mu.RUnlock()
	if !known && m.learned.Add(1) <= MaxLearned {
		m.add(fingerprint, kind, value)
	}
}

func (m *memory) add(fingerprint, kind, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.values[fingerprint]; known || value == "" {
		return
	}
	m.values[fingerprint] = value
	if len(value) < minSoughtBytes {
		return
	}
	quoted := quote(value)
	spellings := []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), strings.ReplaceAll(value, "'", `'\''`), strings.ReplaceAll(value, "'", `\'`)}
	slices.Sort(spellings)
	for _, text := range slices.Compact(spellings) {
		m.sought = append(m.sought, spelling{text, kind})
	}
}

func anyValue(string) bool { return true }

func (m *memory) find(text string, passes func(value string) bool) (found []span) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	// covered keeps secrets that begin alike from each adding a span at every place.
	var covered []bool
	for _, s := range m.sought {
		head := s.text[:min(len(s.text), headBytes)]
		if !strings.Contains(text, head) || !passes(s.text) {
			continue
		}
		if covered == nil {
			covered = make([]bool, len(text))
		}
		for at := 0; ; {
			next := strings.Index(text[at:], head)
			if next < 0 {
				break
			}
			start := at + next
			for at = start + len(head); at < len(text) && at-start < len(s.text) && text[at] == s.text[at-start]; {
				at++
			}
			// A short secret may be a part of an ordinary word.
			isWhole := len(s.text) >= minTokenBytes || startsWord(text, start) && !isAlnum(byteAt(text, at))
			if isWhole && slices.Contains(covered[start:at], false) {
				found = append(found, span{start, at, s.kind})
				for i := start; i < at; i++ {
					covered[i] = true
				}
			}
		}
	}
	return found
}

func (m *memory) randomWords() map[string]bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	words := map[string]bool{}
	for _, s := range m.sought {
		words[s.text] = coverable(s.text) == len(s.text) && looksRandom(s.text) && !isPlaceholder(s.text)
	}
	return words
}
