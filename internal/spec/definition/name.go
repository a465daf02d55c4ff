package definition

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

const maxNameLength = 64

// CheckName refuses what cannot name a factory, workflow, station, agent, queue, policy,
// memory note or signal. Names are safe in routes, URLs, file names and command lines.
func CheckName(name string) error {
	if name == "" || len(name) > maxNameLength || !isAlphanumeric(rune(name[0])) ||
		strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-_.", r) }) {
		return fault.New(fault.InvalidInput,
			`%.80q is not a valid name: use 1 to %d of a-z, A-Z, 0-9, "-", "_" and ".", starting with a letter or a digit`, name, maxNameLength)
	}
	return nil
}

// RequireName refuses a file that gives the factory of this name another, and says at which line.
func (f *Factory) RequireName(name string) error {
	if f.Name == name {
		return nil
	}
	doc, err := document.Read(documentName, []byte(f.Source), math.MaxInt32)
	if err != nil {
		return err
	}
	line, column := doc.Position("name")
	return fault.Invalid(documentName, []fault.Fault{{Line: line, Column: column, Path: "name",
		Message: fmt.Sprintf("a factory's name never changes; keep %.80q, or apply the file as a new factory named %q", name, f.Name)}})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// checkArtifact is looser than CheckName, since workers often name artifacts after files.
func checkArtifact(name string) error {
	switch {
	case !document.IsLabel(name):
		return errors.New(document.NotLabel)
	case strings.Contains(name, ","):
		return fmt.Errorf("%q holds a comma; write a list as [a, b]", name)
	default:
		return nil
	}
}

// CheckModel refuses what is neither "rules" nor PROVIDER/MODEL.
func CheckModel(model string) error {
	provider, name, _ := strings.Cut(model, "/")
	switch {
	case model == RulesModel:
		return nil
	case strings.Contains(model, "://") || name != "" && strings.ContainsAny(provider, ".:@"):
		// The text is not repeated, since a URL may hold a key.
		return fault.New(fault.InvalidInput, "a model is PROVIDER/MODEL, not a URL; a provider's address belongs in the server's configuration")
	case CheckName(provider) != nil || !document.IsLabel(name) || strings.ContainsAny(name, " ,"):
		return fault.New(fault.InvalidInput, `%.80q is not a model: write "rules", PROVIDER/MODEL or a list of them`, model)
	default:
		return nil
	}
}

// readChecked reads text that must pass check. It returns "" if the value is absent or faulty.
func readChecked(v *document.Value, check func(string) error) string {
	text := v.Text()
	if !v.Present() {
		return ""
	}
	if err := check(text); err != nil {
		v.Faultf("%v", err)
		return ""
	}
	return text
}

// ReadName reads text that must pass [CheckName]. It returns "" if the value is absent or faulty.
func ReadName(v *document.Value) string { return readChecked(v, CheckName) }

func readArtifact(v *document.Value) string { return readChecked(v, checkArtifact) }

func readModel(v *document.Value) string {
	if strings.EqualFold(v.Text(), RulesModel) {
		return RulesModel
	}
	return readChecked(v, CheckModel)
}

// readKey reads the name under which something is declared.
func readKey(v *document.Value) string {
	if err := CheckName(v.Key()); err != nil {
		v.KeyFaultf("%v", err)
	}
	return v.Key()
}

// readDistinct reads a list in which saying a thing twice is the same as saying it once.
func readDistinct[T comparable](v *document.Value, read func(*document.Value) T) []T {
	var items []T
	seen := map[T]bool{}
	for _, value := range v.Items() {
		if item := read(value); !value.Faulty() && !seen[item] {
			seen[item] = true
			items = append(items, item)
		}
	}
	return items
}
