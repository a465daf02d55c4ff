package secret

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

const (
	// maxShapeBytes is the longest secret that a shape can match.
	maxShapeBytes = 16 << 10
	// maxKeywordOffset is how far into a secret its keyword may stand.
	maxKeywordOffset = 100
	// minGroupBytes tells a group that holds the secret from one that only repeats a part of it.
	minGroupBytes = 6
)

// shape is a rule in the format of Gitleaks: a pattern that is tried wherever one of its keywords stands.
type shape struct {
	ID          string
	Regex       string
	Keywords    []string
	SecretGroup int
	Entropy     float64
	Path        string
	Allowlists  []allowlist

	pattern func() *regexp.Regexp
	// harmless match what has the shape and is known to be no secret.
	harmless []func() *regexp.Regexp
}

type allowlist struct{ Regexes []string }

// ownShapes are those that Gitleaks lacks. Every repeat that can fail is bounded, since each keyword tries it again.
func ownShapes() []shape {
	return []shape{
		{ID: "andon-credential", Keywords: []string{"andon_run_"}, Regex: `andon_run_\w{1,64}\.[A-Z2-7]{26}`},
		{ID: "andon-token", Keywords: []string{"andon_"}, Regex: `andon_(?:local_)?[A-Z2-7]{26,}`},
		{ID: "api-key", Keywords: []string{"sk-", "xai-", "gsk_"}, Regex: `(?:sk-|xai-|gsk_)(?:[a-z0-9]{1,8}-){0,3}[\w-]{0,16}[A-Za-z0-9]{20}`, Entropy: 3.5},
		{ID: "webhook-secret", Keywords: []string{"whsec_"}, Regex: `whsec_[A-Za-z0-9+/]{24,}={0,2}`},
		{ID: "google-access-token", Keywords: []string{"ya29."}, Regex: `ya29\.[\w-]{30,}`},
		// Gitleaks takes one that starts with 24 letters for a field in code, such as s.someLongName.
		{ID: "vault-service-token", Keywords: []string{"hvs."}, Regex: `hvs\.[\w-]{90,}`, Entropy: 3.5},
		{ID: "password", Keywords: []string{"curl "}, Regex: `curl (?:[^\n;|&]{0,200}? )?(?:-u ?|--user[ =])["']?[\w.@-]*:(\S{3,200})`, SecretGroup: 1},
		{
			ID: "password", Keywords: []string{"mysql", "mariadb"}, Regex: `(?:mysql|mariadb)\w{0,16} (?:[^\n;|&]{0,200}? )?-p["']?(\S{3,200})`, SecretGroup: 1,
			// These follow a folder or a container of that name: the options of find, and ports.
			Allowlists: []allowlist{{Regexes: []string{`^(?:rint[0f]?|rune|erm|ath|[\d.]+:[\d:]+)$`}}},
		},
		{ID: "password", Keywords: []string{"sshpass ", "docker login "}, Regex: `(?:sshpass |docker login (?:[^\n;|&]{0,200}? )?)-p ?["']?(\S{3,200})`, SecretGroup: 1},
	}
}

// usable leaves out the rules for certain files, those for identifiers and public keys, and those
// whose match can span commands. The other finders of this package stand in for the last.
func (s shape) usable() bool {
	return s.Path == "" && !strings.HasSuffix(s.ID, "-id") && !strings.Contains(s.ID, "-pub") &&
		!slices.Contains([]string{"generic-api-key", "private-key", "curl-auth-header", "curl-auth-user"}, s.ID)
}

// ruleSet finds the keywords of all shapes in one pass.
type ruleSet struct {
	keywords *ahocorasick.Trie
	// byKeyword is in the order in which the trie was given the keywords.
	byKeyword [][]*shape
}

