package definition

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/keys"
	"github.com/andon/andon/internal/test/manualtest"
)

func TestManualListsEveryKey(t *testing.T) {
	t.Parallel()
	l := &layout{}
	factory, policy := schema().Properties, schema().Properties["policies"].AdditionalProperties
	for page, tables := range map[string]map[string]*keys.Schema{
		"factory-file.md": {
			"factory": schema(), "agent": factory["agents"].AdditionalProperties, "workflow": factory["workflows"].AdditionalProperties,
			"station kinds": l.kindKeys(&Station{}).Schema(), "station": l.commonKeys(&Station{}).Schema(), "worker": l.workerKeys(&Station{}).Schema(),
		},
		"policies.md": {"policy": policy, "action": policy.Properties["actions"].AdditionalProperties, "rule": policy.Properties["rules"].Items},
		"totals.md":   {"total": policy.Properties["totals"].AdditionalProperties},
	} {
		for name, mapping := range tables {
			manualtest.Keep(t, "../../../docs/"+page, name, "| Key | Default | Meaning |\n|---|---|---|\n"+rows(t, "", mapping))
		}
	}
}

// rows has a line for each key of a mapping, and for each key within those.
func rows(t *testing.T, prefix string, mapping *keys.Schema) (text string) {
	for _, name := range mapping.PropertyOrder {
		key := mapping.Properties[name]
		require.NotEmpty(t, key.Description, prefix+name)
		fallback := "none"
		switch {
		case slices.Contains(mapping.Required, name):
			fallback = "required"
		case key.Default != nil:
			fallback = manualtest.Code(strings.NewReplacer(`"`, "", ",", ", ").Replace(string(key.Default)))
		}
		text += fmt.Sprintf("| `%s` | %s | %s%s |\n", prefix+name, fallback, key.Description, validValues(key)) + rows(t, prefix+name+".", key)
	}
	return text
}

func validValues(key *keys.Schema) string {
	var words []string
	for _, word := range key.Enum {
		words = append(words, fmt.Sprint(word))
	}
	switch {
	case key.AnyOf != nil:
		return strings.Replace(validValues(key.AnyOf[0]), "One of", "Any of", 1)
	case words != nil:
		return " One of " + manualtest.Code(words...) + "."
	case key.Maximum != nil:
		return fmt.Sprintf(" From %.0f to %.0f.", *key.Minimum, *key.Maximum)
	}
	return ""
}

func TestManualHasTheSchemaForEditors(t *testing.T) {
	t.Parallel()
	root := schema().CloneSchemas()
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Andon factory file"
	root.Description = `A factory: its workflows, who supervises them, and the policies of its agents. "andon validate" also checks references and conditions.`
	root.Comment = "Generated from the tables of keys. Do not edit."
	text, err := json.MarshalIndent(root, "", "  ")
	require.NoError(t, err)
	// An editor cannot follow the manual's links.
	plain := regexp.MustCompile(`\[([^\[\]\n]+)\]\([\w.#-]+\)`).ReplaceAllString(string(text), "$1")
	manualtest.KeepFile(t, "generated/factory.schema.json", plain+"\n")
}
