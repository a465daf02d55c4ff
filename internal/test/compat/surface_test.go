package compat_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/compat"
	. "github.com/andon/andon/internal/test/servertest"
)

// edit changes a snapshot. One of the breaks must then contain breaks, and there must be none if that is empty.
type edit struct{ old, new, breaks string }

func judge(t *testing.T, read func([]byte) (compat.Surface, error), released string, edits []edit) {
	t.Helper()
	before := Must(read([]byte(released)))(t)
	require.Empty(t, compat.Breaks(before, Must(compat.ReadTerms(before.Text()))(t)))
	for _, e := range edits {
		require.Contains(t, released, e.old)
		breaks := strings.Join(compat.Breaks(before, Must(read([]byte(strings.Replace(released, e.old, e.new, 1))))(t)), "\n")
		if e.breaks == "" {
			require.Empty(t, breaks, "%s => %s", e.old, e.new)
		} else {
			require.Contains(t, breaks, e.breaks, "%s => %s", e.old, e.new)
		}
	}
}

func TestWhatBreaksGraphQL(t *testing.T) {
	t.Parallel()
	judge(t, compat.GraphQL, `
		directive @needs(anyOf: [String!]!) on FIELD_DEFINITION
		type Query { runs(filter: Filter, first: Int = 50, factory: String!): [Run!]! @needs(anyOf: ["READ", "ACT"]) }
		type Run { id: ID! task: String status: Status }
		input Filter { status: Status }
		enum Status { QUEUED RUNNING }`, []edit{
		{"task: String", "", "withdrawn: Run.task"},
		{" RUNNING", "", "withdrawn: Status can be RUNNING"},
		{"first: Int = 50,", "", "withdrawn: Query.runs(first)"},
		{"task: String", "task: Int", "withdrawn: Run.task is String"},
		{"first: Int", "first: Float", "withdrawn: Query.runs(first) is Int"},
		{"[Run!]!", "[Run]!", "withdrawn: Query.runs[] is never null"},
		{"= 50", "= 20", "defaults to 50"},
		{`, "ACT"`, "", "is open to ACT"},
		{"filter: Filter", "filter: Filter!", "new demand: Query.runs requires filter"},
		{"first:", "order: ID!, first:", "new demand: Query.runs requires order"},
		{"Filter { ", "Filter { since: String! ", "new demand: Filter requires since"},
		{"task: String", `"Described." task: String! note(name: String!): String`, ""},
		{"factory: String!", "factory: String, last: Int, deep: Boolean! = false", ""},
		{"RUNNING }", "RUNNING PAUSED } input Other { id: ID! }", ""},
	})
}

func TestWhatBreaksREST(t *testing.T) {
	t.Parallel()
	judge(t, compat.OpenAPI, `{"servers": [{"url": "/v1"}], "paths": {"/runs": {"post": {
		"parameters": [{"name": "wait", "in": "query", "schema": {"type": "integer"}}],
		"requestBody": {"content": {"application/json": {"schema": {"type": "object", "required": ["task"],
			"oneOf": [{"required": ["a"]}, {"required": ["b"]}], "properties": {"task": {"type": "string"}, "data": true}}}}},
		"responses": {"200": {"content": {"application/json": {"schema": {"anyOf": [{"$ref": "#/components/schemas/Run"}, {"type": "null"}]}}}}}}}},
		"components": {"schemas": {"Run": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}, "status": {"enum": ["QUEUED"]}}}}}}`, []edit{
		{`"/runs"`, `"/jobs"`, "withdrawn: POST /v1/runs"},
		{`"status"`, `"state"`, "reply.status"},
		{`, {"required": ["b"]}`, "", `accepts the form {"required":["b"]}`},
		{`"id": {"type": "string"}`, `"id": {"type": "integer"}`, "reply.id is string"},
		{`"id": {"type": "string"}`, `"id": {"type": ["string", "null"]}`, "reply.id is never null"},
		{`["QUEUED"]`, `["QUEUED", null]`, "reply.status is never null"},
		{`"required": ["id"],`, "", "reply always has id"},
		{`"task": {"type": "string"}`, `"task": {"type": "object"}`, "body.task accepts string"},
		{`"data": true`, `"data": {"type": "object"}`, "body.data accepts array"},
		{`["task"]`, `["task", "data"]`, "body requires data"},
		{`"in": "query"`, `"in": "query", "required": true`, "requires query wait"},
		{`"requestBody": {`, `"requestBody": {"required": true, `, "requires a body"},
		{`"required": ["task"],`, "", ""},
		{`"integer"`, `"number"`, ""},
		{`"data": true`, `"data": true, "usage": {"type": "object", "required": ["cost"]}`, ""},
		{`["QUEUED"]}`, `["QUEUED", "PAUSED"]}, "note": {"type": "string"}`, ""},
		{`"paths": {`, `"paths": {"/new": {"get": {"parameters": [{"name": "x", "in": "query", "required": true}], "responses": {}}}, `, ""},
	})
}

func TestWhatBreaksATool(t *testing.T) {
	t.Parallel()
	judge(t, compat.MCPTools, `[{"name": "propose", "inputSchema": {"type": "object", "properties": {"action": {"type": "string"}}}}]`, []edit{
		{"propose", "suggest", "withdrawn: propose"},
		{`"string"`, `"object"`, "withdrawn: propose.action accepts string"},
		{`"properties"`, `"required": ["action"], "properties"`, "new demand: propose requires action"},
		{`"action"`, `"why": {"type": "string"}, "action"`, ""},
		{`[`, `[{"name": "rest", "inputSchema": {"required": ["time"]}}, `, ""},
	})
}

