package factoryschema_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/factoryschema"
)

const sample = "testdata/every-key.yaml"

func schema() gjson.Result { return gjson.Parse(factoryschema.JSON) }

func asJSON(t *testing.T, source []byte) string {
	t.Helper()
	doc, err := document.Read("the definition", source, 0)
	require.NoError(t, err)
	return string(doc.Root().JSON())
}

// place is one value in the sample, with the part of the schema that describes it.
type place struct {
	file, path    string
	value, schema gjson.Result
	inList        bool
}

// places lists every value in the sample that the schema describes.
func places(t *testing.T) []place {
	t.Helper()
	source, err := os.ReadFile(sample)
	require.NoError(t, err)
	file := asJSON(t, source)
	require.NoError(t, refusal(file))

	all := []place{{file: file, value: gjson.Parse(file), schema: schema()}}
	for i := 0; i < len(all); i++ {
		parent := all[i]
		if parent.value.Type != gjson.JSON {
			continue
		}
		for key, value := range parent.value.ForEach {
			step, described := gjson.Escape(key.String()), parent.keyword("additionalProperties")
			if parent.value.IsArray() {
				described = parent.keyword("items")
			} else if !described.IsObject() {
				described = parent.keyword("properties").Get(step)
			}
			if described.Exists() {
				all = append(all, place{file, strings.TrimPrefix(parent.path+"."+step, "."), value, described, parent.value.IsArray()})
			}
		}
	}
	return all
}

// keyword follows references, and the choice between one value and a list, to a keyword of the schema.
func (p place) keyword(name string) gjson.Result {
	for at := p.schema; ; {
		switch ref := at.Get(`\$ref`); {
		case ref.Exists():
			at = schema().Get("definitions." + strings.TrimPrefix(ref.String(), "#/definitions/"))
		case !at.Get("anyOf.1.items").Exists():
			return at.Get(name)
		case p.value.IsArray():
			at = at.Get("anyOf.1")
		default:
			at = at.Get("anyOf.0")
		}
	}
}

// with returns the sample with other JSON at this place.
func (p place) with(t *testing.T, value string) string {
	t.Helper()
	if p.path == "" {
		return value
	}
	file, err := sjson.SetRaw(p.file, p.path, value)
	require.NoError(t, err)
	return file
}

// without returns the sample without this place, if the place is a key's.
func (p place) without(t *testing.T) (string, bool) {
	t.Helper()
	if p.path == "" || p.inList {
		return "", false
	}
	file, err := sjson.Delete(p.file, p.path)
	require.NoError(t, err)
	return file, true
}
