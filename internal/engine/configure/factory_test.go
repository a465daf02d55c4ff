package configure_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `# The shop.
format: 1
name: shop
agents:
  lead: {instructions: Keep it moving., memory: [rules]}
  chief: {instructions: Find another way.}
workflows:
  w:
    supervisor: {agent: lead}
    intakes: [code]
    stations:
      code: {queue: coder, timeout: 90m, next: done}
`

func current(t *testing.T, w *World) client.FactoryDetail {
	t.Helper()
	return Must(w.Client.Factory(t.Context(), "shop"))(t)
}

func TestOnlyAnEditedFileMakesAVersion(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for _, same := range []string{shop, current(t, w).Definition, strings.ReplaceAll(shop, "\n", "\r\n")} {
			diff := Must(w.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: same}))(t)
			require.Empty(t, diff.Changes)
			require.False(t, diff.TextChanged)
			require.Equal(t, 1, w.Apply(same).Version)
		}
		require.Equal(t, "INVALID_INPUT", Code(w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop + "colour: red\n"})))

		w.Advance(time.Second)
		changed := strings.Replace(shop, "coder", "senior", 1)
		diff := Must(w.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: changed}))(t).Changes
		require.Equal(t, []client.DefinitionChange{{Path: "workflows.w.stations.code.queue", Kind: "CHANGED", Before: "coder", After: "senior"}}, diff)
		w.Apply(changed)

		versions := Must(client.Collect(w.FactoryVersions(t.Context(), "shop")))(t)
		author := Must(w.Me(t.Context()))(t).Name
		require.Equal(t, []client.FactoryVersion{{Version: 2, Definition: changed, Author: author, Changes: diff, CreatedAt: w.Now()}}, versions[1:])
		require.Equal(t, shop, versions[0].Definition)
	})
}

func TestAnEditOfCommentsOrLayoutIsKeptAndDisturbsNoWork(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code")
		running := w.Claim("coder")
		reworded := strings.NewReplacer("90m", "1h30m, retries: 0", "next: done", "NEXT: Done", "# The shop.", "# Ask Ann first.").Replace(shop)
		diff := Must(w.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: reworded}))(t)
		require.Empty(t, diff.Changes)
		require.True(t, diff.TextChanged)

		require.Equal(t, 2, w.Apply(reworded).Version)
		require.Equal(t, reworded, current(t, w).Definition)
		require.Equal(t, 1, current(t, w).Agents[0].InstructionVersion)
		require.Equal(t, "CONFLICT", Code(w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop, ExpectedVersion: new(1)})),
			"a draft from before would undo the comment")

		Must(w.RollbackFactory(t.Context(), client.FactoryRollbackInput{Factory: "shop", Version: 1}))(t)
		require.Equal(t, shop, current(t, w).Definition)
		require.Equal(t, client.RunStatusCompleted, running.Complete("").Status)
	})
}

func TestAFileThatRenamesTheFactoryBeingEditedIsRefusedAtItsName(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		renamed := strings.Replace(shop, "name: shop", "name: store", 1)
		_, diffErr := w.DiffFactory(t.Context(), client.FactoryDiffInput{Definition: renamed, Factory: "shop"})
		_, applyErr := w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: renamed, Factory: "shop"})
		for _, err := range []error{diffErr, applyErr} {
			var refusal *client.Error
			require.ErrorAs(t, err, &refusal)
			require.Len(t, refusal.Faults, 1)
			require.Equal(t, 3, refusal.Faults[0].Line)
			require.Contains(t, refusal.Faults[0].Message, `keep "shop"`)
		}
		require.Len(t, Must(client.Collect(w.Factories(t.Context())))(t), 1)
		require.Equal(t, 2, Must(w.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop + "# More.\n", Factory: "shop"}))(t).Version)
	})
}

