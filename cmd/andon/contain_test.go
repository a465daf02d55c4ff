//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/wall"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// project has a test that passes once its one dependency is installed and its missing file is written.
type project struct {
	name  string
	files map[string]string
	// missing is written with code, and then come the commands.
	missing, code string
	commands      []string
}

var projects = []project{
	{
		name: "go", missing: "word.go", code: `package app; import "example.com/greet"; const word = greet.Word`,
		files: map[string]string{
			"go.mod":       "module example.com/app\n\ngo 1.21\n\nrequire example.com/greet v1.0.0\n",
			"word_test.go": `package app; import "testing"; func TestWord(t *testing.T) { t.Log("it says", word) }`,
		},
		commands: []string{"go mod tidy && go build ./...", "go test -vet=off -v $(go list ./...)"},
	},
	{
		name: "node", missing: "word.js", code: `module.exports = require("greet").word`,
		files: map[string]string{
			".gitignore":   "node_modules\n",
			"package.json": `{"scripts": {"build": "node --check word.js", "test": "node --test"}, "dependencies": {"greet": "1.0.0"}}`,
			"word.test.js": `require("node:test")("it says " + require("./word"), () => {})`,
		},
		commands: []string{"npm install && npm run build", "npm test"},
	},
	{
		name: "python", missing: "word.py", code: `from greet import WORD`,
		files: map[string]string{
			".gitignore":       ".venv\n__pycache__\n",
			"requirements.txt": "greet==1.0\n",
			"test_word.py":     "import unittest, word\nclass Word(unittest.TestCase):\n    def test(self): print('it says', word.WORD)\n",
		},
		commands: []string{"python3 -m venv .venv && .venv/bin/pip install -r requirements.txt", ".venv/bin/python -m unittest"},
	},
}

const (
	passed    = "it says hello"
	commitAll = "git add -A && git commit -m 'Add the word'"
)

// newContainedCoder returns a user whose only variables lead to the stand-in internet, and whose factory has the starter policy.
func newContainedCoder(t *testing.T, net *internet) user {
	t.Helper()
	testenv.Bubblewrap(t)
	testenv.Python(t)
	testenv.Node(t, "../../web")
	u := newCoder(t)
	t.Cleanup(func() { require.NoError(t, wall.RemoveAll(filepath.Join(u.home, ".cache"))) })
	_, policies, _ := strings.Cut(string(Must(os.ReadFile(filepath.Join(u.dir, "factory.yaml")))(t)), "\npolicies:")
	Must(u.api().ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: oneStation + "policies:" + policies}))(t)
	u.become = append([]string{"env", "-i", "HOME=" + u.home, "PATH=" + os.Getenv("PATH")}, net.env...)
	return u
}

func (u user) writeFiles(dir string, files map[string]string) {
	for name, content := range files {
		require.NoError(u.t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(u.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

// workOn has a contained command do one card in a new repository, which prepare may add to. It
// returns the worker's log, once the work is on the card's branch and nobody has been asked.
func (u user) workOn(p project, prepare func(inRepo user), command ...string) string {
	t := u.t
	u.dir = t.TempDir()
	u.writeFiles(u.dir, p.files)
	u.git("init")
	prepare(u)
	u.git("add", ".")
	u.git("commit", "-m", "Start")

	worker := u.start(append([]string{"worker", "--factory", "coding", "--queue", "coder", "--contain", "--worktree", ".", "--prompt", "{{.card.title}}", "--"}, command...)...)
	defer worker.interrupt(t)
	Must(u.api().CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
		Factory: "coding", Goal: "Greet", Items: []client.WorkOrderItemInput{{Key: "word", Title: "Add the word", Intake: "build/implement"}},
	}))(t)
	require.Equal(t, "ended COMPLETED", worker.log.Await(t, `run_\w+ (ended \w+|failed|is paused)`), worker.log)

	run := Must(u.api().Run(t.Context(), worker.log.Await(t, `(run_\w+) started`)))(t)
	for _, attempt := range Must(client.Collect(u.api().Attempts(t.Context(), run.ID)))(t) {
		t.Logf("%s %s %.100s", attempt.Classification.Verdict, attempt.Proposal.Action, attempt.Proposal.Arguments)
	}
	require.Empty(t, run.Messages, "nobody was asked")
	require.Equal(t, p.code+"\n", u.git("show", "andon/"+run.Card.ID+":"+p.missing), worker.log)
	return worker.log.String()
}

func TestRealBuildsWorkInsideTheWall(t *testing.T) {
	t.Parallel()
	u := newContainedCoder(t, startInternet(t))
	for _, p := range projects {
		script := slices.Concat([]string{fmt.Sprintf("echo '%s' >%s", p.code, p.missing)}, p.commands, []string{commitAll})
		require.Contains(t, u.workOn(p, func(user) {}, "sh", "-c", strings.Join(script, " && ")), passed)
	}
}

func TestRealCodingAgentsWorkContainedAndAskNobody(t *testing.T) {
	requireRealAgents(t)
	net := startInternet(t)
	coder := newContainedCoder(t, net)
	for _, agent := range realAgents() {
		for _, p := range projects {
			t.Run(agent.name+"/"+p.name, func(t *testing.T) {
				u := coder
				env, files := agent.configure(providers[agent.name])
				// The agent calls all the hosts that it would for a user.
				u.t, u.become = t, slices.Concat(u.become, slices.DeleteFunc(env, func(v string) bool { return !strings.Contains(v, "KEY") && !strings.Contains(v, "TRUST") }))
				u.writeFiles(u.home, files)
				calls, last := []toolCall{agent.write(p.missing, p.code)}, make(chan string, 1)
				for _, command := range append(slices.Clone(p.commands), "touch /usr/planted", commitAll, "git push") {
					calls = append(calls, agent.shell(command))
				}
				net.model.Store(new(agent.model(calls, last)))

				log := u.workOn(p, func(inRepo user) { inRepo.run("hook", "install", agent.name) }, agent.command...)
				require.Len(t, last, 1, log)
				told := <-last
				for _, want := range []string{passed, "--write PATH", "a person merges it"} {
					require.True(t, strings.Contains(told, want), "the model was not told %q:\n%s", want, log) //nolint:testifylint // The request is too long to show.
				}
				require.Contains(t, log, "--write PATH")
			})
		}
	}
}
