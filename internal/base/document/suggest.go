package document

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is the most names that a message lists.
const maxListed = 24

// Suggest returns the end of a message about a word that is not valid: the nearest valid
// one, as in `; did you mean "review"?`, or else the valid ones. It returns "" if there are none.
func Suggest(word string, valid []string) string {
	if meant, ok := Nearest(word, valid); ok {
		return fmt.Sprintf("; did you mean %.128q?", meant)
	}
	switch {
	case len(valid) == 0:
		return ""
	case len(valid) > maxListed:
		return fmt.Sprintf("; expected %s, or one of %d more", strings.Join(quoted(valid[:maxListed]), ", "), len(valid)-maxListed)
	default:
		return "; expected " + series(valid, "or")
	}
}

// Nearest returns the first valid word at the least edit distance, if a slip could explain it.
func Nearest(word string, valid []string) (string, bool) {
	if len(word) > maxLabelLength {
		return "", false
	}
	word = strings.ToLower(word)
	// Two swapped letters are two edits, so all but the shortest words are allowed that many.
	limit := max(len(word)/3, min(len(word)/2, 2), 1)
	best, least := "", limit+1
	for _, candidate := range valid {
		if max(len(candidate)-len(word), len(word)-len(candidate)) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best, least <= limit
}

// series writes words as in `"a", "b" or "c"`.
func series(words []string, conjunction string) string {
	words = quoted(words)
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func quoted(words []string) []string {
	result := make([]string, len(words))
	for i, word := range words {
		result[i] = strconv.Quote(word[:min(len(word), maxLabelLength)])
	}
	return result
}
