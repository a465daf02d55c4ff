package recovery

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const (
	gistArguments = 6
	gistRunes     = 60
)

// Gist puts an action in one line. The shortest arguments come first, so that a long one cannot push
// an amount or a payee out of sight. Secrets must be masked already, since a cut one would not be known.
func Gist(action string, arguments json.RawMessage) string {
	var named map[string]json.RawMessage
	if json.Unmarshal(arguments, &named) != nil {
		return strings.TrimSpace(action + " " + shorten(string(arguments)))
	}
	parts := make([]string, 0, len(named))
	for name, value := range named {
		parts = append(parts, shorten(name+": "+string(value)))
	}
	slices.SortFunc(parts, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	if more := len(parts) - gistArguments; more > 0 {
		parts = append(parts[:gistArguments], fmt.Sprintf("and %d more", more))
	}
	return strings.TrimSpace(action + " " + strings.Join(parts, ", "))
}

func shorten(text string) string {
	if start := fmt.Sprintf("%.*s", gistRunes, text); start != text {
		return start + "…"
	}
	return text
}
