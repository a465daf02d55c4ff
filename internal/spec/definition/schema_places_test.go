package definition_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

const sample = "testdata/every-key.yaml"

func schema() gjson.Result { return gjson.Parse(definition.JSONSchema) }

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

// places lists every value in the sample that the schema describes. A key that the sample
// does not use gets a place in the first mapping that could have it.
func places(t *testing.T) []place {
	t.Helper()
	source, err := os.ReadFile(sample)
	require.NoError(t, err)
	file := asJSON(t, source)
	require.NoError(t, refusal(file))

	all := []place{{file: file, value: gjson.Parse(file), schema: schema()}}
	used := map[int]bool{} // By offset in the schema.
	add := func(parent place, key string, value, described gjson.Result) {
		used[described.Index] = true
		all = append(all, place{file, strings.TrimPrefix(parent.path+"."+gjson.Escape(key), "."), value, described, parent.value.IsArray()})
	}
	for i := 0; i < len(all); i++ {
		parent := all[i]
		for key, value := range parent.value.ForEach {
			described := parent.keyword("additionalProperties")
			if parent.value.IsArray() {
				described = parent.keyword("items")
			} else if !described.IsObject() {
				described = parent.keyword("properties").Get(gjson.Escape(key.String()))
			}
			if described.Exists() && parent.value.Type == gjson.JSON {
				add(parent, key.String(), value, described)
			}
		}
	}
	for i := 0; i < len(all); i++ {
		for key, described := range all[i].keyword("properties").ForEach {
			if !used[described.Index] {
				add(all[i], key.String(), gjson.Result{}, described)
			}
		}
	}
	return all
}

// keyword follows the choice between one value and a list to a keyword of the schema.
func (p place) keyword(name string) gjson.Result {
	switch {
	case !p.schema.Get("anyOf.1.items").Exists():
		return p.schema.Get(name)
	case p.value.IsArray():
		return p.schema.Get("anyOf.1").Get(name)
	default:
		return p.schema.Get("anyOf.0").Get(name)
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
