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
