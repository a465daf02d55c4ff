// Package examples_test runs the example programs against a real server.
package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

type program struct {
	*exec.Cmd
	log *testenv.Log
}

// start runs a program in dir until it ends, or the test does.
func start(t *testing.T, dir, server, token string, command ...string) program {
	t.Helper()
	p := program{Cmd: exec.CommandContext(t.Context(), command[0], command[1:]...), log: new(testenv.Log)}
	p.Dir, p.Stdout, p.Stderr = dir, p.log, p.log
	p.Env = append(os.Environ(), "ANDON_SERVER="+server, "ANDON_TOKEN="+token)
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	return p
}

// readSources makes "go test" run again when one of the files changes.
func readSources(t *testing.T, pattern string) {
	t.Helper()
	for _, path := range Must(filepath.Glob(pattern))(t) {
		Must(os.ReadFile(path))(t)
	}
}

func TestThePartnerFeedMissesNothingWhenEitherSideRestarts(t *testing.T) {
	node := testenv.Node(t, ".")
	readSources(t, "partner-feed/src/*.ts")
	readSources(t, "../sdk/typescript/dist/*.js")
	tsx := Must(filepath.Abs("node_modules/tsx/dist/loader.mjs"))(t)
	command := []string{node, "--import", tsx, Must(filepath.Abs("partner-feed/src/feed.ts"))(t)}

	const shop = `{format: 1, name: shop, workflows: {w: {intakes: [code], stations: {code: {queue: coder, next: done}}}}}`
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, dir, url := t.Context(), t.TempDir(), w.URL()
		viewer := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "partner", Role: client.TokenRoleViewer}))(t)
		w.Place("a w/code", "b w/code", "c w/code")
		// opened makes a decision for a person, and returns how its line starts.
		opened := func() string {
			Must(w.RevokeRun(ctx, w.Claim("coder").ID))(t)
			open := w.OpenDecisions()
			return `{"change":"OPENED","id":"` + open[len(open)-1].ID
		}

		feed := start(t, dir, url, viewer.Secret, command...)
		feed.log.Await(t, "following decisions")
		first := opened()
		feed.log.Await(t, first)
		w.Server.Stop()
		feed.log.Await(t, "no connection")
		w.Server, w.Client = w.Replica()
		second := opened()
		moved := w.Deployment.StartAt(t, url)
		feed.log.Await(t, second)
		moved.Stop()
		feed.log.Await(t, `(?s)`+second+`.*no connection`)
		require.Equal(t, 1, strings.Count(feed.log.String(), first))
		require.NoError(t, feed.Process.Kill())

		third := opened()
		feed = start(t, dir, w.URL(), viewer.Secret, command...)
		feed.log.Await(t, third)
		require.NotContains(t, feed.log.String(), second)

		Must(w.RevokeToken(ctx, viewer.Token.ID))(t)
		require.EqualError(t, feed.Wait(), "exit status 1")
		require.Contains(t, feed.log.String(), "revoked")
	})
}
