package sdk_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

const (
	root = "../../.."
	// patience bounds each wait for a signal, on a machine that may be busy.
	patience = 60 * time.Second
)

var thorough = flag.Bool("thorough", false, "also run what is too slow for every change")

func TestMain(m *testing.M) {
	if os.Getenv(goDriverVariable) != "" {
		serveGoDriver(os.Stdin, os.Stdout)
		return
	}
	os.Exit(testenv.Main(m))
}

// dependOn makes "go test" run again when a file in the folder changes.
func dependOn(t *testing.T, dir string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"node_modules", "__pycache__"}, entry.Name()) {
			return fs.SkipDir
		} else if err == nil {
			_, err = os.Stat(path)
		}
		return err
	}))
}

// monitor guards what a test's servers have seen, and wakes the test when that changes.
type monitor struct {
	mu      sync.Mutex
	changed chan struct{}
}

func (m *monitor) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	if m.changed != nil {
		close(m.changed)
		m.changed = nil
	}
}

// await reports whether the condition came to hold before giveUp was closed. The condition runs under the lock.
func (m *monitor) await(giveUp <-chan struct{}, holds func() bool) bool {
	for {
		m.mu.Lock()
		if m.changed == nil {
			m.changed = make(chan struct{})
		}
		changed, held := m.changed, holds()
		m.mu.Unlock()
		if held {
			return true
		}
		select {
		case <-changed:
		case <-giveUp:
			return false
		}
	}
}
