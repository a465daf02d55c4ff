package definition_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
)

const bare = `
format: 1
name: shop
workflows:
  build: {intakes: [code], stations: {code: {queue: coder, next: done}}}
`

func install(t *testing.T, factory *definition.Factory, in definition.Installation) *definition.Factory {
	t.Helper()
	settings, err := in.Settings(factory)
	require.NoError(t, err)
	source, err := definition.Edit(factory.Source, settings...)
	require.NoError(t, err)
	return parse(t, source)
}

func TestEveryTemplateInstallsIntoItsPlace(t *testing.T) {
	t.Parallel()
	factory := parse(t, bare)
	for _, template := range definition.Templates() {
		in := definition.Installation{Template: template.Name}
		if template.FailureClass != "" || template.Name == "workflow-supervisor" {
			in.Workflow = "build"
		}
		factory = install(t, factory, in)
		require.NotEmpty(t, factory.Agents[template.Name].Instructions)
	}
	factory = install(t, factory, definition.Installation{Template: "planner", Name: "understudy"})

	build := factory.Workflow("build")
	require.Equal(t, []string{"workflow-supervisor", "factory-supervisor", "planner"}, []string{build.Supervisor.Agent, factory.Supervisor.Agent, factory.Planner.Agent})
	require.Len(t, build.Specialists, len(domain.FailureClasses()))
	require.Contains(t, factory.Agents, "guardian")
}

func TestAnInstallationThatCannotWorkSaysWhy(t *testing.T) {
	t.Parallel()
	factory := install(t, parse(t, bare), definition.Installation{Template: "guardian"})
	for why, in := range map[string]definition.Installation{
		`did you mean "planner"?`:        {Template: "planer"},
		"already has an agent":           {Template: "guardian"},
		`there is no workflow "ship"`:    {Template: "checks-specialist", Workflow: "ship"},
		"does not belong to a workflow;": {Template: "planner", Workflow: "build"},
	} {
		_, err := in.Settings(factory)
		require.ErrorContains(t, err, why)
	}
}
