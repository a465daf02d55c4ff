package move_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents: {lead: {}}
workflows:
  w:
    supervisor: {agent: lead}
    intakes: [code, pay, mail]
    stations:
      code: {queue: coder, next: done}
      pay: {queue: clerk, policy: office, lease: 1h, next: done}
      mail: {queue: mailer, policy: office, lease: 1h, next: done}
policies:
  office:
    mode: exact
    actions: {pay: {effect: transaction, once: arguments.invoice}, mail: {effect: write}}
    rules: [{allow: "true"}]
`

var (
	payment = client.Action{Name: "pay", Arguments: json.RawMessage(`{"invoice":"1042"}`)}
	letter  = client.Action{Name: "mail", Arguments: json.RawMessage(`{"text":"a\u0000b"}`)}
)

func sqliteOf(w *World) string { return filepath.Join(w.Deployment.Config.DataDir, "andon.db") }

// unmarked returns the world's SQLite database without the mark that a move leaves.
func unmarked(t *testing.T, w *World) []byte {
	t.Helper()
	marked, clean := filepath.Join(t.TempDir(), "marked"), filepath.Join(t.TempDir(), "clean")
	require.NoError(t, store.CopySQLite(t.Context(), sqliteOf(w), marked))
	require.NoError(t, store.AmendSQLite(marked, func(db *sql.DB) error {
		_, err := db.ExecContext(t.Context(), "DELETE FROM gauges WHERE id = 'moved_at'")
		return err
	}))
	require.NoError(t, store.CopySQLite(t.Context(), marked, clean))
	return Must(os.ReadFile(clean))(t)
}

// moveWorld stops the world's server, moves its data, and starts one on PostgreSQL and Redis at the same address.
func moveWorld(t *testing.T, w *World) {
	t.Helper()
	w.Server.Stop()
	before := unmarked(t, w)
	w.Deployment.Config.DatabaseURL, w.Deployment.Config.RedisURL = testenv.Postgres(t, nil), testenv.Redis(t).URL
	Must(w.Deployment.Config.Move(t.Context()))(t)
	require.True(t, bytes.Equal(before, unmarked(t, w)), "the source was changed")
	require.NoError(t, os.Remove(sqliteOf(w)))
	w.Deployment.Config.OwnerToken = "" // The tokens must come from the copy.
	w.Server = w.Deployment.StartAt(t, w.Server.URL)
	require.Empty(t, w.Server.FirstOwnerToken())
}

func TestWorkInFlightFinishesOnPostgreSQL(t *testing.T) {
	t.Parallel()
	w, ctx := NewWorld(t, SQLite, shop), t.Context()
	order := w.Place("fix w/code", "invoice w/pay", "letter w/mail")
	keys := Must(chain.ReadKeys(bytes.NewReader(Must(w.KeySet(ctx))(t))))(t)
	viewer, cursor := w.Token(client.TokenRoleViewer), Must(w.FeedCursor(ctx))(t)

	clerk, mailer := w.Claim("clerk"), w.Claim("mailer")
	clerk.Begin(payment)
	sent := mailer.Begin(letter)
	w.HoldJobs = true
	w.Claim("coder").Fail("EVALUATION_FAILED")
	pending := w.OpenDecision()
	before := Must(client.Collect(w.WorkOrderEvidence(ctx, order, client.EvidenceOptions{Disclose: true})))(t)

	moveWorld(t, w)
	require.Equal(t, before, Must(client.Collect(w.WorkOrderEvidence(ctx, order, client.EvidenceOptions{Disclose: true})))(t))

	require.Len(t, Must(client.Collect(w.Cards(ctx, client.CardFilter{Search: "invoice"})))(t), 1)

	// The supervisor's job was left behind, and its deadline brings it back.
	w.HoldJobs = false
	w.RunJobs()
	require.Equal(t, []string{"WORKFLOW lead PENDING"}, w.Ladder())
	w.Advance(20 * time.Second)
	require.Equal(t, []string{"WORKFLOW lead RULES RETRY"}, w.Ladder())
	w.Claim("coder").Complete("")

	require.Equal(t, "UNRESOLVED_DISPATCH", Code(mailer.As.CompleteRun(ctx, client.RunCompleteInput{RunID: mailer.ID})))
	mailer.Report(sent, client.ReceiptStatusSucceeded)
	mailer.Complete("")

	held := Must(w.Run(ctx, clerk.ID))(t).HeldProposal
	Must(w.ApproveRun(ctx, client.RunApproveInput{RunID: clerk.ID, ActionDigest: held.ActionDigest}))(t)
	clerk.Attach()
	clerk.Report(clerk.Begin(payment), client.ReceiptStatusSucceeded)
	clerk.Complete("")
	require.Equal(t, client.WorkOrderStatusCompleted, w.Order(order).Status)

	for _, export := range Must(client.Collect(w.WorkOrderEvidence(ctx, order, client.EvidenceOptions{Disclose: true})))(t) {
		require.Nil(t, chain.Export(export).Verify(keys).Flaw)
	}
	var changes []client.FeedChange
	for update, err := range viewer.WatchDecisions(ctx, client.FeedOptions{After: cursor}) {
		require.NoError(t, err)
		require.Equal(t, pending.ID, update.Object.ID)
		if changes = append(changes, update.Change); update.Change == client.FeedChangeSettled {
			break
		}
	}
	require.Equal(t, []client.FeedChange{client.FeedChangeOpened, client.FeedChangeSettled}, changes)
	for _, finding := range server.Audit(ctx, w.Deployment.Config) {
		require.True(t, finding.OK, finding.Detail)
	}
}

func TestOddTextAndNumbersArriveAsTheyWere(t *testing.T) {
	t.Parallel()
	const odd = "nul\x00 tab\t line\r\n\\.\n \\N '\" \x1b[2J \u202e 😀"
	w, ctx := NewWorld(t, SQLite, shop), t.Context()
	input := client.WorkOrderCreateInput{Factory: "shop", Goal: odd, IdempotencyKey: "once", Items: []client.WorkOrderItemInput{
		{Key: "a", Title: odd, Intake: "w/code", Input: json.RawMessage(`{"nul":"\u0000","half":"\ud800","big":12345678901234567890.10}`)},
	}}
	order := Must(w.CreateWorkOrder(ctx, input))(t)
	Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "brief", Role: client.TokenRoleViewer, ExpiresAt: w.Now().Add(time.Hour + 999)}))(t)
	before := w.CardAt("w/code")
	require.Contains(t, string(before.Input), `\u0000`)

	moveWorld(t, w)
	require.Equal(t, before, w.CardAt("w/code"))
	require.Equal(t, order, Must(w.CreateWorkOrder(ctx, input))(t), "a resent request gets its first answer")
}
