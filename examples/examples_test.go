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

func TestTheGatedAgentPaysOnlyWhatWasApproved(t *testing.T) {
	python := testenv.Python(t)
	readSources(t, "gated-agent/*.py")
	EachWorld(t, string(Must(os.ReadFile("acme.yaml"))(t)), func(t *testing.T, w *World) {
		ctx, dir := t.Context(), t.TempDir()
		token := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "clerk", Role: client.TokenRoleWorker}))(t).Secret
		cursor := Must(w.FeedCursor(ctx))(t)
		agent := start(t, dir, w.URL(), token, python, "-B", Must(filepath.Abs("gated-agent/agent.py"))(t))
		runID := agent.log.Await(t, `Started (run_\w+)`)

		for stop, err := range w.WatchStops(ctx, client.FeedOptions{After: cursor}) {
			require.NoError(t, err)
			if stop.Change != client.FeedChangeOpened {
				continue
			}
			held := stop.Object.Run.HeldProposal
			if strings.Contains(string(held.Arguments), "Contoso") {
				Must(w.DeclineRun(ctx, client.RunMessageInput{RunID: runID, Message: "We dispute it."}))(t)
				break
			}
			require.NoFileExists(t, filepath.Join(dir, "ledger.jsonl"))
			Must(w.ApproveRun(ctx, client.RunApproveInput{RunID: runID, ActionDigest: held.ActionDigest}))(t)
		}
		require.NoError(t, agent.Wait(), agent.log)
		require.Regexp(t, `2001: paid as TX-2001\n2001: not paid: .+\n2002: not paid: We dispute it\.\n$`, agent.log.String())
		require.JSONEq(t, `{"invoice": "2001", "to": "Northwind", "amount": 250}`, string(Must(os.ReadFile(filepath.Join(dir, "ledger.jsonl")))(t)))
		require.Equal(t, client.RunStatusCompleted, Must(w.Run(ctx, runID))(t).Status)
	})
}

func TestThePartnerFeedMissesNothingWhenEitherSideRestarts(t *testing.T) {
	node := testenv.Node(t, "partner-feed")
	readSources(t, "partner-feed/src/*.ts")
	build := start(t, "partner-feed", "", "", node, "node_modules/typescript/bin/tsc", "--noCheck")
	require.NoError(t, build.Wait(), build.log)
	script := Must(filepath.Abs("partner-feed/dist/feed.js"))(t)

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

		feed := start(t, dir, url, viewer.Secret, node, script)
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
		feed = start(t, dir, w.URL(), viewer.Secret, node, script)
		feed.log.Await(t, third)
		require.NotContains(t, feed.log.String(), second)

		Must(w.RevokeToken(ctx, viewer.Token.ID))(t)
		require.EqualError(t, feed.Wait(), "exit status 1")
		require.Contains(t, feed.log.String(), "revoked")
	})
}
