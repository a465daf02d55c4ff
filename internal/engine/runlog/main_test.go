package runlog_test

import (
	"os"
	"testing"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
workflows:
  w:
    intakes: [plain, team, checked, quiet]
    stations:
      plain: {queue: q, next: done, lease: 2h}
      team: {crew: [q, checker], next: done}
      checked: {queue: q, next: done, produces: [tests], checks: {green: 'artifacts.tests == "pass"'}, lease: 2h, silence: 2h}
      quiet: {queue: q, next: done, policy: open, lease: 9h, timeout: 9h, silence: 10m}
policies:
  open:
    actions: {note: {effect: local}}
    rules: [{allow: true}]
    permitLifetime: 1h
    receiptWithin: 1h
`

// start takes a new card's run at a station.
func start(w *World, station string) *Held {
	w.Place("a w/" + station)
	return w.Claim("q")
}

func send(t *testing.T, run *Held, batch client.LogBatchInput) error {
	t.Helper()
	_, err := run.As.AppendLog(t.Context(), client.RunLogAppendInput{RunID: run.ID, Log: batch})
	return err
}

// at is a batch that follows so many lines.
func at(after int64, text string) client.LogBatchInput {
	return client.LogBatchInput{After: &after, Text: text}
}

func read(t *testing.T, w *World, run *Held) client.RunLog {
	t.Helper()
	return Must(w.RunLog(t.Context(), run.ID, 0))(t)
}
