package definition

import (
	"strings"

	"github.com/andon/andon/internal/base/document"
)

// Setting is a change to one key of a definition.
type Setting = document.Change

// Set gives a value to the key at a path, such as "agents", "lead", "enabled".
func Set[T document.Writable](value T, path ...string) Setting {
	return Setting{Path: stepsOf(path), Value: document.LiteralOf(value)}
}

// Unset removes the key at a path.
func Unset(path ...string) Setting { return Setting{Path: stepsOf(path)} }

// Edit returns source with the settings made in order. It creates missing parents, keeps
// comments, and leaves alone other places that share an anchor. It does not check
// the result: pass that to [Parse].
func Edit(source string, settings ...Setting) (string, error) {
	return document.Edit(documentName, source, settings...)
}

// stepsOf tells the names in a path, which are case-sensitive, from its keywords.
func stepsOf(path []string) []document.Step {
	steps := make([]document.Step, len(path))
	for i, key := range path {
		steps[i] = document.Step{Key: key, IsName: i > 0 && !steps[i-1].IsName && holdsNames(path[i-1])}
	}
	return steps
}

// holdsNames reports whether users choose the keys of the mapping under a keyword.
func holdsNames(keyword string) bool {
	switch strings.ToLower(keyword) {
	case "agents", "workflows", "stations", "checks", "policies", "actions", "properties":
		return true
	default:
		return false
	}
}