func TestWhatBreaksAFile(t *testing.T) {
	t.Parallel()
	judge(t, compat.JSONSchema, `{"properties": {"stations": {"additionalProperties": {"$ref": "#/definitions/station"}}}, "definitions": {"station": {"properties": {
		"retries": {"type": "integer", "minimum": 1, "maximum": 100, "default": 3}, "mode": {"enum": ["exact", "grants"]}, "queue": {"type": "string"}}}}}`, []edit{
		{`"queue"`, `"line"`, "withdrawn: file.stations.*.queue"},
		{`, "grants"`, "", `accepts "grants"`},
		{`"integer"`, `"string"`, "retries accepts integer"},
		{`"default": 3`, `"default": 2`, "defaults to 3"},
		{`"station": {`, `"station": {"required": ["queue"], `, "new demand: file.stations.* requires queue"},
		{`100`, `99`, "at most 99"},
		{`"minimum": 1`, `"minimum": 2`, "at least 2"},
		{`{"type": "string"}`, `{"type": "string", "pattern": "^a"}`, "requires pattern"},
		{`{"type": "string"}`, `{"type": "string", "enum": ["a"]}`, "requires a listed value"},
		{`"minimum": 1, "maximum": 100`, `"minimum": 0, "maximum": 1000`, ""},
		{`"grants"]}`, `"grants", "loose"]}, "lease": {"type": "string"}`, ""},
	})
}

func TestWhatBreaksACommand(t *testing.T) {
	t.Parallel()
	// The first line is the usage, and each other one a flag: its name, type and default, and whether it is required.
	read := func(source []byte) (compat.Surface, error) {
		lines := strings.Split(string(source), "\n")
		root, cmd := &cobra.Command{Use: "andon"}, &cobra.Command{Use: lines[0]}
		root.AddCommand(cmd)
		for _, line := range lines[1:] {
			words := strings.Fields(line)
			if words[1] == "bool" {
				cmd.Flags().Bool(words[0], words[2] == "true", "")
			} else {
				cmd.Flags().String(words[0], words[2], "")
			}
			if len(words) > 3 {
				require.NoError(t, cmd.MarkFlagRequired(words[0]))
			}
		}
		return compat.Commands(root, func(flag *pflag.Flag) string { return strings.ToUpper(flag.Name) }), nil
	}
	judge(t, read, "decide ID [ACTION]\njson bool false\nreason string none", []edit{
		{"decide", "settle", "withdrawn: andon decide"},
		{"reason", "why", "withdrawn: andon decide --reason is also $REASON"},
		{" [ACTION]", "", "takes argument 2"},
		{"json bool", "json string", "--json is bool"},
		{"none", "some", `--reason defaults to "none"`},
		{"none", "none required", "new demand: andon decide requires --reason"},
		{"[ACTION]", "ACTION", "new demand: andon decide requires argument 2"},
		{"ID [ACTION]", "[DECISION] [ACTION] [KEY...]\nquiet bool false", ""},
	})
}

func TestWhatBreaksAGoPackage(t *testing.T) {
	t.Parallel()
	read := func(source []byte) (compat.Surface, error) {
		files := token.NewFileSet()
		file := Must(parser.ParseFile(files, "", source, 0))(t)
		return compat.GoPackage(Must(new(types.Config).Check("client", files, []*ast.File{file}, nil))(t)), nil
	}
	judge(t, read, `package client
		const Paused = "PAUSED"
		type base struct{ ID string }
		type Run struct{ base; Steps int "json:\"steps\""; note string }
		type Source interface{ Next() Run }
		func (Run) Retry(stop string) {}
		func New(url string) {}`, []edit{
		{"func New", "func open", "withdrawn: func New"},
		{"ID string", "", "withdrawn: type Run has the field ID"},
		{"Steps int", "Steps int64", "has the field Steps int"},
		{`"PAUSED"`, `"HELD"`, "const Paused"},
		{`\"steps\"`, `\"count\"`, "encodes Steps as steps"},
		{"(Run) Retry", "(*Run) Retry", "has the method Retry"},
		{"url string", "url, token string", "withdrawn: func New(string)"},
		{"Next() Run", "Next() Run; Close()", "new demand: type Source requires the method Close"},
		{"url string", "address string", ""},
		{"note string }", "Task string }; type Sink interface{ Put() }; func (*Run) Revoke() {}", ""},
	})
}

func TestWhatBreaksStoredValues(t *testing.T) {
	t.Parallel()
	judge(t, compat.Values, `{"runs": {"run_1": {"task": "It requires care", "stop": {"version": 1}, "served": ["a"]}}}`, []edit{
		{"run_1", "run_2", "withdrawn: /runs/run_1/task"},
		{"requires care", "requires none", `/task is "It requires care"`},
		{`"version": 1`, `"version": "1"`, "/stop/version is 1"},
		{`["a"]`, `["a", "b"]`, "/served has the length 1"},
		{`"version": 1`, `"version": 1, "hint": null`, ""},
	})
}
