package coder

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestTheTestCommandIsFoundInTheProject(t *testing.T) {
	t.Parallel()
	const node = `{"scripts": {"test": "jest"}}`
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"README.md": "make test"}, ""},
		{map[string]string{"go.mod": "", "Makefile": "lint test: build\n"}, "make test"},
		{map[string]string{"go.mod": "", "Makefile": "test := 1\ntest-slow:\n.PHONY: test\n"}, "go test ./..."},
		{map[string]string{"justfile": "test *args:\n"}, "just test"},
		{map[string]string{"package.json": node, "package-lock.json": ""}, "npm ci && npm run test"},
		{map[string]string{"package.json": node, "pnpm-lock.yaml": "", "go.mod": ""}, "pnpm install --frozen-lockfile && pnpm run test && go test ./..."},
		{map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{map[string]string{"package.json": "{"}, ""},
		{map[string]string{"Cargo.toml": ""}, "cargo test --workspace"},
		{map[string]string{"pyproject.toml": "[project]", "uv.lock": ""}, "uv run --locked --all-extras --with pytest python -m pytest"},
		{map[string]string{"requirements.txt": ""}, "python3 -m venv /tmp/venv && /tmp/venv/bin/pip install -q pytest -r requirements.txt && /tmp/venv/bin/python -m pytest"},
		{map[string]string{"pyproject.toml": "[tool.ruff]"}, ""},
		{map[string]string{"pom.xml": "", "mvnw": ""}, "./mvnw -B test"},
	} {
		dir, files := t.TempDir(), fstest.MapFS{}
		for name, content := range c.files {
			files[name] = &fstest.MapFile{Data: []byte(content)}
		}
		require.NoError(t, os.CopyFS(dir, files))
		require.Equal(t, c.want, TestCommand(dir), c.files)
	}
}