func TestLimitsAndAutonomyNeedNoAgent(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		Must(w.SetSupervisor(ctx, client.SupervisorSetInput{Factory: "shop", ExpectedVersion: 1, Agent: new(""), LimitPerPiece: new(4), LimitPerOrder: new(9)}))(t)
		Must(w.SetSupervisor(ctx, client.SupervisorSetInput{Factory: "shop", ExpectedVersion: 2, Workflow: "w", LimitPerPiece: new(7)}))(t)
		Must(w.SetSupervisor(ctx, client.SupervisorSetInput{Factory: "shop", ExpectedVersion: 3, Workflow: "w", Agent: new("")}))(t)
		Must(w.SetPlanner(ctx, client.PlannerSetInput{Factory: "shop", ExpectedVersion: 4, Autonomy: client.AutonomyOff}))(t)
		require.Equal(t, "INVALID_INPUT", Code(w.SetSupervisor(ctx, client.SupervisorSetInput{Factory: "shop", ExpectedVersion: 5, Workflow: "x", Agent: new("")})))

		set := current(t, w)
		require.Equal(t, client.Supervisor{LimitPerPiece: 4, LimitPerOrder: new(9)}, set.Supervisor)
		require.Equal(t, client.Supervisor{LimitPerPiece: 7}, set.Workflows[0].Supervisor)
		require.Equal(t, client.Planner{Autonomy: client.AutonomyOff}, set.Planner)

		Must(w.SetPlanner(ctx, client.PlannerSetInput{Factory: "shop", ExpectedVersion: 5, Agent: "chief"}))(t)
		require.NoError(t, w.Do(ctx, `mutation { plannerSet(input: {factory: "shop", expectedVersion: 6, agent: ""}) { factory { version } } }`, nil, new(any)))
		require.Equal(t, client.Planner{Autonomy: client.AutonomyOff}, current(t, w).Planner)
	})
}

func TestOfChangesThatExpectOneVersionOneWins(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		other := w.Replicas()[1]
		apply := func(name string, expected, i int) string {
			definition := strings.Replace(shop, "coder", "coder-"+strconv.Itoa(i), 1)
			return Code(other.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: definition, Name: name, ExpectedVersion: &expected}))
		}
		oneWins := map[string]int{"": 1, "CONFLICT": 7}
		require.Equal(t, oneWins, Race(8, func(i int) string {
			if i%2 == 0 {
				return apply("shop", 1, i)
			}
			return Code(w.SetAgent(t.Context(), client.AgentSetInput{Factory: "shop", ExpectedVersion: 1, Name: "lead", Instructions: new(strconv.Itoa(i))}))
		}))
		require.Equal(t, 2, current(t, w).Version)

		require.Equal(t, "CONFLICT", apply("lab", 1, 0))
		require.Equal(t, oneWins, Race(8, func(i int) string { return apply("lab", 0, i) }))
	})
}

