//go:build linux

package worker_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

const walled = `
format: 1
name: shop
workflows:
  w:
    intakes: [make, bare]
    stations:
      make: {queue: maker, policy: net, next: done}
      bare: {queue: maker, next: done}
policies:
  net:
    onDeny: reject
    actions: {connect: {effect: read}, post: {effect: write}}
    rules:
      - allow: action == "post"
      - {deny: arguments.host == "tracker.test", reason: Nobody needs it.}
      - ask: arguments.host in ["docs.test", "paste.test"]
      - allow: contained && arguments.host == "registry.test" && arguments.port == 80
`

// eachContained has a worker whose own proxy plays every site.
func eachContained(t *testing.T, test func(f *fixture)) {
	t.Helper()
	each(t, func(f *fixture) {
		Must(f.api.ApplyFactory(f.Context(), client.FactoryApplyInput{Definition: walled}))(f)
		sites := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "from", r.Host) }))
		f.Cleanup(sites.Close)
		f.config.Environ = append(f.config.Environ, "http_proxy="+sites.URL)
		f.raise(true)
		test(f)
	})
}

func (f *fixture) proposed(runID string) (arguments []string) {
	for _, attempt := range Must(client.Collect(f.api.Attempts(f.Context(), runID)))(f) {
		arguments = append(arguments, string(attempt.Proposal.Arguments))
	}
	return arguments
}

func TestTheGateIsAskedOnceAboutEachHostOfARun(t *testing.T) {
	eachContained(t, func(f *fixture) {
		f.work(`for host in registry.test tracker.test; do for n in 1 2 3 4 5 6; do curl -s $host & done; wait; done >$DIR/out; exit 1`)
		f.order("w/make")
		run := f.ended(f.started())

		require.True(f, run.Contained)
		require.Regexp(f, `^(from registry.test\n){6}(Andon's wall does not let this run reach tracker.test:80: Nobody needs it.*\n){6}$`, f.read("out"))
		require.ElementsMatch(f, []string{`{"host":"registry.test","port":80}`, `{"host":"tracker.test","port":80}`}, f.proposed(run.ID))
		require.Contains(f, run.StopContext.Message, `the policy net decides, by the action "connect"`)
		f.log.Await(f, run.ID+` Andon's wall does not let this run reach (tracker)`)
	})
}

func TestAConnectionWaitsForAPersonWhoMayAllowOrDeclineIt(t *testing.T) {
	eachContained(t, func(f *fixture) {
		f.work(`for host in docs.test paste.test docs.test paste.test; do curl -s $host; done >$DIR/out`)
		f.order("w/make")
		id := f.started()

		f.log.Await(f, `cannot reach (docs.test):80 until a person answers`)
		held := Must(f.api.Run(f.Context(), id))(f).HeldProposal
		Must(f.api.ApproveRun(f.Context(), client.RunApproveInput{RunID: id, ActionDigest: held.ActionDigest}))(f)
		f.log.Await(f, `cannot reach (paste.test):80 until a person answers`)
		Must(f.api.DeclineRun(f.Context(), client.RunMessageInput{RunID: id, Message: "Not there."}))(f)

		require.Equal(f, client.RunStatusCompleted, f.ended(id).Status)
		require.Regexp(f, `^(from docs.test\n.*paste.test:80.*Not there.*\n){2}$`, f.read("out"))
	})
}

func TestAConnectionDoesNotWaitForAnApprovalThatWaitsForItsAction(t *testing.T) {
	eachContained(t, func(f *fixture) {
		f.work(`curl -s $ANDON_SERVER/api/v1/agent/attempts -H "Authorization: Bearer $(cat $ANDON_RUN_TOKEN_FILE)" -H Content-Type:application/json \
			-d '{"proposal": {"action": "post", "arguments": {"host": "x", "port": 1}}, "claim": true}'; echo; curl -s docs.test`)
		f.order("w/make")
		f.log.Await(f, `(?s)PERMITTED.*\| Andon's wall does not let this run reach docs.test:80: a person must first say what came of`)
	})
}

func TestWithoutAWorktreeAContainedProgramCannotChangeTheRepositoryThatItWorksIn(t *testing.T) {
	eachContained(t, func(f *fixture) {
		f.config.Dir = f.TempDir()
		require.NoError(f, os.MkdirAll(filepath.Join(f.config.Dir, ".git", "hooks"), 0o755))
		f.work(`touch edited; mv .git old; touch .git/hooks/pre-commit`)
		f.order("w/bare")
		require.Contains(f, f.ended(f.started()).StopContext.Message, "--write PATH")
		require.FileExists(f, filepath.Join(f.config.Dir, "edited"))
		require.NoFileExists(f, filepath.Join(f.config.Dir, ".git", "hooks", "pre-commit"))
		f.log.Await(f, `cannot commit.*--worktree`)
	})
}

func TestAStationWithNoPolicyReachesNoHostButItsLocalPorts(t *testing.T) {
	eachContained(t, func(f *fixture) {
		local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "local\n") }))
		f.Cleanup(local.Close)
		f.config.Ports = []int{local.Listener.Addr().(*net.TCPAddr).Port}
		f.work(`{ curl -s ` + local.URL + `; curl -s registry.test; } >$DIR/out`)
		f.order("w/bare")
		f.ended(f.started())
		require.Regexp(f, `^local\n.*the station w/bare has no policy`, f.read("out"))
	})
}

func TestOnlyItsWorkerCanSayThatARunIsContained(t *testing.T) {
	each(t, func(f *fixture) {
		Must(f.api.ApplyFactory(f.Context(), client.FactoryApplyInput{Definition: walled}))(f)
		f.order("w/make")
		worker := f.api.WithToken(f.config.Token)
		lease := Must(worker.AwaitRun(f.Context(), client.AwaitOptions{Factory: "shop", Queue: "maker"}))(f)
		asRun, connect := f.api.WithToken(lease.Credential), client.Action{Name: "connect", Arguments: []byte(`{"host":"registry.test","port":80}`)}

		_, err := asRun.AttachRun(f.Context(), client.RunAttachInput{RunID: lease.Run.ID, Contained: true})
		require.Equal(f, client.CodeForbidden, client.CodeOf(err))
		require.Equal(f, client.VerdictRejected, Must(asRun.Propose(f.Context(), connect, client.ProposeOptions{}))(f).Verdict)

		alone := Must(worker.StartRun(f.Context(), client.RunStartInput{Factory: "shop", Policy: "net", Task: "Browse"}))(f)
		_, err = worker.AttachRun(f.Context(), client.RunAttachInput{RunID: alone.ID, Contained: true})
		require.Equal(f, client.CodeConflict, client.CodeOf(err), "its agent holds the token")
	})
}

func TestTheNextMemberOfACrewIsNotContainedOnTheWordOfTheLast(t *testing.T) {
	each(t, func(f *fixture) {
		f.order("relay/first")
		worker := f.api.WithToken(f.config.Token)
		take := func(queue string) client.Lease {
			return Must(worker.AwaitRun(f.Context(), client.AwaitOptions{Factory: "shop", Queue: queue}))(f)
		}
		for range 2 {
			lease := Must(worker.AttachRun(f.Context(), client.RunAttachInput{RunID: take("maker").Run.ID, Contained: true}))(f)
			require.True(f, lease.Run.Contained)
			Must(f.api.WithToken(lease.Credential).CompleteRun(f.Context(), client.RunCompleteInput{RunID: lease.Run.ID}))(f)
		}
		require.False(f, take("checker").Run.Contained)
	})
}
