package coder

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/coder/codertest"
)

func TestMain(m *testing.M) {
	codertest.Main()
	os.Exit(m.Run())
}

// recorded returns what a real agent printed in a trial of TestRealCodingAgentsWorkByName, with its folders renamed.
// They are of Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0.
func recorded(t *testing.T, agent, trial string) string {
	t.Helper()
	output, err := os.ReadFile(filepath.Join("testdata", agent+"-"+trial+".jsonl"))
	require.NoError(t, err)
	return string(output)
}

func TestARealTicketIsRead(t *testing.T) {
	t.Parallel()
	const output = "  hello\n  cat: missing.txt: No such file or directory\n"
	for agent, transcript := range map[string]string{
		"claude": "> Write: hello.txt\n  File created successfully at: hello.txt (file state is current in your context — no need to Read it back)\n" +
			"> Bash: cat hello.txt missing.txt\n  Exit code 1\n" + output + "  (failed)\n",
		"codex":  "> add: /work/hello.txt\n> shell: /bin/bash -lc 'cat hello.txt missing.txt'\n" + output + "  (exit status 1)\n",
		"gemini": "> write_file: hello.txt\n> run_shell_command: cat hello.txt missing.txt\n" + output,
	} {
		const answer = "I did what the ticket asks."
		l, used := listen(t, agent), Usage{Input: 3000, Cached: 2100, Output: 150}
		require.Equal(t, Outcome{Finished: true, Answer: answer}, l.hear(t, recorded(t, agent, "ticket")))
		require.Equal(t, transcript+answer+"\n", l.transcript.String())
		if agent == "claude" {
			used.Cost = dollars(0.00351)
		}
		require.Equal(t, used, l.Usage())
	}
}

func TestAStreamThatIsCutAnywhereHasNotFinished(t *testing.T) {
	t.Parallel()
	for agent := range speakers {
		whole, l := strings.TrimSpace(recorded(t, agent, "ticket")), listen(t, agent)
		for end := len(whole) - 1; end > 0; end -= 37 {
			l.Session = l.agent.NewSession(l.config)
			require.Zero(t, l.hear(t, whole[:end]), "%s after %d bytes", agent, end)
		}
	}
}

func TestARealQuotaSaysWhenItResets(t *testing.T) {
	t.Parallel()
	for agent, until := range map[string]time.Time{
		"claude": time.Unix(1798958971, 0),
		"codex":  time.Date(now.Year(), now.Month(), now.Day(), 6, 50, 0, 0, time.UTC),
		"gemini": now.Add(2*time.Hour - 3*time.Second),
	} {
		outage, isOutage := errors.AsType[*Outage](listen(t, agent).hear(t, recorded(t, agent, "quota")).Err)
		require.True(t, isOutage, agent)
		require.Equal(t, agent+"'s quota is spent.", outage.Gist)
		require.Equal(t, until, outage.Until, agent)
	}
}

func TestGeminiHasNotFinishedIfAnErrorEndedItsTurn(t *testing.T) {
	t.Parallel()
	outcome := listen(t, "gemini").hear(t, recorded(t, "gemini", "loop"))
	require.ErrorIs(t, outcome.Err, ErrLooping)
	require.ErrorContains(t, outcome.Err, "run_shell_command ls oven")

	const problem = `{"type": "error", "message": "Maximum session turns exceeded"}` + "\n"
	require.EqualError(t, listen(t, "gemini").hear(t, problem, `{"type": "result", "status": "success"}`).Err, "Maximum session turns exceeded")
	require.True(t, listen(t, "gemini").hear(t, problem, speakers["gemini"].ending).Finished, "it went on")
}

func TestTheStandInPrintsOnlyWhatTheRealAgentDoes(t *testing.T) {
	t.Parallel()
	program, err := os.Executable()
	require.NoError(t, err)
	standIn := codertest.Install(t, program)
	for _, trial := range []string{"ticket", "quota"} {
		for agent := range speakers {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", agent)
			cmd.Dir, cmd.Env = t.TempDir(), append(slices.Clone(standIn.Environ), "HOME="+t.TempDir())
			cmd.Stdin = strings.NewReader("@do write hello.txt hello @do run cat hello.txt missing.txt")
			printed, err := cmd.Output()
			require.Equal(t, trial == "quota", err != nil, err)

			genuine := recorded(t, agent, trial)
			require.Subset(t, fieldsOf(t, genuine), fieldsOf(t, string(printed)), "%s in the trial %s", agent, trial)
			want, got := listen(t, agent).hear(t, genuine), listen(t, agent).hear(t, string(printed))
			require.Equal(t, want.Answer, got.Answer)
			require.Equal(t, fmt.Sprintf("%T", want.Err), fmt.Sprintf("%T", got.Err))
		}
		standIn.SpendQuota(time.Now().Add(time.Hour))
	}
}

// fieldsOf lists the path and the type of each value in some events, under the kind of its event.
func fieldsOf(t *testing.T, events string) []string {
	t.Helper()
	fields := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		fields[fmt.Sprintf("%s %T", path, value)] = true
		switch value := value.(type) {
		case []any:
			for _, each := range value {
				walk(path+"[]", each)
			}
		case map[string]any:
			if kind, ok := value["type"]; ok {
				path += fmt.Sprintf("(%s)", kind)
			}
			for name, each := range value {
				if strings.HasSuffix(path, ".modelUsage") {
					name = "MODEL"
				}
				walk(path+"."+name, each)
			}
		}
	}
	for line := range strings.Lines(events) {
		var event any
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		walk("", event)
	}
	return slices.Sorted(maps.Keys(fields))
}
