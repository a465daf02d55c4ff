package pattern

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
)

// maxValue is in bytes. A longer value is fixed all the same, and the held call shows it whole.
const maxValue = 200

// Describe says in plain words what stays fixed, and what may vary.
func (p Pattern) Describe() string {
	switch {
	case p.Project.Cards:
		return p.describeCall() + " It holds in the workspace of any card, and in no other."
	case p.Project.Workspace != "":
		return fmt.Sprintf("%s It holds only in the workspace %q.", p.describeCall(), p.Project.Workspace)
	}
	return p.describeCall()
}

func (p Pattern) describeCall() string {
	switch {
	case p.Digest != "":
		return p.Action + " with the very same arguments" + p.where(p.Folder) + "."
	case len(p.Places) > 0:
		return p.Action + " on " + list(each(p.Places, Place.describe), "or") + "."
	case len(p.Commands) > 0:
		return p.describeCommands()
	}
	fixed := p.describeFixed()
	if p.Origin != "" {
		fixed = append([]string{"any url on " + p.Origin}, fixed...)
	}
	if !isShell(p.Action) {
		fixed = append(fixed, each(p.Free, func(name string) string { return "any " + name })...)
	}
	if len(fixed) == 0 {
		return p.Action + " with no arguments" + p.where(p.Folder) + "."
	}
	return p.Action + " with " + list(fixed, "and") + p.where(p.Folder) + ". Nothing else may differ."
}

func (p Pattern) describeCommands() string {
	commands := each(p.Commands, func(c Command) string { return "`" + c.spell("…") + "`" + p.where(c.Folder) })
	text := p.Action + " that runs " + list(commands, "or")
	if fixed := p.describeFixed(); len(fixed) > 0 {
		text += ", with " + list(fixed, "and")
	}
	text += ", alone or beside what the policy allows anyway."
	if slices.ContainsFunc(p.Commands, func(c Command) bool {
		return slices.ContainsFunc(c.Words, func(w Word) bool { return w.Prose || w.Page })
	}) {
		return text + " Only what … stands for may differ."
	}
	return text
}

func (p Pattern) describeFixed() []string {
	return each(slices.Sorted(maps.Keys(p.Fixed)), func(name string) string {
		var value strings.Builder
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(p.Fixed[name]) // It was read from JSON.
		return name + " " + plaintext.Abridge(strings.TrimSpace(value.String()), maxValue)
	})
}

func (p Pattern) where(folder string) string {
	switch {
	case folder == "." && p.Project != Project{}:
		return " in the top folder"
	case folder == "." || folder == "":
		return ""
	}
	return fmt.Sprintf(" in the folder %q", folder)
}

func (p Place) describe() string {
	if p.Folder {
		return fmt.Sprintf("any file under %q that is not hidden", p.Path)
	}
	return fmt.Sprintf("%q", p.Path)
}

func each[T any](items []T, word func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return words
}

// list writes "a, b and c".
func list(words []string, last string) string {
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " " + last + " " + words[n]
	}
	return strings.Join(words, "")
}
