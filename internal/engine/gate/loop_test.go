package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/secret/secrettest"
	. "github.com/andon/andon/internal/test/servertest"
)

const (
	looping = office + `
  lenient: {onDeny: reject, actions: *actions, rules: *rules}
  strict: {onDeny: reject, maxDenials: 4, actions: *actions, rules: *rules}
  quick: {loopAfter: 1, actions: *actions, rules: *rules}
  tireless: {loopAfter: 0, actions: *actions, rules: *rules}
`
	build  = `read {"command":"make"}`
	broken = `{"status":"SUCCEEDED","failure":"cc a.c\na.c:3:1: error: no such type\ntook 7ms"}`
)

// retry makes a call so many times, with the same receipt for each permit. It returns the verdicts' initials, and the last answer.
func (a agent) retry(times int, circumstances, action, receipt string) (verdicts string, last reply) {
	a.t.Helper()
	for range times {
		last = a.attempt(`{"claim":true,` + circumstances + `"proposal":` + actionJSON(action) + `}`)
		require.NotEmpty(a.t, last.Verdict, last.Detail)
		if verdicts += string(last.Verdict[0]); last.Permit.ID != "" {
			is(a.t, "OK", a.post("/agent/permits/"+last.Permit.ID+"/receipt", receipt))
		}
	}
	return verdicts, last
}

func TestALoopFailsACardsRunIntoTheLadderWithItsEvidence(t *testing.T) {
	EachWorld(t, strings.Replace(looping, "limitPerPiece: 9", "limitPerPiece: 0", 1), func(t *testing.T, w *World) {
		const evidence = "read `make` failed the same way %d times: a.c:3:1: error: no such type.\n"
		w.Place("bills w/pay")
		a := take(t, w, "clerk")
		verdicts, warning := a.retry(4, `"conversation":true,`, build, broken)
		require.Equal(t, "PPPR", verdicts)
		require.Contains(t, warning.Reason, "You are in a loop, so this call was not made. "+fmt.Sprintf(evidence, 3))

		verdicts, stop := a.retry(4, `"conversation":true,`, build, broken)
		require.Equal(t, "PPPS", verdicts, "a card's run is nobody's conversation")
		require.Contains(t, stop.StopContext.Message, fmt.Sprintf(evidence, 6))
		require.Equal(t, "FAILED LOOPING NOT_DISPATCHED", a.stopped())
		require.Subset(t, a.events(), []string{"loop.warned", "run.stopped"})
		require.NotContains(t, a.read("attempts { nodes { permit { outcome } } }"), "FAILED", "each command did run")

		next := take(t, w, "clerk")
		require.Contains(t, next.read("lastFailure { code message }"), `"code":"LOOPING","message":"read `+"`make`")
		verdicts, _ = next.retry(8, "", build, broken)
		require.Equal(t, "PPPRPPPS", verdicts)
		w.RunJobs()
		entries := Must(client.Collect(w.Inbox(t.Context(), client.InboxFilter{})))(t)
		require.Len(t, entries, 1)
		require.Contains(t, entries[0].Summary, "LOOPING")
		require.Contains(t, entries[0].Summary, "no such type")
	})
}

func TestALoopPausesARunWithNoCardUntilAPersonRetriesIt(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		verdicts, _ := a.retry(8, "", "note", `{"status":"FAILED"}`)
		require.Equal(t, "PPPRPPPS", verdicts)
		require.Equal(t, "PAUSED LOOPING NOT_DISPATCHED", a.stopped())
		is(t, "OK", a.person("retry", "{}"))
		verdicts, _ = a.attached().retry(4, "", "note", `{"status":"FAILED"}`)
		require.Equal(t, "PPPR", verdicts)
	})
}

func TestALoopInAPersonsConversationRefusesOnlyItsCallAndOnlyForAWhile(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		a := start(t, w, "open")
		again := func(times int) string {
			verdicts, _ := a.retry(times, `"conversation":true,`, build, broken)
			return verdicts
		}
		require.Equal(t, "PPPRPPPRRR", again(10))
		require.Contains(t, a.events(), "loop.refused")
		w.Advance(time.Minute)
		require.Equal(t, "PR", again(2))
		a.do(`note {"text":"a mend"}`, "SUCCEEDED")
		require.Equal(t, "PPPR", again(4))
		require.Equal(t, client.RunStatusRunning, a.shown().Status)
	})
}

func TestAProposalThatIsRefusedAgainAndAgainIsALoop(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		_, stop := start(t, w, "lenient").retry(8, "", "burn", "")
		require.Equal(t, "LOOPING", stop.StopContext.ReasonCode)
		require.Contains(t, stop.StopContext.Message, "Nothing is burnt.")

		verdicts, stop := start(t, w, "strict").retry(5, "", "burn", "")
		require.Equal(t, "RRRRS POLICY_DENIED", verdicts+" "+stop.StopContext.ReasonCode, "a warning is a denial too")

		verdicts, _ = start(t, w, "open").retry(9, "", `bill {"invoice":7}`, `{"status":"SUCCEEDED"}`)
		require.Equal(t, "PRRRRRRRS", verdicts, "its once key is taken")
	})
}

func TestAPolicySetsTheThresholdOrTurnsItOff(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		verdicts, _ := start(t, w, "quick").retry(4, "", build, broken)
		require.Equal(t, "PRPS", verdicts)
		verdicts, _ = start(t, w, "tireless").retry(9, "", build, broken)
		require.Equal(t, "PPPPPPPPP", verdicts)
	})
}

func TestTheEvidenceOfALoopIsMasked(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		token := secrettest.All()[1].Text
		receipt := fmt.Sprintf(`{"status":"SUCCEEDED","failure":"error: opensesame and %s were refused","secrets":["opensesame"]}`, token)
		_, stop := start(t, w, "quick").retry(4, "", fmt.Sprintf(`read {"command":"login %s"}`, token), receipt)
		require.Contains(t, stop.StopContext.Message, "were refused")
		require.NotContains(t, stop.StopContext.Message, "opensesame")
		require.NotContains(t, stop.StopContext.Message, token)
	})
}

func TestAResentProposalOrReceiptCountsOnce(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		a := start(t, w, "lenient")
		for range 9 {
			require.Equal(t, "Nothing is burnt.", a.keyed("same").propose("burn").Reason)
		}
		claimed := a.dispatch(build)
		for range 9 {
			is(t, "OK", a.receipt(claimed, "FAILED"))
		}
		is(t, "PERMITTED", a.begin(build))
	})
}

func TestAnExecutorsErrorsAreFailures(t *testing.T) {
	EachWorld(t, looping, func(t *testing.T, w *World) {
		w.Place("bills w/pay")
		a := take(t, w, "clerk")
		executor := w.WithToken(a.worker.token).Executor(client.ExecutorConfig{RunID: a.runID, Credential: a.token})
		errs := make([]error, 8)
		for n := range errs {
			_, errs[n] = executor.Do(t.Context(), client.ProposalInput{Action: client.Action{Name: "note", Arguments: []byte("{}")}}, func(context.Context) (json.RawMessage, error) {
				return nil, client.NotDone(fmt.Errorf("the ledger refused it after %dms", n))
			})
		}
		require.ErrorAs(t, errs[3], new(*client.RejectedError))
		require.ErrorAs(t, errs[7], new(*client.StoppedError))
		require.ErrorContains(t, errs[7], "(LOOPING): note `{}` failed the same way 6 times: the ledger refused it")
	})
}
