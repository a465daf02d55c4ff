package simulate

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// decisionWords are the keywords that [describeDecision] can write.
func decisionWords() []string {
	undecided := []domain.DecisionStatus{domain.DecisionPending, domain.DecisionStale, domain.DecisionFailed, domain.DecisionCancelled}
	return slices.Concat(spelled(domain.Tiers()), spelled(domain.Deciders()), spelled(undecided), spelled(domain.Actions()), spelled(domain.Escalations()))
}

// alertWords are the keywords that [describeAlert] can write.
func alertWords() []string { return append(spelled(domain.AlertKinds()), "OPEN", "RESOLVED") }

func spelled[T ~string](keywords []T) []string {
	return mapped(keywords, func(keyword T) string { return string(keyword) })
}

// vocabulary is the words that the lines of one kind of expectation may have.
type vocabulary struct {
	// printed maps each name, and each keyword in lower case, to how it is printed.
	printed map[string]string
	// alsoName, if set, knows names that cannot be listed.
	alsoName func(word string) bool
}

func newVocabulary(keywords []string, names ...iter.Seq[string]) vocabulary {
	printed := map[string]string{}
	for _, keyword := range keywords {
		printed[strings.ToLower(keyword)] = keyword
	}
	for _, some := range names {
		for name := range some {
			printed[name] = name
		}
	}
	return vocabulary{printed: printed}
}

// read returns a line as it is printed.
func (known vocabulary) read(v *document.Value) string {
	words := strings.Fields(v.Text())
	if len(words) == 0 {
		v.Faultf("is empty; fill it in or remove it")
	}
	for i, word := range words {
		lower := strings.ToLower(word)
		if printed := cmp.Or(known.printed[word], known.printed[lower], known.printed[strings.ReplaceAll(lower, "-", "_")]); printed != "" {
			words[i] = printed
		} else if known.alsoName == nil || !known.alsoName(word) {
			v.Unknown("word", word, maps.Keys(known.printed))
		}
	}
	return strings.Join(words, " ")
}

// hasWords counts repeats, since PERSON is both a rung and a decider. It ignores letter case,
// since a name may be spelled like a keyword.
func hasWords(line, wanted string) bool {
	words := strings.Fields(strings.ToUpper(line))
	for word := range strings.FieldsSeq(strings.ToUpper(wanted)) {
		i := slices.Index(words, word)
		if i < 0 {
			return false
		}
		words = slices.Delete(words, i, i+1)
	}
	return true
}
