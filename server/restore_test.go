package server_test

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

const payments = `
format: 1
name: bank
workflows:
  w:
    intakes: [file]
    stations:
      file: {queue: clerk, next: done}
policies:
  payments:
    actions: {pay: {effect: transaction, once: arguments.invoice}, erase: {}}
    rules: [{ask: action == "erase"}, {allow: "true"}]
`

var invoice = client.Action{Name: "pay", Arguments: json.RawMessage(`{"invoice":"7"}`)}

func payer(t *testing.T, w *World) (asRun *client.Client, runID string) {
	t.Helper()
	run := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "bank", Policy: "payments", Task: "Pay"}))(t)
	return w.WithToken(run.Credential), run.ID
}

// backUp copies the world's database as its operator would, and returns a function that puts the
// copy in its place, on another machine that has never seen the original.
func backUp(t *testing.T, w *World) (putBack func()) {
	t.Helper()
	config, folder := &w.Deployment.Config, filepath.Join(t.TempDir(), "monday")
	if config.DatabaseURL == "" {
		require.NoError(t, config.Backup(t.Context(), folder))
		return func() { config.DataDir = folder }
	}
	dump := testenv.DumpPostgres(t, config.DatabaseURL)
	return func() {
		config.DataDir, config.DatabaseURL = folder, testenv.Postgres(t, nil)
		execute(t, config.DatabaseURL, string(dump))
	}
}

func execute(t *testing.T, url, script string) {
	t.Helper()
	db := Must(sql.Open("postgres", url))(t)
	Must(db.ExecContext(t.Context(), script))(t)
	require.NoError(t, db.Close())
}

func restart(w *World, meanwhile func()) {
	url := w.Server.URL
	w.Server.Stop()
	meanwhile()
	w.StartAt(url)
}

func resume(t *testing.T, w *World, answer server.Resumption) {
	t.Helper()
	answer.Code = Must(w.Deployment.Config.ReviewRestore(t.Context()))(t).Code
	require.NoError(t, w.Deployment.Config.Resume(t.Context(), answer))
	w.Advance(0)
}

func TestABackupDoesNothingUntilAnOwnerHasReviewedAndResumedIt(t *testing.T) {
	EachWorld(t, payments, func(t *testing.T, w *World) {
		ctx, config := t.Context(), &w.Deployment.Config
		_, err := config.ReviewRestore(ctx)
		require.ErrorIs(t, err, restore.ErrInService)
		leaver := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "leaver", Role: client.TokenRoleOwner}))(t)
		asRun, _ := payer(t, w)
		w.Place("a w/file")
		putBack := backUp(t, w)

		Must(asRun.Propose(ctx, invoice, client.ProposeOptions{Claim: true}))(t)
		Must(w.RevokeToken(ctx, leaver.Token.ID))(t)
		w.Claim("clerk").Complete("")
		lostCursor := Must(w.FeedCursor(ctx))(t)
		restart(w, putBack)

		require.Equal(t, "UNAVAILABLE", Code(asRun.Propose(ctx, invoice, client.ProposeOptions{Claim: true})))
		require.Equal(t, "UNAVAILABLE", Code(w.StartRun(ctx, client.RunStartInput{Factory: "bank", Policy: "payments", Task: "Pay"})))
		require.Equal(t, "UNAVAILABLE", Code(w.ClaimRun(ctx, client.RunClaimInput{Factory: "bank", Queue: "clerk"})))
		require.Equal(t, "UNAVAILABLE", Code(w.WithToken(leaver.Secret).Me(ctx)))
		call{route: "GET /readyz"}.to(t, w.Server).require(t, http.StatusServiceUnavailable, "UNAVAILABLE")
		w.Advance(24 * time.Hour)
		require.Equal(t, []string{"a w/file QUEUED"}, w.Board(), "no deadline is acted on")

		review := Must(config.ReviewRestore(ctx))(t)
		require.Equal(t, []restore.Factory{{Name: "bank", OpenOrders: 1, LiveRuns: 2}}, review.Factories)
		require.Len(t, review.Tokens, 2)
		require.Equal(t, leaver.Token.ID, review.Tokens[1].ID)
		require.ErrorContains(t, config.Resume(ctx, server.Resumption{Code: "guess"}), "nothing was resumed")
		require.ErrorContains(t, config.Resume(ctx, server.Resumption{Code: review.Code, Revoke: []string{"leaver"}}), "nothing was resumed")

		resume(t, w, server.Resumption{Revoke: []string{leaver.Token.ID}, Pause: true})
		require.Equal(t, "UNAUTHENTICATED", Code(w.WithToken(leaver.Secret).Me(ctx)))
		require.Nil(t, w.Poll("clerk"))
		Must(w.ResumeFactory(ctx, "bank"))(t)
		for range 10 {
			w.Place("b w/file")
		}
		w.Claim("clerk")
		for _, err := range w.WatchCards(ctx, client.FeedOptions{After: lostCursor}) {
			require.Equal(t, client.CodeCursorExpired, client.CodeOf(err))
			break
		}

		restart(w, func() {})
		w.Claim("clerk")
		require.True(t, server.Audit(ctx, *config)[0].OK, server.Audit(ctx, *config))
	})
}

