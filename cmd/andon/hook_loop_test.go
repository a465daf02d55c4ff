//go:build linux

package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
)

// failingBuild says nothing that sounds like an error, so only its exit status tells.
const failingBuild = "#!/bin/sh\necho ran >>runs.txt\ndate +%T.%N\necho the oven is cold\nexit 2\n"

// The real agents run one failing command for as long as they are let.
func TestRealCodingAgentsInALoop(t *testing.T) {
	requireRealAgents(t)
	for _, agent := range realAgents() {
		t.Run(agent.name+"/alone", func(t *testing.T) {
			u, _ := scriptLoop(t, agent, 12)
			token := servertest.Must(u.api().CreateToken(t.Context(), client.TokenCreateInput{Name: "laptop", Role: client.TokenRoleWorker}))(t)
			u.run("hook", "install", agent.name, "--token", token.Secret)
			u.runAgent(append(agent.command, agent.alone...))

			require.Equal(t, strings.Repeat("ran\n", 6), string(servertest.Must(os.ReadFile(filepath.Join(u.dir, "runs.txt")))(t)))
			run := servertest.Must(client.Collect(u.api().Runs(t.Context(), client.RunFilter{})))(t)[0]
			require.Equal(t, client.RunStatusCompleted, run.Status)
			if attempts := servertest.Must(client.Collect(u.api().Attempts(t.Context(), run.ID)))(t); agent.name != "codex" {
				require.Len(t, attempts, 8, "its turn is ended")
			}
		})
		t.Run(agent.name+"/told", func(t *testing.T) {
			u, last := scriptLoop(t, agent, 4)
			token := servertest.Must(u.api().CreateToken(t.Context(), client.TokenCreateInput{Name: "laptop", Role: client.TokenRoleWorker}))(t)
			u.run("hook", "install", agent.name, "--token", token.Secret)
			u.runAgent(append(agent.command, agent.alone...))
			require.Len(t, last, 1)
			require.Contains(t, <-last, "failed the same way 3 times: exit code 2, the oven is cold")
		})
		t.Run(agent.name+"/worker", func(t *testing.T) {
			u, last := scriptLoop(t, agent, 540)
			u.run("hook", "install", agent.name)
			worker := u.start(slices.Concat([]string{"worker", "--factory", "coding", "--queue", "coder", "--prompt", "{{.card.title}}", "--"}, agent.command)...)
			servertest.Must(u.api().CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
				Factory: "coding", Goal: "Bake", Items: []client.WorkOrderItemInput{{Key: "bread", Title: "Bake bread", Intake: "build/implement"}},
			}))(t)
			worker.log.Await(t, `(its program was ended)`)

			require.Empty(t, last)
			require.Equal(t, strings.Repeat("ran\n", 6), string(servertest.Must(os.ReadFile(filepath.Join(u.dir, "runs.txt")))(t)))
			inbox := u.run("inbox")
			t.Log(inbox)
			require.Contains(t, inbox, "LOOPING")
			require.Contains(t, inbox, "the oven is cold")
		})
	}
}

// scriptLoop returns a user in a repository whose build fails, and the request that has the results of all the tries.
func scriptLoop(t *testing.T, agent realAgent, tries int) (user, chan string) {
	t.Helper()
	u := newCoder(t)
	_, policies, _ := strings.Cut(string(servertest.Must(os.ReadFile(filepath.Join(u.dir, "factory.yaml")))(t)), "\npolicies:")
	servertest.Must(u.api().ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: oneStation + "policies:" + policies}))(t)
	u.dir = filepath.Join(u.dir, "repo")
	u.writeFiles(u.dir, map[string]string{"build.sh": failingBuild})

	calls, last := make([]toolCall, tries), make(chan string, 1)
	for i := range calls {
		// Gemini CLI itself stops a model whose calls are equal to the letter.
		if calls[i] = agent.shell("sh build.sh"); agent.name != "codex" {
			calls[i].input = strings.Replace(calls[i].input, "{", fmt.Sprintf(`{"description": "Try %d", `, i), 1)
		}
	}
	model := httptest.NewServer(agent.model(calls, last))
	t.Cleanup(model.Close)
	env, files := agent.configure(model.URL)
	u.env = env
	u.writeFiles(u.home, files)
	return u, last
}
