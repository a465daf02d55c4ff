package definition

import (
	"strings"

	"github.com/andon/andon/internal/document"
)

// Setting is a key of a definition and its new value.
type Setting struct {
	// Path is the keys that lead to it, such as {"agents", "lead", "enabled"}.
	Path []string
	// Value is a string, an int, a bool or a []string. Nil removes the key.
	Value any
}

// Edit returns source with the settings made in order. It creates missing parents, keeps
// comments, and leaves alone other places that share an anchor. It does not check
// the result: pass that to [Parse].
func Edit(source string, edits ...Setting) (string, error) {
	changes := make([]document.Change, len(edits))
	for i, edit := range edits {
		changes[i] = document.Change{Path: stepsOf(edit.Path), Value: edit.Value}
	}
	return document.Edit(documentName, source, changes...)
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
