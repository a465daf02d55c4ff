//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

func choosing(action, destination string) llmtest.Answer {
	return llmtest.Output(fmt.Sprintf(`{"action":%q,"destination":%s,"guidance":null,"reason":"It seems best."}`, action, destination))
}

// resourceful hands untidy ledgers off, and replans the archive.
func resourceful(call llmtest.Call) llmtest.Answer {
	switch offers := func(word string) bool { return strings.Contains(string(call.Schema), `"`+word) }; {
	case offers("items"):
		return llmtest.Output(`{"items":[{"key":"again","title":"Pack again","intake":"archive/pack","guidance":"","covers":["archive"],"dependsOn":[]}]}`)
	case strings.Contains(string(call.Body), "The worker sent no heartbeat"):
		return choosing("REPLAN", "null")
	case offers("HANDOFF"):
		return choosing("HANDOFF", `"repair/clean"`)
	default:
		return choosing("ESCALATE", "null")
	}
}

func TestTheDemoTellsWhateverAModelChooses(t *testing.T) {
	t.Parallel()
	always := func(answer llmtest.Answer) func(llmtest.Call) llmtest.Answer {
		return func(llmtest.Call) llmtest.Answer { return answer }
	}
	for name, test := range map[string]struct {
		answer func(llmtest.Call) llmtest.Answer
		told   []string
	}{
		"it finishes the order": {resourceful, []string{"chose HANDOFF to repair/clean", "chose REPLAN", "why: It seems best.", "March's order is COMPLETED"}},
		"it pauses the order":   {always(choosing("PAUSE_WORK_ORDER", "null")), []string{"not on offer", "chose PAUSE_WORK_ORDER", "March's order is PAUSED", "the demo has no answer"}},
		"it fails":              {always(llmtest.Status(http.StatusUnauthorized, `{}`)), []string{"failed to answer", "the demo has no answer"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provider := llmtest.Start(t, llm.OpenAIChat)
			provider.Always(test.answer)
			story := withProvider(t, provider.Provider().BaseURL).run("demo", "--once", "--model", "local/test", "--config", "andon.yaml")
			for _, line := range append(test.told, "the planner are local/test", "paid once each") {
				require.Contains(t, story, line)
			}
			require.NotContains(t, story, providerKey)
		})
	}
}

func TestTheDemoKeepsAKeyFromItsWorkersAndHandsOverWhatAModelLeaves(t *testing.T) {
	t.Parallel()
	provider := llmtest.Start(t, llm.OpenAIChat)
	provider.Always(func(llmtest.Call) llmtest.Answer { return choosing("ESCALATE", "null") })
	u, temp := withProvider(t, provider.Provider().BaseURL), t.TempDir()
	u.env = append(u.env, "TMPDIR="+temp)
	demo := u.start("demo", "--model", "local/test", "--config", "andon.yaml")
	demo.log.Await(t, `(?s)Your turn.*North ledger.*andon decide.*Interrupt to end the demo`)
	require.Equal(t, "Bearer "+providerKey, provider.Calls()[0].Header.Get("Authorization"))

	var status view.Status
	require.NoError(t, json.Unmarshal([]byte(u.run("status", "--json")), &status))
	asked := status.Decisions[0]
	require.Contains(t, u.run("decide", asked.ID), asked.Run.ID)
	shown := u.run("run", "show", asked.Run.ID)
	require.Regexp(t, `(?s)Input 1, .*for local/test.*hash +[0-9a-f]{64}.*result +output`, shown)

	// Where processes can be listed, the demo's are those that work in its folder.
	folders, err := filepath.Glob("/proc/*/cwd")
	require.NoError(t, err)
	workers := 0
	for _, link := range folders {
		if folder, _ := os.Readlink(link); strings.HasPrefix(folder, temp) {
			environment, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "environ")) // A program may just have ended.
			require.NotContains(t, string(environment), providerKey)
			workers++
		}
	}
	require.True(t, len(folders) == 0 || workers >= 2)
	demo.interrupt(t)
}

func TestTheDemoRefusesAModelThatCouldNeverAnswer(t *testing.T) {
	t.Parallel()
	require.Contains(t, newUser(t).fail("demo", "--once", "--model", "nowhere/test"), `there is no provider "nowhere"`)
}