func TestSettingsMakeVersionsThatExportsBlueprintsAndRollbacksCarry(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		Must(w.SetAgent(ctx, client.AgentSetInput{Factory: "shop", ExpectedVersion: 1, Name: "doctor", Instructions: new("Mend: it # now"), Enabled: new(false)}))(t)
		Must(w.SetSpecialist(ctx, client.SpecialistSetInput{Factory: "shop", ExpectedVersion: 2, Workflow: "w", FailureClass: "CHECKS", Agent: "doctor"}))(t)
		Must(w.SetSupervisor(ctx, client.SupervisorSetInput{Factory: "shop", ExpectedVersion: 3, Agent: new("chief"), LimitPerOrder: new(9)}))(t)
		planner := client.PlannerSetInput{Factory: "shop", ExpectedVersion: 4, Agent: "chief", Autonomy: client.AutonomyAct}
		Must(w.SetPlanner(ctx, planner))(t)
		require.Equal(t, "CONFLICT", Code(w.SetPlanner(ctx, planner)))
		planner.ExpectedVersion = 5
		require.Equal(t, 5, Must(w.SetPlanner(ctx, planner))(t).Version, "it means the same")
		planner.Agent = "nobody"
		require.Equal(t, "INVALID_INPUT", Code(w.SetPlanner(ctx, planner)))

		set := current(t, w)
		require.Equal(t, []client.Specialist{{FailureClass: "CHECKS", Agent: "doctor"}}, set.Workflows[0].Specialists)
		require.Equal(t, client.Supervisor{Agent: "chief", LimitPerPiece: 2, LimitPerOrder: new(9)}, set.Supervisor)
		require.Equal(t, client.Planner{Agent: "chief", Autonomy: client.AutonomyAct}, set.Planner)
		require.Equal(t, "Mend: it # now", set.Agents[1].Instructions)
		require.Equal(t, 5, w.Apply(set.Definition).Version)

		Must(w.ApplyFactory(ctx, client.FactoryApplyInput{Definition: set.Definition, Name: "lab"}))(t)
		lab := Must(w.Client.Factory(ctx, "lab"))(t)
		require.Equal(t, set.Agents, lab.Agents)
		require.Equal(t, 1, lab.Version)
		require.Empty(t, Must(w.DiffFactory(ctx, client.FactoryDiffInput{Definition: lab.Definition, Name: "shop"}))(t).Changes)

		require.Equal(t, 6, Must(w.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: "shop", Version: 1}))(t).Version)
		require.Equal(t, shop, current(t, w).Definition)
		require.Equal(t, 7, Must(w.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: "shop", Version: 5}))(t).Version)
		require.Empty(t, Must(w.DiffFactory(ctx, client.FactoryDiffInput{Definition: set.Definition}))(t).Changes)
		for _, version := range []int{0, 8} {
			require.Equal(t, "NOT_FOUND", Code(w.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: "shop", Version: version})))
		}
	})
}

func TestAnInstructionVersionNeverMeansTwoTexts(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		versions := func(definition string) map[string]int {
			w.Apply(definition)
			byAgent := map[string]int{}
			for _, agent := range current(t, w).Agents {
				byAgent[agent.Name] = agent.InstructionVersion
			}
			return byAgent
		}
		require.Equal(t, map[string]int{"lead": 1, "chief": 1}, versions(strings.Replace(shop, "[rules]", "[]", 1)))
		require.Equal(t, map[string]int{"lead": 2, "chief": 1}, versions(strings.Replace(shop, "moving", "still", 1)))
		require.Equal(t, map[string]int{"lead": 3, "boss": 1}, versions(strings.Replace(shop, "chief", "boss", 1)))
		require.Equal(t, map[string]int{"lead": 3, "chief": 2}, versions(strings.Replace(shop, "another", "some", 1)))
	})
}

func TestNotesAreVersionedOutsideTheDefinition(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		require.Equal(t, []client.Memory{{Name: "rules"}}, current(t, w).Memory)
		for _, step := range []struct {
			text    string
			version int
		}{{"", 0}, {"Be brief.", 1}, {"Be brief.", 1}, {"a\x00b", 2}, {"a\x00b", 2}, {"", 3}} {
			set := w.Remember("rules", step.text)
			require.Equal(t, step.version, set.Version, step.text)
			require.Equal(t, []client.Memory{set}, current(t, w).Memory)
		}
		require.Equal(t, map[string]int{"": 5}, Race(5, func(i int) string {
			return Code(w.SetMemory(t.Context(), client.MemorySetInput{Factory: "shop", Name: "rules", Text: strconv.Itoa(i)}))
		}))
		require.Equal(t, 8, current(t, w).Memory[0].Version)
		require.Equal(t, 1, current(t, w).Version)

		require.Equal(t, "INVALID_INPUT", Code(w.SetMemory(t.Context(), client.MemorySetInput{Factory: "shop", Name: "two words", Text: "x"})))
		require.Equal(t, "NOT_FOUND", Code(w.SetMemory(t.Context(), client.MemorySetInput{Factory: "lab", Name: "rules", Text: "x"})))
	})
}
