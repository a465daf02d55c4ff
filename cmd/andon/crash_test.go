//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
)

const ownerToken = "an-owner-token-of-at-least-32-characters"

func TestWorkSurvivesAKilledServer(t *testing.T) {
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		u, stores := newUser(t), servertest.Deploy(t, backend).Config
		u.env = []string{"ANDON_DATABASE_URL=" + stores.DatabaseURL, "ANDON_REDIS_URL=" + stores.RedisURL, "ANDON_OWNER_TOKEN=" + ownerToken}
		server := u.start("serve", "--listen", "127.0.0.1:0")
		url := server.log.Await(t, listening)
		require.NotContains(t, server.log.String(), ownerToken)
		u.run("init")
		u.run("apply", "factory.yaml")

		// The first run waits at a gate, so the server dies and returns while it is under way.
		gate := filepath.Join(u.dir, "gate")
		require.NoError(t, syscall.Mkfifo(gate, 0o600))
		worker := u.start("worker", "--factory", "starter", "--queue", "writer", "--concurrency", "2", "--",
			"sh", "-c", `if [ -p gate ]; then echo at the gate; read x <gate; rm gate; fi; exec ./worker.sh`)
		follower := u.start("order", "order.yaml", "--wait")
		worker.log.Await(t, "at the gate")
		follower.log.Await(t, "is RUNNING")

		server.Kill()
		worker.log.Await(t, `run_\w+ cannot reach the server`)
		server = u.start("serve", "--listen", strings.TrimPrefix(url, "http://"))
		worker.log.Await(t, `run_\w+ goes on`)
		require.NoError(t, os.WriteFile(gate, []byte("\n"), 0o600))
		require.NoError(t, follower.Wait(), follower.log)
		require.Contains(t, follower.log.String(), "reconnecting")

		api, err := client.New(url, ownerToken)
		require.NoError(t, err)
		runs, err := client.Collect(api.Runs(t.Context(), client.RunFilter{}))
		require.NoError(t, err)
		require.Len(t, runs, 4, "two items at two stations")
		for _, run := range runs {
			require.Equal(t, client.RunStatusCompleted, run.Status)
			require.Equal(t, 1, run.ClaimNumber)
		}
		require.Equal(t, len(runs), strings.Count(worker.log.String(), " started at "))
		worker.interrupt(t)
		server.interrupt(t)
	})
}

func TestAProgramDiesWithItsKilledWorker(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends a process when its parent dies")
	}
	u := newUser(t)
	u.env = []string{"TMPDIR=" + t.TempDir()}
	u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, `(?s)Owner token, shown this once: \S{32}.*`+listening)
	u.run("init")
	u.run("apply", "factory.yaml")
	u.run("order", "order.yaml")

	path := filepath.Join(u.dir, "lifeline")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	worker := u.start("worker", "--factory", "starter", "--queue", "writer", "--", "sh", "-c", "exec sleep 3600 >lifeline")
	lifeline, err := os.Open(path)
	require.NoError(t, err)
	defer func() { _ = lifeline.Close() }()

	worker.Kill()
	_, err = lifeline.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}
