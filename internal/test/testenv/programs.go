package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Node returns the path of Node.js, having checked that the packages of the project in
// dir are installed. It downloads nothing.
func Node(t testing.TB, dir string) string {
	t.Helper()
	path, err := exec.LookPath("node")
	if err != nil {
		missing(t, "Node.js", `install version 20.19 or later with npm, as by "brew install node" or your system's packages`)
	}
	// Listing the folder also makes "go test" run again when a script in it changes.
	if _, err := os.ReadDir(dir); err != nil {
		t.Fatalf("reading the Node.js project: %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		missing(t, "node_modules", `install npm and run "make test", or run "npm ci" beside the test's package.json`)
	}
	return path
}

// Chromium returns the path of the browser.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, "Chromium", `install it with your system's packages, as by "apt-get install chromium", so that it is on PATH`)
	return ""
}

// Python returns the path of Python 3.11 or later.
func Python(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("python3")
	if err != nil || exec.CommandContext(t.Context(), path, "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() != nil {
		missing(t, "Python", `install version 3.11 or later, as by "brew install python" or your system's packages`)
	}
	return path
}

// Venv returns the path of a program in the virtual environment of the Python project in dir. It downloads nothing.
func Venv(t testing.TB, dir, program string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(dir, ".venv", "bin", program))
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		missing(t, "the Python package's virtual environment", `install Python 3.11 or later with its venv module, and run "make test"`)
	}
	return path
}

// Program ends a test on a machine that lacks a program, whose package has the same name.
func Program(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		missing(t, name, `run "apt-get install `+name+`" or "brew install `+name+`"`)
	}
}

// Bubblewrap ends a test that needs the wall on a machine without its program.
func Bubblewrap(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath("bwrap"); err != nil {
		missing(t, "bubblewrap", `on Linux, install it with your system's packages, as by "apt-get install bubblewrap"`)
	}
}
