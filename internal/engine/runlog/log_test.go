package runlog_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret/secrettest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestBatchesAreSafeToSendAgainAndSkippedLinesAreMarked(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "plain")
		require.Equal(t, map[string]int{"<nil>": 8}, Race(8, func(int) string { return fmt.Sprint(send(t, run, at(0, "one\ntwo\n"))) }))
		Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID, Log: new(at(1, "two\nthree\n"))}))(t)
		require.NoError(t, send(t, run, at(7, "eight\n")))
		require.NoError(t, send(t, run, at(3, "too late\n")))
		require.False(t, read(t, w, run).Ended)
		Must(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Log: &client.LogBatchInput{Text: "nine"}}))(t)

		require.Equal(t, client.RunLog{Text: "one\ntwo\nthree\n[4 lines left out]\neight\nnine\n", Next: 9, OmittedLines: 4, Ended: true}, read(t, w, run))
		require.Equal(t, "two\nthree\n[4 lines left out]\neight\nnine\n", Must(w.RunLog(t.Context(), run.ID, 1))(t).Text)
		require.Equal(t, "[1 line left out]\neight\nnine\n", Must(w.RunLog(t.Context(), run.ID, 6))(t).Text)
		require.Equal(t, client.RunLog{Next: 9, Ended: true}, Must(w.RunLog(t.Context(), run.ID, 9))(t))
	})
}

func TestALongLogKeepsItsHeadAndItsTail(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		const batches, lines = 8, 250
		run := start(w, "plain")
		for batch := range batches {
			var text strings.Builder
			for line := range lines {
				fmt.Fprintf(&text, "line %d%s\n", batch*lines+line, strings.Repeat(" .", 500))
			}
			require.NoError(t, send(t, run, client.LogBatchInput{Text: text.String()}))
		}
		log := read(t, w, run)
		head, tail, marked := strings.Cut(log.Text, domain.LinesLeftOut(log.OmittedLines)+"\n")
		require.True(t, marked)
		require.InDelta(t, domain.LogHeadBytes+10<<10, len(head), 10<<10)
		require.InDelta(t, domain.LogTailBytes+10<<10, len(tail), 10<<10)
		require.True(t, strings.HasPrefix(head, "line 0 "))
		require.Contains(t, tail, "line 1999 ")
		require.EqualValues(t, batches*lines, int64(strings.Count(head+tail, "\n"))+log.OmittedLines)
	})
}

func TestOutputIsStoredAsPlainTextWithItsSecretsMasked(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, password := start(w, "plain"), secrettest.Password()
		require.NoError(t, send(t, run, client.LogBatchInput{Text: "\x1b[31mred\x1b[0m\r\n" + "\x1b]0;title\aa\x00b\u202e\n" + " 10%\r 90%\r100%\n" +
			"TOKEN\x1b[m=" + password[:4] + "\x1b[1m" + password[4:] + "\n" + strings.Repeat("é ", 4000) + "\n"}))
		lines := strings.Split(read(t, w, run).Text, "\n")
		require.Equal(t, []string{"red", "a\uFFFDb\uFFFD", "100%"}, lines[:3])
		require.Regexp(t, `^TOKEN=\[secret:token:\w+\]$`, lines[3])
		require.InDelta(t, domain.LogLineBytes, len(lines[4]), 4)
	})
}

func TestABatchThatCouldSplitASecretOrIsTooLargeIsRefused(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "plain")
		require.ErrorContains(t, send(t, run, at(0, "one\nTOKEN=hal")), "must end with a line break")
		require.ErrorContains(t, send(t, run, at(-1, "one\n")), "after must be a count of lines")
		require.Equal(t, client.CodeLimitExceeded, client.CodeOf(send(t, run, at(0, strings.Repeat("\n", domain.LogBatchBytes+1)))))
		require.Equal(t, "INVALID_INPUT", Code(w.RunLog(t.Context(), run.ID, -1)))
		require.Zero(t, read(t, w, run))
	})
}

