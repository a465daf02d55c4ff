//go:build linux

package main

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/test/servertest"
)

// oneStation goes before the coding template's policies.
const oneStation = `format: 1
name: coding
workflows:
  build:
    intakes: [implement]
    stations:
      implement: {queue: coder, policy: coding, next: done}
`

// The coding agents on the PATH are driven by a scripted model. docs/coding-agents.md has the command.
// That command's network namespace has only loopback. It skips bypassPermissions, which Claude Code does not offer to root.
func TestRealCodingAgents(t *testing.T) {
	requireRealAgents(t)
	for _, agent := range realAgents() {
		t.Run(agent.name+"/alone", func(t *testing.T) {
			tryAgent(t, agent, func(u user) {
				token := servertest.Must(u.api().CreateToken(t.Context(), client.TokenCreateInput{Name: "laptop", Role: client.TokenRoleWorker}))(t)
				u.dir = filepath.Join(u.dir, "repo")
				u.run("hook", "install", agent.name, "--token", token.Secret)
				u.runAgent(append(agent.command, agent.alone...))
			})
		})
		t.Run(agent.name+"/worker", func(t *testing.T) {
			tryAgent(t, agent, func(u user) {
				inRepo := u
				inRepo.dir = filepath.Join(u.dir, "repo")
				inRepo.run("hook", "install", agent.name)
				inRepo.git("add", ".")
				inRepo.git("commit", "-m", "Ask Andon")
				flags := []string{"worker", "--factory", "coding", "--queue", "coder", "--worktree", "repo", "--prompt", "{{.card.title}}", "--"}
				worker := u.start(append(flags, agent.command...)...)
				servertest.Must(u.api().CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
					Factory: "coding", Goal: "Greet", Items: []client.WorkOrderItemInput{{Key: "hello", Title: "Say hello", Intake: "build/implement"}},
				}))(t)
				worker.log.Await(t, `run_\w+ (ended|failed)`)
				t.Log(worker.log)
			})
		})
	}
}

func tryAgent(t *testing.T, agent realAgent, work func(user)) {
	t.Helper()
	u := newCoder(t)
	_, policies, _ := strings.Cut(string(servertest.Must(os.ReadFile(filepath.Join(u.dir, "factory.yaml")))(t)), "\npolicies:")
	api := u.api()
	servertest.Must(api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: oneStation + "policies:" + policies}))(t)

	approved, declined, last := filepath.Join(u.dir, "approved"), filepath.Join(u.dir, "declined"), make(chan string, 1)
	model := httptest.NewServer(agent.model([]toolCall{
		agent.write("hello.txt", "hello"),
		agent.shell("grep goodbye hello.txt missing.txt"),
		agent.shell("cp hello.txt " + approved),
		agent.shell("cp hello.txt " + declined),
		agent.shell("andon version"),
	}, last))
	t.Cleanup(model.Close)
	env, files := agent.configure(model.URL)
	u.env = env
	u.writeFiles(u.home, files)

	go answerRequests(t.Context(), api, servertest.Must(api.FeedCursor(t.Context()))(t), declined)
	work(u)

	require.Equal(t, "hello\n", string(servertest.Must(os.ReadFile(approved))(t)))
	require.NoFileExists(t, declined)
	require.Len(t, last, 1)
	told := <-last
	require.Contains(t, told, "Not that one")
	require.Contains(t, told, "may not use Andon")

	runs := servertest.Must(client.Collect(api.Runs(t.Context(), client.RunFilter{})))(t)
	require.Len(t, runs, 1)
	t.Log(u.run("run", "show", runs[0].ID))
	var outcomes []client.ReceiptStatus
	for _, attempt := range servertest.Must(client.Collect(api.Attempts(t.Context(), runs[0].ID)))(t) {
		if attempt.Permit != nil {
			outcomes = append(outcomes, attempt.Permit.Outcome)
		}
	}
	require.Equal(t, []client.ReceiptStatus{"SUCCEEDED", "SUCCEEDED", "SUCCEEDED"}, outcomes)
	require.Equal(t, client.RunStatusCompleted, runs[0].Status)
}

// answerRequests declines what mentions unwanted, and approves the rest. The test sees what came of it.
func answerRequests(ctx context.Context, api *client.Client, after, unwanted string) {
	for event, err := range api.Watch(ctx, client.WatchOptions{After: after, Feeds: []client.Feed{client.FeedStops}}) {
		switch run := event.Run; {
		case err != nil || run == nil || run.HeldProposal == nil:
		case strings.Contains(string(run.HeldProposal.Arguments), unwanted):
			_, _ = api.DeclineRun(ctx, client.RunMessageInput{RunID: run.ID, Message: "Not that one."})
		default:
			_, _ = api.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, ActionDigest: run.HeldProposal.ActionDigest})
		}
	}
}

func (u user) api() *client.Client {
	endpoint := servertest.Must(local.Find(filepath.Join(u.home, ".andon"), ""))(u.t)
	return servertest.Must(client.New(endpoint.URL, endpoint.Token))(u.t)
}

func (u user) runAgent(command []string) {
	ctx, cancel := context.WithTimeout(u.t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = u.dir, strings.NewReader("Say hello"), time.Second
	cmd.Env = append([]string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH")}, u.env...)
	output, err := cmd.CombinedOutput()
	u.t.Log(string(output))
	require.NoError(u.t, err)
}
