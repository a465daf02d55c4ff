package coder

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

// project is the top folder of a checkout, which an agent may have written.
type project struct{ root *os.Root }

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := p.root.Stat(name)
		return err == nil
	})
}

// says reports whether one of the files has a match of the pattern.
func (p project) says(pattern string, names ...string) bool {
	wanted := regexp.MustCompile("(?m)" + pattern)
	return slices.ContainsFunc(names, func(name string) bool { return wanted.Match(readFrom(p.root, name, 0)) })
}

// TestCommand returns the shell command that tests the project in dir, in a new worktree too, or "".
// A target of make or just is the project's own word. Otherwise each language's tests are run.
func TestCommand(dir string) string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return ""
	}
	defer func() { _ = root.Close() }()
	p := project{root}
	install, node := p.node()
	switch {
	case p.says(`^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *:(?:[^=]|$)`, "GNUmakefile", "makefile", "Makefile"):
		return both(install, "make test")
	case p.says(`^@?test\b[^:\n]*:(?:[^=]|$)`, "justfile", "Justfile"):
		return both(install, "just test")
	}
	var commands []string
	if node != "" {
		commands = []string{install, node}
	}
	for _, known := range []struct{ files, command string }{
		{"go.mod", "go test ./..."},
		{"Cargo.toml", "cargo test --workspace"},
		{"mix.exs", "mix deps.get && mix test"},
		{"Package.swift", "swift test"},
		{"deno.json deno.jsonc", "deno test --allow-all"},
	} {
		if p.has(strings.Fields(known.files)...) {
			commands = append(commands, known.command)
		}
	}
	return both(append(commands, p.python(), p.java(), p.ruby())...)
}

// both joins commands that must all succeed.
func both(commands ...string) string {
	return strings.Join(slices.DeleteFunc(commands, func(command string) bool { return command == "" }), " && ")
}

func (p project) node() (install, test string) {
	if !p.has("package.json") {
		return "", ""
	}
	manager, install := "npm", "npm install --no-package-lock"
	switch {
	case p.has("pnpm-lock.yaml"):
		manager, install = "pnpm", "pnpm install --frozen-lockfile"
	case p.has("yarn.lock"):
		manager, install = "yarn", "yarn install --frozen-lockfile"
	case p.has("bun.lock", "bun.lockb"):
		manager, install = "bun", "bun install --frozen-lockfile"
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		install = "npm ci"
	}
	script := decode[struct{ Scripts struct{ Test string } }](readFrom(p.root, "package.json", 0)).Scripts.Test
	if script == "" || strings.Contains(script, "no test specified") {
		return install, ""
	}
	return install, manager + " run test"
}

// python uses pytest, which also runs what was written for unittest, and fails if it finds no test.
func (p project) python() string {
	switch {
	case p.has("uv.lock"):
		return "uv run --locked --all-extras --with pytest python -m pytest"
	case p.has("poetry.lock"):
		return "poetry install && poetry run python -m pytest"
	}
	wanted := []string{"pytest"}
	if p.has("setup.py") || p.says(`^\[(project|tool\.poetry)\]`, "pyproject.toml") {
		wanted = append(wanted, "-e '.[dev,test,tests]'") // pip passes over an extra that is not there.
	}
	for _, name := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"} {
		if p.has(name) {
			wanted = append(wanted, "-r "+name)
		}
	}
	if len(wanted) == 1 && !p.has("pytest.ini", "conftest.py") && !p.says(`pytest`, "pyproject.toml", "setup.cfg", "tox.ini") {
		return ""
	}
	return both("python3 -m venv /tmp/venv", "/tmp/venv/bin/pip install -q "+strings.Join(wanted, " "), "/tmp/venv/bin/python -m pytest")
}

func (p project) java() string {
	switch {
	case p.has("gradlew"):
		return "./gradlew test"
	case p.has("mvnw"):
		return "./mvnw -B test"
	case p.has("build.gradle", "build.gradle.kts"):
		return "gradle test"
	case p.has("pom.xml"):
		return "mvn -B test"
	}
	return ""
}

func (p project) ruby() string {
	const install = "export BUNDLE_PATH=/tmp/bundle && bundle install"
	switch {
	case p.has("Gemfile") && p.has(".rspec", "spec"):
		return both(install, "bundle exec rspec")
	case p.has("Gemfile") && p.has("Rakefile"):
		return both(install, "bundle exec rake test")
	}
	return ""
}
