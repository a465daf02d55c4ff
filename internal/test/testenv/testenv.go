// Package testenv gives tests real, throwaway services, started on loopback from the
// programs installed on the machine. It never touches a service that is already running.
//
// A test that needs a missing program is skipped, and says how to install it. With
// CI=true it fails instead, so that a green build has skipped nothing.
package testenv

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// skipLogVariable names a file that gains one line for each skipped test, from which
// "make test" prints its summary.
const skipLogVariable = "TESTENV_SKIP_LOG"

var insideMain atomic.Bool

// Main runs the tests, stops and removes the services that they shared, and fails if a goroutine
// is left running. A package needs it if its tests start goroutines or call [Postgres]:
//
//	func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }
func Main(m *testing.M) int {
	insideMain.Store(true)
	code := m.Run()
	if err := shared.close(); err != nil {
		fmt.Fprintln(os.Stderr, "testenv: removing PostgreSQL:", err)
		return 1
	}
	if code != 0 {
		return code // A test that failed may not have cleaned up.
	}
	if err := findLeaks(); err != nil {
		fmt.Fprintln(os.Stderr, "testenv: the tests passed, but", err)
		return 1
	}
	return 0
}

// findLeaks gives goroutines longer to end than goleak does, since the machine may be busy.
func findLeaks() error {
	for deadline := time.Now().Add(stopTimeout); ; {
		http.DefaultClient.CloseIdleConnections()
		if err := goleak.Find(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// missing ends a test that cannot run on this machine.
func missing(t testing.TB, what, remedy string) {
	t.Helper()
	reason := fmt.Sprintf("%s is not installed: %s", what, remedy)
	if os.Getenv("CI") == "true" {
		t.Fatalf("with CI=true no test is skipped, but %s", reason)
	}
	if path := os.Getenv(skipLogVariable); path != "" {
		if err := appendLine(path, reason); err != nil {
			t.Fatalf("recording a skipped test: %v", err)
		}
	}
	t.Skipf("skipped because %s", reason)
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, line)
	return errors.Join(err, file.Close())
}
