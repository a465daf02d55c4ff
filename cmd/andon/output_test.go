//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
)

const noisyFactory = `
format: 1
name: noisy
agents: {lead: {instructions: Pass it on., prefer: [escalate]}}
workflows:
  build:
    supervisor: {agent: lead}
    intakes: [make]
    stations:
      make: {queue: maker, next: check}
      check: {queue: maker, next: done}
policies:
  open:
    actions: {look: {effect: read}, pay: {effect: transaction}}
    rules: [{allow: action == "look"}, {ask: action == "pay"}]
`

// The noise has a NUL, an escape that sets the window's title, a one-character CSI, a carriage return
// and a right-to-left override. The program adds bytes that are not UTF-8, and half a surrogate pair.
const (
	noise        = `\u0000\u001b]0;title\u0007\u009b2J\r\u202eNOISE`
	noisyJSON    = `{"note": "` + noise + `"}`
	noisyProgram = `
printf '\000\033]0;title\007\302\2332J\r\342\200\256\377\300OUTPUT\n'
text="$(printf '%s\377' '` + noise + `\ud800')"
if mkdir made 2>/dev/null; then
  printf '{"artifacts": {"note": {"%s": "%s"}}}' "$text" "$text" >"$ANDON_RESULT"
else
  printf '{"message": "%s"}' "$text" >"$ANDON_RESULT"
  exit 1
fi`
)

func TestAWorkersNoiseIsStoredAndPrintedHarmlessly(t *testing.T) {
	servertest.EachWorld(t, noisyFactory, func(t *testing.T, w *servertest.World) {
		ctx, u := t.Context(), newUser(t)
		// The race detector would keep each command a second longer.
		u.env = []string{"ANDON_SERVER=" + w.Server.URL, "ANDON_TOKEN=" + w.Server.OwnerToken, "GORACE=atexit_sleep_ms=0"}
		start, order := servertest.Must(w.FeedCursor(ctx))(t), w.Place("a build/make")
		worker := u.start("worker", "--factory", "noisy", "--queue", "maker", "--", "sh", "-c", noisyProgram)
		failed := worker.log.Await(t, `(run_\w+) failed with RUNTIME_ERROR`)
		worker.interrupt(t)
		requireHarmless(t, "worker", worker.log.String())
		w.RunJobs()
		require.Regexp(t, `(?s)NOISE.*OUTPUT`, servertest.Must(w.Run(ctx, failed))(t).StopContext.Message)
		require.Contains(t, string(w.CardAt("build/check").Artifacts), `\u0000\u001b]0;title`, "JSON is kept as it was sent")
		paused, attempt := actNoisily(t, w)

		watch := u.start("watch", "--after", start)
		watch.log.Await(t, `stop +opened +`+paused)
		watch.interrupt(t)
		requireHarmless(t, "watch", watch.log.String())

		decision, first := w.OpenDecision(), servertest.Must(client.Collect(w.Decisions(ctx, client.DecisionFilter{})))(t)[0]
		save := func(name, content string) {
			require.NoError(t, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
		}
		save("draft.yaml", strings.Replace(noisyFactory, "allow:", "deny:", 1))
		// JSON is escaped in one place, so one command stands for all with --json.
		for _, command := range []string{
			"status", "inbox", "order show " + order, "decide " + decision.ID, "run show " + failed, "run show " + paused,
			"run show --json " + paused, "eval export " + first.ID + " " + attempt.AttemptID, "policy replay draft.yaml",
			"run approve " + paused + " --stop " + attempt.StopContext.ID,
		} {
			requireHarmless(t, command, u.run(strings.Fields(command)...))
		}

		agent := w.WithToken(servertest.Must(w.AttachRun(ctx, client.RunAttachInput{RunID: paused}))(t).Credential)
		servertest.Must(agent.Propose(ctx, client.Action{Name: "pay", Arguments: json.RawMessage(noisyJSON)}, client.ProposeOptions{Claim: true}))(t)
		evidence, _, _ := strings.Cut(u.run("evidence", "--disclose", "--since", "2000-01-01"), "Exported ")
		requireHarmless(t, "evidence", evidence)
		save("evidence.jsonl", evidence)
		save("keys.json", string(servertest.Must(w.KeySet(ctx))(t)))
		requireHarmless(t, "verify", u.run("verify", "evidence.jsonl", "--keys", "keys.json"))
	})
}

// actNoisily puts noise in all that an agent tells the gate, and leaves its run paused.
func actNoisily(t *testing.T, w *servertest.World) (runID string, held client.Answer) {
	t.Helper()
	var text string
	require.NoError(t, json.Unmarshal([]byte(`"`+noise+`"`), &text))
	ctx, data := t.Context(), json.RawMessage(noisyJSON)
	started, err := w.StartRun(ctx, client.RunStartInput{Factory: "noisy", Policy: "open", Task: text})
	require.NoError(t, err)
	agent := w.WithToken(started.Credential)
	options := client.ProposeOptions{Rationale: text, Claim: true, Observation: &client.ObservationInput{Text: text, Data: data}}
	look := servertest.Must(agent.Propose(ctx, client.Action{Name: "look", Arguments: data}, options))(t)
	require.Equal(t, client.VerdictPermitted, look.Verdict, look.Reason)
	servertest.Must(agent.SendReceipt(ctx, look.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: data}))(t)
	pay := servertest.Must(agent.Propose(ctx, client.Action{Name: "pay", Arguments: data}, options))(t)
	require.Equal(t, client.VerdictStopped, pay.Verdict, pay.Reason)
	return started.ID, pay
}

func requireHarmless(t *testing.T, command, output string) {
	t.Helper()
	require.Contains(t, output, "NOISE", command)
	require.True(t, utf8.ValidString(output), "%s: %q", command, output)
	require.False(t, strings.ContainsFunc(output, func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), "%s: %q", command, output)
}
