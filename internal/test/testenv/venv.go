package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// PythonIn returns the path of the Python in a virtual environment that "make test" installs. It downloads nothing.
func PythonIn(t testing.TB, venv string) string {
	t.Helper()
	if _, err := os.Stat(filepath.Join(venv, "installed")); err != nil {
		missing(t, "a Python environment", `install Python 3.11 or later with its venv module, and run "make test"`)
	}
	path, err := filepath.Abs(filepath.Join(venv, "bin", "python"))
	if err != nil {
		t.Fatalf("finding %s: %v", venv, err)
	}
	return path
}