func TestThePauseAfterARestoreOutlastsAPauseOfEverythingInTheBackup(t *testing.T) {
	EachWorld(t, payments, func(t *testing.T, w *World) {
		w.Place("a w/file")
		Must(w.PauseAll(t.Context()))(t)
		restart(w, backUp(t, w))
		resume(t, w, server.Resumption{Pause: true})
		require.NoError(t, w.ResumeAll(t.Context()))
		w.RunJobs()
		require.Nil(t, w.Poll("clerk"))
	})
}

func TestWhatMayHaveBeenUsedInTheLostStretchDoesNotOutliveARestore(t *testing.T) {
	EachWorld(t, payments, func(t *testing.T, w *World) {
		ctx := t.Context()
		paying, _ := payer(t, w)
		permit := Must(paying.Propose(ctx, invoice, client.ProposeOptions{}))(t).Permit
		erasing, runID := payer(t, w)
		Must(erasing.Propose(ctx, client.Action{Name: "erase"}, client.ProposeOptions{}))(t)
		Must(w.ApproveRun(ctx, client.RunApproveInput{RunID: runID, ActionDigest: Must(w.Run(ctx, runID))(t).HeldProposal.ActionDigest}))(t)
		asking, heldID := payer(t, w)
		Must(asking.Propose(ctx, client.Action{Name: "erase"}, client.ProposeOptions{}))(t)
		restart(w, backUp(t, w))

		require.NotNil(t, Must(w.RestoredAt(ctx))(t))
		require.Equal(t, []restore.Action{{RunID: runID, Task: "Pay", Name: "erase", Approved: true}, {RunID: heldID, Task: "Pay", Name: "erase"}},
			Must(w.Deployment.Config.ReviewRestore(ctx))(t).Actions)
		resume(t, w, server.Resumption{})
		require.Equal(t, "PERMIT_INVALID", Code(paying.ClaimPermit(ctx, permit.ID, client.PermitClaimInput{Action: invoice})))
		for id, code := range map[string]string{runID: "APPROVAL_UNUSED", heldID: "APPROVAL_REQUIRED"} {
			stop := Must(w.Run(ctx, id))(t).StopContext
			require.Equal(t, code, stop.ReasonCode)
			require.Equal(t, client.DispatchCertaintyUnconfirmed, stop.DispatchCertainty)
			require.Contains(t, stop.Message, "erase may already have been carried out")
		}
		require.Equal(t, []string{"PAUSED_RUN", "PAUSED_RUN"}, w.Waiting())
	})
}

// loseLastPayment takes PostgreSQL back, under its replicas, as a failover to a standby that lags would.
const loseLastPayment = `SET session_replication_role = replica;
	DELETE FROM events WHERE id > (SELECT id FROM events WHERE type = 'run.started');
	DELETE FROM permits; DELETE FROM attempts;
	UPDATE runs SET chain_length = 1, unresolved = 0, open_claims = 0, open_claim_id = ''`

