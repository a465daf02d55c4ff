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
	typeScriptPackage = root + "/sdk/typescript"
	typeScriptFactory = `{format: 1, name: bench, policies: {open: {actions: {pay: {}}, rules: [{allow: "true"}]}}}`
)

// nodeShell runs commands in a folder with a worker's token, and returns what they printed.
type nodeShell func(dir, script string) string

func newNodeShell(t *testing.T, env ...string) nodeShell {
	t.Helper()
	w := NewWorld(t, SQLite, typeScriptFactory)
	token := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "agent", Role: client.TokenRoleWorker}))(t)
	return func(dir, script string) string {
		t.Helper()
		var stderr strings.Builder
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir, shell.Stderr = dir, &stderr
		shell.Env = append(append(os.Environ(), env...), "ANDON_SERVER="+w.URL(), "ANDON_TOKEN="+token.Secret)
		output, err := shell.Output()
		require.NoError(t, err, "%s\n%s%s", script, output, &stderr)
		return string(output)
	}
}

func TestTheTypeScriptPackagePassesItsOwnTests(t *testing.T) {
	t.Parallel()
	node := typeScriptDriver(t)[0]
	files := Must(filepath.Glob(typeScriptPackage + "/build/test/*.test.js"))(t)
	require.NotEmpty(t, files)
	output, err := exec.CommandContext(t.Context(), node, append([]string{"--test"}, files...)...).CombinedOutput()
	require.NoError(t, err, string(output))
}

// On a busy machine a time mostly measures the other tests, so only a thorough run judges it.
func TestAWrappedTypeScriptCallAddsAtMostTwoMilliseconds(t *testing.T) {
	t.Parallel()
	typeScriptDriver(t)
	rounds := 10
	if *thorough {
		rounds = 3000
	}
	var ms struct{ Bare, Added, AddedCPU float64 }
	require.NoError(t, json.Unmarshal([]byte(newNodeShell(t)(typeScriptPackage, fmt.Sprint("node build/test/bench.js ", rounds))), &ms))
	t.Logf("medians of %d rounds: %.2f ms bare; the wrapper adds %.2f ms, and %.2f ms of CPU time", rounds, ms.Bare, ms.Added, ms.AddedCPU)
	require.Positive(t, ms.Bare)
	if *thorough {
		require.LessOrEqual(t, ms.Added, 2.0)
	}
}

func TestTheTypeScriptPackageInstallsAsItsReadmeSays(t *testing.T) {
	t.Parallel()
	testenv.Node(t, typeScriptPackage)
	testenv.Program(t, "git")
	dependOn(t, "sdk/typescript/src")
	commands := typeScriptReadmeBlocks(t, "sh")
	require.Len(t, commands, 3)
	build, installPacked, installFolder := commands[0], commands[1], commands[2]

	// The repository has the package as it is now, committed or not, and nothing that git ignores.
	repository, work := t.TempDir(), t.TempDir()
	sh := newNodeShell(t, "ANDON_REPOSITORY=file://"+repository, "npm_config_prefer_offline=true", "npm_config_audit=false")
	for _, name := range []string{"package.json", "package-lock.json", "README.md", ".gitignore", ".npmrc", "tsconfig.json", "tsconfig.build.json"} {
		writeProjectFile(t, repository, "sdk/typescript/"+name, string(Must(os.ReadFile(filepath.Join(typeScriptPackage, name)))(t)))
	}
	require.NoError(t, os.CopyFS(filepath.Join(repository, "sdk/typescript/src"), os.DirFS(typeScriptPackage+"/src")))
	sh(repository, "git init -q; git add .; git -c user.name=A -c user.email=a@example.com -c commit.gpgSign=false commit -qm Package")

	packed, linked := filepath.Join(work, "packed"), filepath.Join(work, "linked")
	for _, project := range []string{packed, linked} {
		writeProjectFile(t, project, "package.json", `{"type": "module"}`)
		writeProjectFile(t, project, "agent.js", `
			import { Andon } from "andon";
			import "andon/operations";
			const run = new Andon().run({ factory: "bench", policy: "open", task: "Pay" });
			console.log(await run.gate(({ to }) => "paid " + to, { name: "pay" })({ to: "Ada" }));
			await run.complete();`)
	}
	sh(packed, build+installPacked)
	require.Equal(t, "paid Ada\n", sh(linked, "("+installFolder+") >&2; node agent.js"))
	require.NoError(t, os.RemoveAll(filepath.Join(work, "andon")))
	require.Equal(t, "paid Ada\n", sh(packed, "node agent.js"))

	for i, program := range typeScriptReadmeBlocks(t, "ts") {
		writeProjectFile(t, packed, fmt.Sprintf("readme%d.ts", i), program)
	}
	tools := Must(filepath.Abs(typeScriptPackage + "/node_modules"))(t)
	sh(packed, fmt.Sprintf("node %q --noEmit --strict --module nodenext --lib es2023 --skipLibCheck --typeRoots %q --types node readme*.ts",
		tools+"/typescript/bin/tsc", tools+"/@types"))
}

func typeScriptReadmeBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	readme := string(Must(os.ReadFile(typeScriptPackage + "/README.md"))(t))
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readme, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func writeProjectFile(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}
