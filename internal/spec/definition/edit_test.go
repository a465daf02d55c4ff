package definition_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

func set[T document.Writable](path string, value T) definition.Setting {
	return definition.Set(value, strings.Split(path, ".")...)
}

func TestEditChangesWhatItNamesAndKeepsComments(t *testing.T) {
	t.Parallel()
	source := acme(t, "loopLimit", "LoopLimit")
	edited, err := definition.Edit(source,
		set("name", "copy"),
		set("loopLimit", 5),
		set("agents.Lead.enabled", false),
		set("agents.Lead.memory", []string{"no", "1.10"}),
		set("workflows.docs.specialists.checks", "Lead"),
		definition.Unset("workflows", "hotfix", "supervisor", "agent"),
		set("policies.payments.actions.pay.arguments.additionalProperties", true),
	)
	require.NoError(t, err)

	var paths []string
	for _, change := range definition.Diff(parse(t, source), parse(t, edited)) {
		paths = append(paths, string(change.Kind)+" "+change.Path)
	}
	require.Equal(t, []string{
		"ADDED agents.Lead", "CHANGED loopLimit", "CHANGED name", "CHANGED policies.payments.actions.pay.arguments",
		"ADDED workflows.docs.specialists.checks", "REMOVED workflows.hotfix.supervisor.agent",
	}, paths)
	require.Equal(t, []string{"no", "1.10"}, parse(t, edited).Agents["Lead"].Memory)
	for line := range strings.Lines(source) {
		_, comment, _ := strings.Cut(line, "#")
		require.Contains(t, edited, comment)
	}
}

func TestEditFindsKeywordsUnderANameThatLooksLikeOne(t *testing.T) {
	t.Parallel()
	edited, err := definition.Edit("Agents: {agents: {Enabled: true}}\n", set("agents.agents.enabled", false))
	require.NoError(t, err)
	require.Equal(t, "Agents: {agents: {Enabled: false}}\n", edited)
}
