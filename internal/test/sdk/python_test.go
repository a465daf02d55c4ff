package sdk_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const (
	pythonPackage = root + "/sdk/python"
	pythonFactory = `{format: 1, name: bench, policies: {tools: {actions: {note: {}}, rules: [{allow: "true"}]}}}`
)

// pythonShell returns a function that runs a script with a server, a token of the role, and the
// programs of the package's virtual environment. It returns what the script printed.
func pythonShell(t *testing.T, role client.TokenRole, env ...string) func(dir, script string) string {
	t.Helper()
	programs := filepath.Dir(testenv.Venv(t, pythonPackage, "python"))
	dependOn(t, "sdk/python/src")
	dependOn(t, "sdk/python/tests")
	w := NewWorld(t, SQLite, pythonFactory)
	token := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "agent", Role: role}))(t)
	env = append(env, "ANDON_SERVER="+w.URL(), "ANDON_TOKEN="+token.Secret, "PATH="+programs+":"+os.Getenv("PATH"))
	return func(dir, script string) string {
		t.Helper()
		var stderr strings.Builder
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir, shell.Env, shell.Stderr = dir, append(os.Environ(), env...), &stderr
		output, err := shell.Output()
		require.NoError(t, err, "%s\n%s%s", script, output, &stderr)
		return string(output)
	}
}

func TestThePythonPackagePassesItsOwnTests(t *testing.T) {
	t.Parallel()
	sh := pythonShell(t, client.TokenRoleOwner, "LANGSMITH_TRACING=false", "OPENAI_AGENTS_DISABLE_TRACING=1")
	require.Regexp(t, `\d+ passed in`, sh(pythonPackage, "exec python -m pytest --quiet"))
}

// A call passes between threads, which other tests would delay, so only a thorough run judges the time.
func TestAWrappedPythonCallAddsAtMostTwoMilliseconds(t *testing.T) {
	t.Parallel()
	rounds := 10
	if *thorough {
		rounds = 2000
	}
	printed := pythonShell(t, client.TokenRoleWorker)(pythonPackage, fmt.Sprint("exec python tests/benchmark.py ", rounds))
	var ms map[string]float64
	require.NoError(t, json.Unmarshal([]byte(printed), &ms))
	for _, mode := range []string{"sync", "async"} {
		bare, wrapped := ms[mode+"Bare"], ms[mode+"Wrapped"]
		t.Logf("%s, medians of %d rounds: bare %.2f ms, wrapped %.2f ms, added %.2f ms", mode, rounds, bare, wrapped, wrapped-bare)
		require.Positive(t, min(bare, wrapped))
		if *thorough {
			require.LessOrEqual(t, wrapped-bare, 2.0)
		}
	}
}

func TestThePythonPackageInstallsAsItsReadmeSays(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	clone, project := t.TempDir(), t.TempDir()
	python := filepath.Join(project, "venv/bin/python")
	// pip installs into the project's empty environment, and takes the libraries at their pinned versions.
	sh := pythonShell(t, client.TokenRoleWorker, "ANDON_CLONE="+clone, "PIP_PYTHON="+python, "PIP_COMPILE=false",
		"PIP_DISABLE_PIP_VERSION_CHECK=true", "PIP_CONSTRAINT="+Must(filepath.Abs(pythonPackage+"/requirements.txt"))(t))

	// The clone has the package as it is now, committed or not.
	readme := Must(os.ReadFile(pythonPackage + "/README.md"))(t)
	folder := filepath.Join(clone, "sdk/python")
	require.NoError(t, os.CopyFS(folder+"/src", os.DirFS(pythonPackage+"/src")))
	require.NoError(t, os.WriteFile(folder+"/README.md", readme, 0o600))
	require.NoError(t, os.WriteFile(folder+"/pyproject.toml", Must(os.ReadFile(pythonPackage+"/pyproject.toml"))(t), 0o600))
	sh(clone, "git init -q; git add .; git -c user.name=A -c user.email=a@example.com -c commit.gpgSign=false commit -qm Package")

	require.NoError(t, os.WriteFile(filepath.Join(project, "agent.py"), []byte(`
import pathlib, shutil, sys
import andon
run = andon.Andon().run(factory="bench", policy="tools", task="Note")
print(run.gate(lambda text: "noted " + text, name="note")("this"))
run.complete()

# The next way of installing it must bring it back.
installed = pathlib.Path(andon.__file__).parent
assert installed.is_relative_to(sys.prefix) and (installed / "py.typed").exists()
for folder in list(installed.parent.glob("andon*")):
    shutil.rmtree(folder)
`), 0o600))
	sh(project, "python -m venv --without-pip venv")
	ways := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(readme, -1)
	require.Len(t, ways, 3)
	for _, way := range ways {
		sh(project, string(way[1]))
		require.Equal(t, "noted this\n", sh(project, "venv/bin/python agent.py"), string(way[1]))
	}
}
