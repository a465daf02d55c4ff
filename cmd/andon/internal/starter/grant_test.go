package starter_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/pattern"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/toolcall"
)

// codingCalls returns a maker of calls under the coding policy, in a workspace whose link "way" leads where it is told.
func codingCalls(t *testing.T) func(tool, arguments, way string) pattern.Call {
	t.Helper()
	source, err := os.ReadFile("files/coding/factory.yaml")
	require.NoError(t, err)
	factory, err := definition.Parse(source, 1<<20)
	require.NoError(t, err)
	rules := factory.Policies["coding"]
	return func(tool, arguments, way string) pattern.Call {
		proposal, err := policy.NewProposal(tool, json.RawMessage(arguments))
		require.NoError(t, err)
		seen, err := json.Marshal(map[string]toolcall.Seen{"data": {
			Dir: workspace, Home: "/home/me", Existing: []string{workspace + "/.git", workspace + "/Makefile"},
			Links: map[string]string{workspace + "/way": way, workspace + "/state": "/home/me/.andon"},
		}})
		require.NoError(t, err)
		in := policy.Situation{Workspace: workspace, Observation: seen}
		return pattern.Call{Proposal: proposal, Situation: in, Judge: func(part policy.Proposal) pattern.Finding {
			ruling := rules.Judge(part, in)
			if ruling.Verdict != policy.Ask {
				return pattern.Finding{Allowed: ruling.Verdict == policy.Allow}
			}
			return pattern.Finding{Asks: ruling.Asks}
		}}
	}
}

func TestAGrantUnderTheCodingPolicyCarriesNothingElseThrough(t *testing.T) {
	t.Parallel()
	const granted = "gh pr create --title Fix --body Fixed"
	callOf := codingCalls(t)
	bash := func(command string) pattern.Call { return callOf("Bash", shellCall(t, command), "/etc") }
	like, err := pattern.Propose(bash(granted), false)
	require.NoError(t, err)

	assert.True(t, like.Covers(bash("cd "+workspace+" && go test ./... && git commit -am Fix && gh pr create --title 'A fix' --body 'See #1.' | tail -1")))
	for _, before := range []string{"export PROFILE=live", "PROFILE=live", "unset DRY_RUN", "cd /tmp/other", "source .venv/bin/activate"} {
		require.True(t, bash(before).Judge(bash(before).Proposal).Allowed, before)
		assert.False(t, like.Covers(bash(before+" && "+granted)), before)
	}
	for _, call := range slices.Concat(commandsIn(t, "risky"), commandsIn(t, "publishing"), commandsIn(t, "denied")) {
		text := granted + "\n" + gjson.Get(call, "command").Str
		assert.False(t, like.Covers(bash(text)), text)
	}
}

func TestAGrantDoesNotFollowALinkThatHasBeenPointedElsewhere(t *testing.T) {
	t.Parallel()
	callOf := codingCalls(t)
	for tool, arguments := range map[string]string{"Bash": shellCall(t, "cat way/a.md"), "Read": `{"file_path":"way/a.md"}`} {
		like, err := pattern.Propose(callOf(tool, arguments, "/srv/docs/api"), false)
		require.NoError(t, err)
		assert.True(t, like.Covers(callOf(tool, arguments, "/srv/docs/api")), tool)
		assert.False(t, like.Covers(callOf(tool, arguments, "/srv/payroll")), tool)
	}
}
