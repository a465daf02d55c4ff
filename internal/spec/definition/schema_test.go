package definition_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

// nonsense is so far from every key and keyword that the reader lists them all.
const nonsense = "0000000000"

func validator(t *testing.T) func(file string) error {
	t.Helper()
	source, err := jsonschema.UnmarshalJSON(strings.NewReader(schema().Raw))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("factory.schema.json", source))
	compiled, err := compiler.Compile("factory.schema.json")
	require.NoError(t, err)
	return func(file string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(file))
		require.NoError(t, err)
		return compiled.Validate(value)
	}
}

func refusal(file string) error {
	_, err := definition.Parse([]byte(file), 0)
	return err
}

// expected returns the words that the reader offers in place of nonsense.
func expected(t *testing.T, file string) (words []string) {
	t.Helper()
	refused, ok := errors.AsType[*fault.Error](refusal(file))
	require.True(t, ok, "the reader accepts %s", file)
	_, list, _ := strings.Cut(refused.Faults[0].Message, "; expected ")
	for _, quoted := range regexp.MustCompile(`"(\w+)"`).FindAllStringSubmatch(list, -1) {
		words = append(words, quoted[1])
	}
	return words
}

func TestEveryFactoryFileInTheRepositoryIsAccepted(t *testing.T) {
	t.Parallel()
	validate, isFactory, found := validator(t), regexp.MustCompile(`(?ms)^name:.*^(workflows|policies):`), 0
	require.NoError(t, filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", ".git"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		source, err := os.ReadFile(path)
		if isFactory.Match(source) {
			found++
			require.NoError(t, validate(asJSON(t, source)), path)
		}
		return err
	}))
	require.GreaterOrEqual(t, found, 8)
}

func TestReaderAndSchemaKnowTheSameKeysAndRefuseAnyOther(t *testing.T) {
	t.Parallel()
	validate := validator(t)
	for _, p := range places(t) {
		if keys := p.keyword("properties").Map(); len(keys) > 0 && p.value.IsObject() {
			mistyped := p.with(t, `{"`+nonsense+`": 1, `+p.value.Raw[1:])
			require.ElementsMatch(t, expected(t, mistyped), slices.Collect(maps.Keys(keys)), p.path)
			require.ErrorContains(t, validate(mistyped), nonsense, p.path)
		}
	}
}

func TestReaderAndSchemaKnowTheSameKeywords(t *testing.T) {
	t.Parallel()
	for _, p := range places(t) {
		var words []string
		for _, word := range p.keyword("enum").Array() {
			words = append(words, strings.ToLower(word.String()))
		}
		if len(words) > 0 {
			require.ElementsMatch(t, expected(t, p.with(t, `"`+nonsense+`"`)), words, p.path)
		}
	}
}

func TestReaderAndSchemaHaveTheSameBounds(t *testing.T) {
	t.Parallel()
	for _, p := range places(t) {
		for bound, step := range map[string]int64{"minimum": -1, "maximum": 1} {
			if limit := p.keyword(bound); limit.Exists() {
				require.NoError(t, refusal(p.with(t, limit.Raw)), p.path)
				require.Error(t, refusal(p.with(t, fmt.Sprint(limit.Int()+step))), p.path)
			}
		}
	}
}

func TestADefaultMeansTheSameAsNoValue(t *testing.T) {
	t.Parallel()
	for _, p := range places(t) {
		if value := p.schema.Get("default"); value.Exists() {
			require.Equal(t, parse(t, p.with(t, "null")).Digest(), parse(t, p.with(t, value.Raw)).Digest(), p.path)
		}
	}
}

func TestTheSchemaRequiresNoKeyThatTheReaderDoesWithout(t *testing.T) {
	t.Parallel()
	validate := validator(t)
	for _, p := range places(t) {
		if file, isKey := p.without(t); isKey && refusal(file) == nil {
			require.NoError(t, validate(file), p.path)
		}
	}
}

func TestReaderAndSchemaRefuseCommonSlips(t *testing.T) {
	t.Parallel()
	validate := validator(t)
	for _, station := range []string{
		`{"queue": "q"}`, `{"next": "done"}`, `{"queue": "q", "crew": ["q"], "next": "done"}`, `{"queue": "a b", "next": "done"}`,
		`{"queue": "q", "next": "done", "timeout": 30}`, `{"queue": "q", "next": "done", "timeout": "30"}`, `{"wait": {}, "next": "done"}`,
	} {
		file := `{"format": 1, "name": "a", "workflows": {"w": {"intakes": "s", "stations": {"s": ` + station + `}}}}`
		require.True(t, gjson.Valid(file))
		require.Error(t, refusal(file), station)
		require.Error(t, validate(file), station)
	}
}
