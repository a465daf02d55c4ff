//go:build compat

package compat_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestWhatBreaksGraphQL(t *testing.T) {
	t.Parallel()
	judge(t, diffGraphQL, `
		directive @needs(anyOf: [String!]!) on FIELD_DEFINITION
		type Query { runs(filter: Filter, first: Int = 50, factory: String!): [Run!]! @needs(anyOf: ["READ", "ACT"]) }
		type Run { id: ID! task: String status: Status }
		input Filter { status: Status }
		enum Status { QUEUED RUNNING }`, []edit{
		{"task: String", "", "Run.task was removed"},
		{" RUNNING", "", "RUNNING was removed"},
		{"first: Int = 50,", "", "first was removed"},
		{"task: String", "task: Int", "from String to Int"},
		{"first: Int", "first: Float", "from Int to Float"},
		{"[Run!]!", "[Run]!", "to [Run]!"},
		{"= 50", "= 20", "defaults to 50"},
		{`, "ACT"`, "", "is open to ACT"},
		{"filter: Filter", "filter: Filter!", "to Filter!"},
		{"first:", "order: ID!, first:", "required arg order"},
		{"Filter { ", "Filter { since: String! ", "required field since"},
		{"task: String", `"Described." task: String! note(name: String!): String`, ""},
		{"factory: String!", "factory: String, last: Int, deep: Boolean! = false", ""},
		{"RUNNING }", "RUNNING PAUSED } input Other { id: ID! }", ""},
	})
}

func TestWhatBreaksREST(t *testing.T) {
	t.Parallel()
	judge(t, diffOpenAPI, `{"openapi": "3.1.0", "servers": [{"url": "/v1"}], "paths": {"/runs": {"post": {
		"parameters": [{"name": "wait", "in": "query", "schema": {"type": "integer"}}],
		"requestBody": {"content": {"application/json": {"schema": {"type": "object", "required": ["task"],
			"oneOf": [{"required": ["a"]}, {"required": ["b"]}], "properties": {"task": {"type": "string"}, "data": true}}}}},
		"responses": {"default": {}, "200": {"content": {"application/json": {"schema": {"anyOf": [{"$ref": "#/components/schemas/Run"}, {"type": "null"}]}}}}}}}},
		"components": {"schemas": {"Run": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}, "status": {"enum": ["QUEUED"]}}}}}}`, []edit{
		{`"/runs"`, `"/jobs"`, "POST /v1/runs: API path removed"},
		{`"status"`, `"state"`, "status"},
		{`, {"required": ["b"]}`, "", "oneOf"},
		{`"id": {"type": "string"}`, `"id": {"type": "integer"}`, "integer"},
		{`"id": {"type": "string"}`, `"id": {"type": ["string", "null"]}`, "null"},
		{`["QUEUED"]`, `["QUEUED", null]`, "is null"},
		{`"required": ["id"],`, "", "became optional"},
		{`"task": {"type": "string"}`, `"task": {"type": "object"}`, "task"},
		{`"data": true`, `"data": {"type": "object"}`, "data"},
		{`["task"]`, `["task", "data"]`, "became required"},
		{`"in": "query"`, `"in": "query", "required": true`, "became required"},
		{`"requestBody": {`, `"requestBody": {"required": true, `, "became required"},
		{`{"type": "integer"}`, `{"type": "integer", "const": 1}`, "const"},
		{`"task": {"type": "string"}`, `"task": {"type": "string", "anyOf": [{"minLength": 1}]}`, "anyOf"},
		{`"default": {}, `, "", "deleted"},
		{`"required": ["task"],`, "", ""},
		{`"integer"`, `"number"`, ""},
		{`"data": true`, `"data": true, "usage": {"type": "object", "required": ["cost"]}`, ""},
		{`["QUEUED"]}`, `["QUEUED", "PAUSED"]}, "note": {"type": "string"}`, ""},
		{`"paths": {`, `"paths": {"/new": {"get": {"parameters": [{"name": "x", "in": "query", "required": true}], "responses": {}}}, `, ""},
	})
}

func TestWhatBreaksATool(t *testing.T) {
	t.Parallel()
	judge(t, diffTools, `[{"name": "propose", "inputSchema": {"type": "object", "properties": {"action": {"type": "string"}}}}]`, []edit{
		{"propose", "suggest", "/propose: API path removed"},
		{`"string"`, `"object"`, "action"},
		{`"properties"`, `"required": ["action"], "properties"`, "became required"},
		{`"action"`, `"why": {"type": "string"}, "action"`, ""},
		{`[`, `[{"name": "rest", "inputSchema": {"required": ["time"]}}, `, ""},
	})
}

func TestWhatBreaksAFile(t *testing.T) {
	t.Parallel()
	judge(t, diffJSONSchema, `{"properties": {"stations": {"additionalProperties": {"$ref": "#/definitions/station"}}}, "definitions": {"station": {"properties": {
		"retries": {"type": "integer", "minimum": 1, "maximum": 100, "default": 3}, "mode": {"enum": ["exact", "grants"]}, "queue": {"type": "string"}}}}}`, []edit{
		{`"queue"`, `"line"`, "queue"},
		{`, "grants"`, "", "grants"},
		{`"integer"`, `"string"`, "retries"},
		{`"default": 3`, `"default": 2`, "default"},
		{`"station": {`, `"station": {"required": ["queue"], `, "became required"},
		{`100`, `99`, "99"},
		{`"minimum": 1`, `"minimum": 2`, "increased"},
		{`{"type": "string"}`, `{"type": "string", "pattern": "^a"}`, "pattern"},
		{`{"type": "string"}`, `{"type": "string", "enum": ["a"]}`, "enum"},
		{`"minimum": 1, "maximum": 100`, `"minimum": 0, "maximum": 1000`, ""},
		{`"grants"]}`, `"grants", "loose"]}, "lease": {"type": "string"}`, ""},
	})
}

func TestWhatBreaksAGoPackage(t *testing.T) {
	t.Parallel()
	read := func(source []byte) []byte {
		files := token.NewFileSet()
		file := Must(parser.ParseFile(files, "", source, 0))(t)
		return exportData(t, Must(new(types.Config).Check("client", files, []*ast.File{file}, nil))(t))
	}
	diff := func(t *testing.T, released, current []byte) []string { return diffGo(t, read(released), read(current)) }
	judge(t, diff, `package client
		const Paused = "PAUSED"
		type base struct{ ID string }
		type Run struct{ base; Steps int "json:\"steps\""; note string }
		type Source interface{ Next() Run }
		func (Run) Retry(stop string) {}
		func New(url string) {}`, []edit{
		{"func New", "func open", "New: removed"},
		{"ID string", "", "ID: removed"},
		{"Steps int", "Steps int64", "from int to int64"},
		{`"PAUSED"`, `"HELD"`, "Paused: value changed"},
		{`\"steps\"`, `\"count\"`, "encodes Steps as steps"},
		{"(Run) Retry", "(*Run) Retry", "Retry: removed"},
		{"url string", "url, token string", "New: changed"},
		{"Next() Run", "Next() Run; Close()", "Source.Close: added"},
		{"url string", "address string", ""},
		{"note string }", "Tasks []string }; type Sink interface{ Put() }; func (*Run) Revoke() {}", ""},
	})
}