func TestAPostgreSQLThatFallsBehindAReplicaGivesNoPermitOnAnyReplica(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, Postgres, payments)
	ctx, config := t.Context(), &w.Deployment.Config
	asRun, _ := payer(t, w)
	config.DataDir = t.TempDir()
	_, unaware := w.Replica()
	Must(asRun.Propose(ctx, invoice, client.ProposeOptions{Claim: true}))(t)
	execute(t, config.DatabaseURL, loseLastPayment)
	w.Place("a w/file") // What commits afterwards does not make up for it.

	require.Equal(t, "UNAVAILABLE", Code(asRun.Propose(ctx, invoice, client.ProposeOptions{Claim: true})), "before any sweep has looked")
	w.Advance(0)
	other := Must(unaware.StartRun(ctx, client.RunStartInput{Factory: "bank", Policy: "payments", Task: "Pay"}))(t)
	require.Equal(t, "UNAVAILABLE", Code(unaware.WithToken(other.Credential).Propose(ctx, invoice, client.ProposeOptions{Claim: true})))
	require.NotNil(t, Must(config.ReviewRestore(ctx))(t).SeenUntil)

	resume(t, w, server.Resumption{})
	require.Equal(t, client.VerdictPermitted, Must(asRun.Propose(ctx, invoice, client.ProposeOptions{Claim: true}))(t).Verdict)
}

func TestAnOlderFilePutIntoTheDataFolderIsHeldAndTheRightOneIsNot(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, payments)
	ctx, database, older := t.Context(), filepath.Join(w.Deployment.Config.DataDir, "andon.db"), filepath.Join(t.TempDir(), "copy")
	w.Advance(0)
	require.NoError(t, store.CopySQLite(ctx, database, older))
	w.Place("a w/file")

	restart(w, func() {
		require.NoError(t, os.Rename(database, database+".right"))
		require.NoError(t, os.Rename(older, database))
	})
	require.Equal(t, "UNAVAILABLE", Code(w.StartRun(ctx, client.RunStartInput{Factory: "bank", Policy: "payments", Task: "Pay"})))

	restart(w, func() { require.NoError(t, os.Rename(database+".right", database)) })
	w.Claim("clerk")
}

func TestAMovedDatabaseRefusesToServeAndItsCopiesAreHeld(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, payments)
	ctx, left := t.Context(), w.Deployment.Config
	w.Place("a w/file", "b w/file")
	moveOut := func() {
		w.Deployment.Config.DatabaseURL = testenv.Postgres(t, nil)
		Must(w.Deployment.Config.Move(ctx))(t)
	}
	restart(w, moveOut)
	w.Claim("clerk")
	_, err := server.Open(ctx, left)
	require.ErrorIs(t, err, restore.ErrMoved)

	wayBack := server.Config{DataDir: filepath.Join(t.TempDir(), "back")}
	require.NoError(t, left.Backup(ctx, wayBack.DataDir))
	Must(wayBack.ReviewRestore(ctx))(t)

	restart(w, moveOut)
	require.Equal(t, "UNAVAILABLE", Code(w.ClaimRun(ctx, client.RunClaimInput{Factory: "bank", Queue: "clerk"})))
}

func TestOnlyItsOwnerCanReadTheDataFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	w := NewWorld(t, SQLite, payments)
	config, backup := w.Deployment.Config, filepath.Join(t.TempDir(), "monday")
	requirePrivate := func(folder string) {
		for _, entry := range Must(os.ReadDir(folder))(t) {
			require.Equal(t, "-rw-------", Must(entry.Info())(t).Mode().String(), entry.Name())
		}
	}
	requirePrivate(config.DataDir)
	restart(w, func() { require.NoError(t, os.Chmod(filepath.Join(config.DataDir, "andon.db"), 0o644)) })
	requirePrivate(config.DataDir)
	require.NoError(t, config.Backup(t.Context(), backup))
	requirePrivate(backup)
}

func TestADamagedNoteOfWhatWasSeenIsRefusedAtEveryStart(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Start(t).Stop()
		d.Start(t).Stop()
		notes := Must(filepath.Glob(filepath.Join(d.Config.DataDir, "seen-*.json")))(t)
		require.Len(t, notes, 1)
		require.NoError(t, os.WriteFile(notes[0], []byte(`{"events":["event_1"],"at":"bad"}`), 0o600))
		for range 2 {
			_, err := server.Open(t.Context(), d.Config)
			require.ErrorContains(t, err, "delete it if you are sure")
		}
	})
}