func TestACrewsMembersAppendToOneLog(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		first := start(w, "team")
		Must(first.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: first.ID, Log: new(at(0, "Error: not mine\nmade\n"))}))(t)
		second := w.Claim("checker")
		for range 2 {
			require.NoError(t, send(t, second, at(0, "refused\n")))
		}
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(send(t, first, at(2, "more\n"))))
		failed := Must(second.As.FailRun(t.Context(), client.RunFailInput{RunID: second.ID, Code: "CHECK_FAILED"}))(t)

		require.Equal(t, "Error: not mine\nmade\n[a worker on checker takes over]\nrefused\n", read(t, w, first).Text)
		require.Equal(t, "refused", failed.StopContext.Message)
	})
}

func TestAFollowerGetsTheTailOfARunThatTheServerStopped(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "plain")
		require.NoError(t, send(t, run, at(0, "one\ntwo\n")))
		parts, stop := iter.Pull2(w.Replicas()[1].FollowLog(t.Context(), run.ID, client.LogOptions{After: 1}))
		defer stop()
		next := func() client.RunLog {
			part, err, _ := parts()
			return Must(part, err)(t)
		}
		require.Equal(t, client.RunLog{Text: "two\n", Next: 2}, next())

		Must(w.RevokeRun(t.Context(), run.ID))(t)
		require.Equal(t, "RUN_NOT_ACTIVE", Code(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID, Log: new(at(2, "three\n"))})))
		require.Equal(t, client.RunLog{Text: "three\n", Next: 3}, next())
		require.NoError(t, send(t, run, client.LogBatchInput{Text: "killed", Last: true}))
		require.Equal(t, client.RunLog{Text: "killed\n", Next: 4, Ended: true}, next())
		_, _, more := parts()
		require.False(t, more)
	})
}

func TestALogEndsSoonAfterItsRunIfItsWorkerIsGone(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "plain")
		Must(w.RevokeRun(t.Context(), run.ID))(t)
		require.False(t, read(t, w, run).Ended)
		w.Advance(10 * time.Second)
		require.Equal(t, []client.RunLog{{Ended: true}}, Must(client.Collect(w.FollowLog(t.Context(), run.ID, client.LogOptions{})))(t))
	})
}

func TestOnlyThoseWhoSeeARunReadItsLogAndOnlyItsHolderWritesIt(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run, other := start(w, "plain"), start(w, "plain")
		Must(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Log: new(at(0, "private\n"))}))(t)
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		for want, readers := range map[string][]*client.Client{
			"":          {run.As, w.Token(client.TokenRoleViewer)},
			"NOT_FOUND": {other.As, w.Token(client.TokenRoleOperator, "other")},
			"FORBIDDEN": {w.Token(client.TokenRoleWorker), w.Token(client.TokenRoleService)},
		} {
			for _, reader := range readers {
				_, err := reader.RunLog(t.Context(), run.ID, 0)
				require.EqualValues(t, want, client.CodeOf(err))
				_, err = client.Collect(reader.FollowLog(t.Context(), run.ID, client.LogOptions{}))
				require.EqualValues(t, want, client.CodeOf(err))
			}
		}
		for _, writer := range []*client.Client{other.As, w.Client} {
			require.Equal(t, "FORBIDDEN", Code(writer.AppendLog(t.Context(), client.RunLogAppendInput{RunID: run.ID, Log: at(1, "forged\n")})))
		}
	})
}

func TestReadingALogCountsAgainstAnOperationsAllowance(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		run := start(w, "plain")
		require.NoError(t, send(t, run, at(0, strings.Repeat(strings.Repeat(". ", 500)+"\n", 250))))
		ask := func(times int) string {
			var fields strings.Builder
			for i := range times {
				fmt.Fprintf(&fields, "l%d: log { next } ", i)
			}
			query := fmt.Sprintf(`{"query": "{ run(id: \"%s\") { %s } }"}`, run.ID, fields.String())
			header := map[string][]string{"Authorization": {"Bearer " + w.Server.OwnerToken}, "Content-Type": {"application/json"}}
			return string(Send(t, "POST", w.Server.URL+"/graphql", query, header).Body)
		}
		require.Contains(t, ask(1), `"next":250`)
		require.Contains(t, ask(40), "limits.operationBytes")
	}, func(d *Deployment) { d.Config.Settings.Limits.OperationBytes = 8 << 20 })
}
