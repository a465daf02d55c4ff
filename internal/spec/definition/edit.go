package definition

import (
	"cmp"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/keys"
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
	at := schema()
	for i, key := range path {
		steps[i] = document.Step{Key: key, IsName: at.PropertyNames != nil}
		at = cmp.Or(at.Properties[key], at.AdditionalProperties, &keys.Schema{})
	}
	return steps
}
