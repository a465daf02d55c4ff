//go:build unix

package chaos

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

var (
	patience = flag.Duration("patience", 5*time.Minute, "how long any one wait may take before the test fails")
	timed    = flag.Bool("timed", false, "fail if a recovery takes longer than is promised, which only a quiet machine can judge")
)

// buildFolder is set once there is a binary to remove.
var buildFolder string

func TestMain(m *testing.M) {
	code := testenv.Main(m)
	_ = os.RemoveAll(buildFolder)
	os.Exit(code)
}

var binary = sync.OnceValues(func() (path string, err error) {
	if buildFolder, err = os.MkdirTemp("", "andon-chaos-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildFolder, "andon")
	if output, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-w", "-o", path, "../../../../cmd/andon").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// took reports how long something has taken, and with -timed holds it to a promise.
func took(t *testing.T, what string, since time.Time, promised time.Duration) {
	t.Helper()
	elapsed := time.Since(since).Round(time.Millisecond)
	t.Logf("%s after %s", what, elapsed)
	if *timed {
		require.LessOrEqual(t, elapsed, promised, what)
	}
}

// await looks at other processes, which give no signal, until done reports true.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), *patience)
	defer cancel()
	for !done() {
		require.True(t, breathe(ctx) && !t.Failed(), "gave up waiting for %s", what)
	}
}

// breathe keeps a loop from spinning, and reports whether it may go on.
func breathe(ctx context.Context) bool { return pause(ctx, 50*time.Millisecond) }

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
