package definition

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/keys"
)

const maxNameLength = 64

var (
	nameType     = keys.Text(ReadName, keys.Schema{Type: "string", Pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"})
	modelType    = keys.Text(readModel, keys.Schema{Type: "string", Pattern: "^(rules|[^/ ]+/[^ ]+)$", Examples: []any{RulesModel, "PROVIDER/MODEL"}})
	artifactType = keys.Label.ReadBy(func(v *document.Value) string { return readChecked(v, checkArtifact) })
)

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
	return faultAt(doc, "name", "a factory's name never changes; keep %.80q, or apply the file as a new factory named %q", name, f.Name)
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

func readModel(v *document.Value) string {
	if strings.EqualFold(v.Text(), RulesModel) {
		return RulesModel
	}
	return readChecked(v, CheckModel)
}

// checkKey checks the name under which something is declared.
func checkKey(v *document.Value) {
	if err := CheckName(v.Key()); err != nil {
		v.KeyFaultf("%v", err)
	}
}

// named is the row that keeps the name under which a mapping is declared.
func named(name *string) keys.Row {
	return keys.Row{Read: func(mapping *document.Value, _ document.Fields) {
		checkKey(mapping)
		*name = mapping.Key()
	}}
}
