//go:build compat

package compat_test

import (
	"bytes"
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// runDiffer gives a command the two snapshots as files, and returns the lines that it prints.
func runDiffer(t *testing.T, released, current []byte, program string, args ...string) []string {
	t.Helper()
	for _, snapshot := range [][]byte{released, current} {
		args = append(args, filepath.Join(t.TempDir(), "snapshot"))
		require.NoError(t, os.WriteFile(args[len(args)-1], snapshot, 0o600))
	}
	differ := exec.CommandContext(t.Context(), program, args...)
	differ.Stderr = t.Output()
	return strings.FieldsFunc(string(Must(differ.Output())(t)), func(r rune) bool { return r == '\n' })
}

// diffGraphQL asks graphql-js, and adds what that does not look at.
func diffGraphQL(t *testing.T, released, current []byte) []string {
	t.Helper()
	breaks := runDiffer(t, released, current, testenv.Node(t, "../conformance"), "../conformance/breaking.js")
	return append(breaks, compat.Breaks(t, defaultsAndAccess(t, released), defaultsAndAccess(t, current))...)
}

func defaultsAndAccess(t *testing.T, sdl []byte) compat.Surface {
	t.Helper()
	s := compat.Surface{}
	for _, owner := range Must(gqlparser.LoadSchema(&ast.Source{Input: string(sdl)}))(t).Types {
		for _, field := range owner.Fields {
			path := owner.Name + "." + field.Name
			if field.DefaultValue != nil {
				s.Offer(path, "defaults to", field.DefaultValue.String())
			}
			for _, argument := range field.Arguments {
				if argument.DefaultValue != nil {
					s.Offer(path, argument.Name, "defaults to", argument.DefaultValue.String())
				}
			}
			// A field without a rule of access follows its type, and a type without one is for readers.
			rule := cmp.Or(field.Directives.ForName("needs"), owner.Directives.ForName("needs"))
			if rule == nil {
				s.Offer(path, "is open to READ")
				continue
			}
			for _, ability := range rule.Arguments.ForName("anyOf").Value.Children {
				s.Offer(path, "is open to", ability.Value.Raw)
			}
		}
	}
	return s
}

// unjudged matches the breaks that "oasdiff diff" reports and "oasdiff breaking" has no rule for.
var unjudged = regexp.MustCompile(strings.Join([]string{
	`/responses/deleted/`,
	`/(items|additionalProperties)/schemaDeleted is true`,
	`/enum/enumDeleted is true`,
	`/responses/.*/enum/added/\d+ is null`,
	`/(requestBody|parameters)/.*/(anyOf|oneOf)/added/0/index is 0`,
	`/requestBody/.*/(anyOf|oneOf)/modified/\d+/diff/required/deleted/`,
	`/parameters/.*/schema/(const|not|allOf|if)/`,
}, "|"))

// diffOpenAPI asks oasdiff. Where its defaults differ from docs/compatibility.md, the file of levels corrects them.
func diffOpenAPI(t *testing.T, released, current []byte) (breaks []string) {
	t.Helper()
	require.FileExists(t, os.Getenv("OASDIFF"), `"make compat" builds the tool`)
	base := func(description []byte) string { return gjson.GetBytes(description, "servers.0.url").Str }
	oasdiff := func(args ...string) gjson.Result {
		args = append(args, "--format=json", "--include-path-params", "--prefix-base="+base(released), "--prefix-revision="+base(current))
		return gjson.Parse(strings.Join(runDiffer(t, released, current, os.Getenv("OASDIFF"), args...), ""))
	}
	report := oasdiff("breaking", "--severity-levels=testdata/oasdiff-levels.txt")
	require.True(t, report.IsArray(), report.Raw)
	for _, change := range report.Array() {
		breaks = append(breaks, fmt.Sprintf("%s %s: %s", change.Get("operation"), change.Get("path"), change.Get("text")))
	}
	for difference := range compat.Flatten(oasdiff("diff").Get("paths")) {
		if unjudged.MatchString(difference) {
			breaks = append(breaks, difference)
		}
	}
	return breaks
}

// diffTools takes two lists of tools, as MCP gives them.
func diffTools(t *testing.T, released, current []byte) []string {
	t.Helper()
	describe := func(tools []byte) []byte {
		inputs := map[string]string{}
		for _, tool := range gjson.ParseBytes(tools).Array() {
			inputs[tool.Get("name").Str] = tool.Get("inputSchema").Raw
		}
		return asRequests(t, inputs, "{}")
	}
	return diffOpenAPI(t, describe(released), describe(current))
}

// diffJSONSchema takes two schemas of a file that users write.
func diffJSONSchema(t *testing.T, released, current []byte) []string {
	t.Helper()
	describe := func(source []byte) []byte {
		schema := strings.ReplaceAll(string(source), "#/definitions/", "#/components/schemas/")
		return asRequests(t, map[string]string{"file": schema}, gjson.Get(schema, "definitions").Raw)
	}
	return diffOpenAPI(t, describe(released), describe(current))
}

// asRequests describes an API that takes each schema as a body, since oasdiff knows what breaks those who send one.
func asRequests(t *testing.T, schemas map[string]string, definitions string) []byte {
	t.Helper()
	require.NotEmpty(t, schemas)
	var paths []string
	for name, schema := range schemas {
		paths = append(paths, `"/`+name+`": {"post": {"requestBody": {"content": {"application/json": {"schema": `+schema+`}}}}}`)
	}
	return []byte(`{"openapi": "3.1.0", "paths": {` + strings.Join(paths, ",") + `}, "components": {"schemas": ` + definitions + `}}`)
}

// exportData is a package's API as "apidiff -w" writes it, without the names of this machine's files.
func exportData(t *testing.T, pkg *types.Package) []byte {
	t.Helper()
	data := bytes.NewBufferString(pkg.Path() + "\n")
	require.NoError(t, gcexportdata.Write(data, token.NewFileSet(), pkg))
	return data.Bytes()
}

// diffGo asks apidiff, and adds what that does not look at.
func diffGo(t *testing.T, released, current []byte) (breaks []string) {
	t.Helper()
	read := func(snapshot []byte) *types.Package {
		path, data, _ := bytes.Cut(snapshot, []byte("\n"))
		return Must(gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, string(path)))(t)
	}
	before, after := read(released), read(current)
	for _, change := range apidiff.Changes(before, after).Changes {
		// The manual tells programs not to compare structs, so that one can gain a list.
		if !change.Compatible && !strings.HasSuffix(change.Message, "old is comparable, new is not") {
			breaks = append(breaks, change.Message)
		}
	}
	return slices.Concat(breaks, compat.Breaks(t, jsonKeys(before), jsonKeys(after)))
}

func jsonKeys(pkg *types.Package) compat.Surface {
	s := compat.Surface{}
	var visit func(name string, of types.Type)
	visit = func(name string, of types.Type) {
		fields, ok := of.Underlying().(*types.Struct)
		for i := 0; ok && i < fields.NumFields(); i++ {
			if field := fields.Field(i); field.Embedded() {
				visit(name, field.Type())
			} else if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" && key != "-" {
				s.Offer(name, "encodes", field.Name(), "as", key)
			}
		}
	}
	for _, name := range slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) }) {
		visit(name, pkg.Scope().Lookup(name).Type())
	}
	return s
}
