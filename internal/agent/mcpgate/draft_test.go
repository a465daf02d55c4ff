package mcpgate_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/mcpgate"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
	. "github.com/andon/andon/internal/test/servertest"
)

const awkwardTools = `[
	{"name": "read", "description": "Reads.\n      \"*\": {}\u2028\u001b[2J", "annotations": {"readOnlyHint": true},
	 "inputSchema": {"type": "object", "properties": {"description": {"type": "string", "description": "Prose", "enum": ["a: #b", "\u0085\u2028<"]}}}},
	{"name": "null", "inputSchema": {"type": "object", "properties": {"to": {"type": "string", "nullable": true}}}},
	{"name": "*", "inputSchema": {"type": "object"}},
	{"name": "list", "inputSchema": {"type": "array"}},
	{"name": "bare"}
]`

func draftOf(t *testing.T, list string) string {
	t.Helper()
	var tools []*mcp.Tool
	require.NoError(t, json.Unmarshal([]byte(list), &tools))
	return Must(mcpgate.Draft{Factory: "tools", Policy: "mcp"}.Of(tools))(t)
}

func verdict(t *testing.T, file, action, arguments string) policy.Verdict {
	t.Helper()
	drafted := Must(definition.Parse([]byte(file), 0))(t).Policies["mcp"]
	return drafted.Judge(Must(policy.NewProposal(action, []byte(arguments)))(t), policy.Situation{}).Verdict
}

func TestADraftGrantsNothingWhateverTheServerSays(t *testing.T) {
	t.Parallel()
	file := draftOf(t, awkwardTools)
	drafted := Must(definition.Parse([]byte(file), 0))(t).Policies["mcp"]
	require.Len(t, drafted.Actions, 2, file)
	require.Equal(t, policy.EffectWrite, drafted.Actions["read"].Effect)
	require.Equal(t, policy.Ask, verdict(t, file, "read", `{"description": "\u0085\u2028<"}`))
	require.Equal(t, policy.Deny, verdict(t, file, "read", `{"Description": "a: #b"}`))
	require.Equal(t, policy.Ask, verdict(t, file, "null", `{"to": null}`))
	require.Contains(t, file, "cannot use the tool's schema")
	require.Equal(t, 3, strings.Count(file, "# Left out"))
	require.NotContains(t, file, "\x1b")
}

func TestADraftsSuggestedRulesWorkOnceAPersonTakesThem(t *testing.T) {
	t.Parallel()
	file := strings.NewReplacer("- {ask", "# {ask", "# - ", "- ").Replace(draftOf(t, awkwardTools))
	require.Equal(t, policy.Allow, verdict(t, file, "read", `{}`))
	require.Equal(t, policy.Ask, verdict(t, file, "null", `{}`))
}

func TestAServerWithNoToolsHasAValidDraft(t *testing.T) {
	t.Parallel()
	require.Empty(t, Must(definition.Parse([]byte(draftOf(t, `[]`)), 0))(t).Policies["mcp"].Actions)
}
