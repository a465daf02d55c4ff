package testenv

import (
	"os/exec"
	"testing"
)

// Python returns the path of Python 3.11 or later.
func Python(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("python3")
	if err != nil || exec.CommandContext(t.Context(), path, "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() != nil {
		missing(t, "Python", `install version 3.11 or later, as by "brew install python" or your system's packages`)
	}
	return path
}
