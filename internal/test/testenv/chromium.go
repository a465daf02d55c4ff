package testenv

import (
	"os/exec"
	"testing"
)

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