// rules takes only the rules of Gitleaks, and not its scanner, which compiles them all at once,
// runs each over the whole text, and passes over a line that says "gitleaks:allow".
var rules = sync.OnceValue(func() ruleSet {
	var published struct{ Rules []shape }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &published); err != nil {
		panic(err) // The rules are compiled in.
	}
	// A pattern is tried where it must start, so it needs no lead-in. A key may end at any punctuation.
	adapt := strings.NewReplacer(`[\w.-]{0,50}?`, ``, `(?:[\x60'"\s;]|\\[nr]|$)`, `(?:[^\w-]|$)`, `(?:^|[\\'"\x60\s>=:(,)])`, ``)
	var (
		set      ruleSet
		keywords []string
	)
	for _, s := range append(published.Rules, ownShapes()...) {
		if !s.usable() {
			continue
		}
		s.pattern = lazily(`^(?:` + adapt.Replace(s.Regex) + `)`)
		for _, list := range s.Allowlists {
			for _, pattern := range list.Regexes {
				s.harmless = append(s.harmless, lazily(pattern))
			}
		}
		for _, keyword := range s.Keywords {
			if !slices.Contains(keywords, keyword) {
				keywords, set.byKeyword = append(keywords, keyword), append(set.byKeyword, nil)
			}
			i := slices.Index(keywords, keyword)
			set.byKeyword[i] = append(set.byKeyword[i], &s)
		}
	}
	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	return set
})

// findShapes tries each shape at its keyword, and at the start of the word that the keyword is in.
func findShapes(text string) (found []span) {
	set, folded := rules(), []byte(text)
	for i, c := range folded {
		if isUpper(c) {
			folded[i] = c - 'A' + 'a'
		}
	}
	// tried is the place up to which each shape has been tried or has matched.
	tried := map[*shape]int{}
	set.keywords.Walk(folded, func(last, length, keyword int64) bool {
		at := int(last - length + 1)
		word := runStart(text, at, maxKeywordOffset, func(c byte) bool { return isWord(c) || c == '.' })
		if word < at && byteAt(text, word-1) == '\\' {
			word++ // The letter is an escape's.
		}
		for _, s := range set.byKeyword[keyword] {
			for _, start := range []int{word, at} {
				if start < tried[s] || !startsWord(text, start) {
					continue
				}
				match, isSecret := s.matchAt(text, start)
				if tried[s] = max(start+1, match.end); isSecret {
					found = append(found, match)
				}
			}
		}
		return true
	})
	// Where a vendor's rule and a looser one of ours agree, the vendor's names the kind.
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(len(b.kind), len(a.kind)) })
	return found
}

// matchAt returns what has the shape at a place, if anything does, and whether it is a secret.
func (s *shape) matchAt(text string, at int) (match span, isSecret bool) {
	window := text[at:min(len(text), at+maxShapeBytes)]
	groups := s.pattern().FindStringSubmatchIndex(window)
	if groups == nil {
		return span{}, false
	}
	start, end := s.secretIn(groups)
	if strings.Contains(s.ID, "-webhook") {
		// Only the path is secret, and the host says where a request goes.
		_, path, _ := strings.Cut(strings.Replace(window[:groups[1]], "://", "", 1), "/")
		start, end = groups[1]-len(path), groups[1]
	}
	end = start + coverable(window[start:end])
	end = runEnd(window, end, isWord)
	value, isCall := window[start:end], byteAt(window, end) == '('
	isHarmless := slices.ContainsFunc(s.harmless, func(pattern func() *regexp.Regexp) bool { return pattern().MatchString(value) })
	return span{at + start, at + end, s.ID}, value != "" && entropy(value) >= s.Entropy && !isCall && !isHarmless && !isLabelledHash(window[:start], value)
}

// secretIn returns the group that the rule names, or else its first, or else the whole match.
func (s *shape) secretIn(groups []int) (start, end int) {
	if s.SecretGroup > 0 {
		return groups[2*s.SecretGroup], groups[2*s.SecretGroup+1]
	}
	for i := 2; i < len(groups); i += 2 {
		if groups[i+1]-groups[i] >= minGroupBytes {
			return groups[i], groups[i+1]
		}
	}
	return groups[0], groups[1]
}

var (
	hashOrUUID   = lazily(`^[0-9a-fA-F-]{32,}$`)
	secretsLabel = lazily(`(?i)key|token|secret|pass|auth|api|-[up]`)
)

// isLabelledHash reports whether only a vendor's name speaks against a hash or a UUID, as in heroku_app=….
func isLabelledHash(label, value string) bool {
	return label != "" && hashOrUUID().MatchString(value) && !secretsLabel().MatchString(label)
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
