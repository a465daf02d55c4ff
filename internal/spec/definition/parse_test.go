package definition_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

// acme returns the example with each old text, which must be there, replaced once by the next.
func acme(t *testing.T, oldNew ...string) string {
	t.Helper()
	source, err := os.ReadFile("../../../examples/acme.yaml")
	require.NoError(t, err)
	text := strings.ReplaceAll(string(source), "\r\n", "\n")
	for i := 0; i < len(oldNew); i += 2 {
		require.Contains(t, text, oldNew[i])
		text = strings.Replace(text, oldNew[i], oldNew[i+1], 1)
	}
	return text
}

func parse(t *testing.T, source string) *definition.Factory {
	t.Helper()
	factory, err := definition.Parse([]byte(source), 0)
	require.NoError(t, err)
	return factory
}

func route(text string) definition.Route { return definition.ParseRoute(text, "") }

func TestParsesTheExample(t *testing.T) {
	t.Parallel()
	factory := parse(t, "\ufeff"+acme(t))

	require.Equal(t, acme(t), factory.Source)
	require.Equal(t, []string{definition.RulesModel}, factory.Models)
	require.Equal(t, []definition.Route{route("build/implement"), route("hotfix/triage"), route("docs/write"), route("billing/charge")}, factory.Intakes())
	require.Equal(t, []domain.Action{domain.ActionRetry, domain.ActionEscalate}, factory.Agents["test-doctor"].Prefer)
	require.True(t, factory.Policies["payments"].Lists("wire"))

	build := factory.Workflow("build")
	require.Equal(t, map[domain.FailureClass]string{domain.ClassChecks: "test-doctor"}, build.Specialists)
	require.Equal(t, []definition.Route{route("hotfix/triage")}, build.Exits())
	require.Equal(t, []definition.Route{route("build/review"), route("hotfix/triage")}, build.Stations[0].WaysOut())
	require.Equal(t, []string{"reviewer", "security-reviewer"}, build.Stations[1].Roster())
	require.Equal(t, &definition.Wait{Signal: "ci-green", Within: 30 * time.Minute}, build.Stations[2].Wait)
	require.Equal(t, &definition.Call{Intakes: []definition.Route{route("docs/write"), route("billing/charge")}, Within: 2 * time.Hour}, build.Stations[3].Call)
}

func TestFillsInDefaults(t *testing.T) {
	t.Parallel()
	factory := parse(t, `
format: 1
name: small
agents: {lead: }
workflows:
  w:
    intakes: a
    stations:
      a: {queue: q, routes: [b, "other:build/implement"]}
      b: {wait: {signal: go}, next: DONE}
      unreached: {call: {intakes: [a]}, next: done}
`)
	require.Empty(t, factory.Models)
	require.Equal(t, 3, factory.LoopLimit)
	require.Equal(t, definition.Supervisor{LimitPerPiece: 2, LimitPerOrder: 5}, factory.Supervisor)
	require.Equal(t, definition.Planner{Autonomy: domain.AutonomySuggest}, factory.Planner)
	require.Equal(t, definition.Scan{Every: time.Minute, Refusals: 3, RemindAfter: time.Hour}, factory.Scan)
	require.Equal(t, &definition.Agent{Name: "lead", Enabled: true, Prefer: []domain.Action{"RETRY", "REROUTE", "REPLAN", "ESCALATE"}}, factory.Agents["lead"])
	require.Equal(t, &definition.Station{
		Workflow: "w", Name: "a", Queue: "q", Backoff: 2 * time.Second, RetryOn: []domain.FailureClass{"RUNTIME", "WORKER"},
		Lease: 30 * time.Second, StartWithin: 10 * time.Minute, Timeout: time.Hour,
		Routes: []definition.Route{route("w/b"), route("other:build/implement")},
	}, factory.Station(route("w/a")))
	require.Equal(t, 24*time.Hour, factory.Station(route("w/b")).Wait.Within)
	require.Equal(t, 24*time.Hour, factory.Station(route("w/unreached")).Call.Within)
	require.Equal(t, []string{"other"}, factory.Neighbours())
}

func TestAcceptsTheEdgesOfWhatIsValid(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string][]string{
		"a limit of zero":             {"limitPerOrder: 5", "limitPerOrder: 0"},
		"a millisecond":               {"lease: 30s", "lease: 1ms"},
		"models with fallbacks":       {"model: rules", "model: [ollama/llama3:8b, router/meta/llama, rules]"},
		"a guardian with a model":     {"# guardian: AGENT", "guardian: chief", "  chief:\n", "  chief:\n    model: a/b\n"},
		"a guardian on the default":   {"# guardian: AGENT", "guardian: chief", "model: rules", ""},
		"retries and gates on a wait": {"next: publish", "next: publish\n        retries: 1\n        retryOn: routing\n        requires: patch\n        accepts: true"},
	} {
		_, err := definition.Parse([]byte(acme(t, edit...)), 0)
		require.NoError(t, err, name)
	}
}

func TestTheSchemaThatAFileNamesForEditorsMeansNothing(t *testing.T) {
	t.Parallel()
	require.Equal(t, parse(t, `{"format": 1, "name": "a"}`).Digest(), parse(t, `{"$schema": "./factory.schema.json", "format": 1, "name": "a"}`).Digest())
}

func TestRefusesADefinitionOverTheCap(t *testing.T) {
	t.Parallel()
	_, err := definition.Parse([]byte(acme(t)), 1000)
	require.True(t, fault.Is(err, fault.LimitExceeded), "got %v", err)
}

func TestCheckName(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a", "7", "Senior-coder_v1.2", strings.Repeat("a", 64)} {
		require.NoError(t, definition.CheckName(name))
	}
	for _, name := range []string{"", "a/b", "a:b", "a b", "-a", "..", "é", "a\n", strings.Repeat("a", 65)} {
		require.True(t, fault.Is(definition.CheckName(name), fault.InvalidInput), name)
	}
}
