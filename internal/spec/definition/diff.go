package definition

import (
	"strings"

	"github.com/andon/andon/internal/spec/keys"
)

// ChangeKind is what became of a part of a definition.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "ADDED"
	Removed ChangeKind = "REMOVED"
	Changed ChangeKind = "CHANGED"
)

// Change is one difference in meaning. Before is empty for what was added, and After for
// what was removed. Both are written for people, and are not meant to be parsed.
type Change struct {
	Path          string
	Kind          ChangeKind
	Before, After string
}

// Digest is equal for two definitions exactly when they mean the same, however they are written.
// Layout, comments, spelled-out defaults, white space in CEL, and the order of produces, requires and retryOn
// mean nothing. The order of workflows, stations and intakes counts only where the rules model would choose by it.
func (f *Factory) Digest() string { return f.digest() }

func (f *Factory) outline() keys.Node { return (&parser{factory: f}).factoryKeys().Outline() }

// SameText reports whether two files differ at most in their line ends, which a checkout changes without anyone's meaning to.
func (f *Factory) SameText(other *Factory) bool {
	return strings.ReplaceAll(f.Source, "\r\n", "\n") == strings.ReplaceAll(other.Source, "\r\n", "\n")
}

// Diff lists how after differs from before, which is nil for a new factory. It is empty exactly
// when their digests are equal. An added or removed agent, workflow, station or policy is one change.
func Diff(before, after *Factory) []Change {
	current := after.outline()
	previous := current.Defaults()
	if before != nil {
		previous = before.outline()
	}
	var changes []Change
	for _, difference := range keys.Compare(previous, current) {
		change := Change{Path: difference.Path, Kind: Changed, Before: difference.Before, After: difference.After}
		switch {
		case change.Before == "":
			change.Kind = Added
		case change.After == "":
			change.Kind = Removed
		}
		changes = append(changes, change)
	}
	return changes
}
