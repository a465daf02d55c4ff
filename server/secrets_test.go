package server_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

// everythingStored returns every value in every table.
func everythingStored(t *testing.T, d *Deployment) string {
	t.Helper()
	driver, source, listTables := "postgres", d.Config.DatabaseURL, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
	if source == "" {
		driver, source, listTables = "sqlite", filepath.Join(d.Config.DataDir, "andon.db"), "SELECT name FROM sqlite_master WHERE type = 'table'"
	}
	db := Must(sql.Open(driver, source))(t)
	defer func() { require.NoError(t, db.Close()) }()
	values := func(query string) (all []string) {
		rows := Must(db.QueryContext(t.Context(), query))(t)
		for rows.Next() {
			row := make([]any, len(Must(rows.Columns())(t)))
			for i := range row {
				row[i] = new(sql.NullString)
			}
			require.NoError(t, rows.Scan(row...))
			for _, value := range row {
				all = append(all, value.(*sql.NullString).String)
			}
		}
		require.NoError(t, rows.Err())
		return all
	}
	var stored []string
	for _, table := range values(listTables) {
		stored = append(stored, values("SELECT * FROM "+table)...)
	}
	return fmt.Sprint(stored)
}

func TestAProvidersKeyGoesOnlyToThatProvider(t *testing.T) {
	const key = "sk-test-0123456789abcdefghij"
	Each(t, func(t *testing.T, backend Backend) {
		keyed, other := llmtest.Start(t, llm.OpenAIResponses), llmtest.Start(t, llm.OpenAIChat)
		keyed.Reply(llmtest.Status(http.StatusUnauthorized, `{"error":{"code":"invalid_api_key","message":"Incorrect key: `+key+`"}}`))
		other.Reply(llmtest.Refusal("No."))
		var log bytes.Buffer
		definition := shop + "model: [keyed/a, other/b]\nagents: {chief: {instructions: Help.}}\nsupervisor: {agent: chief}\n"
		w := NewWorld(t, backend, definition, func(d *Deployment) {
			provider := keyed.Provider()
			provider.APIKeyEnv = "KEYED_KEY"
			d.Config.Settings.Models.Providers = map[string]llm.Provider{"keyed": provider, "other": other.Provider()}
			d.Config.Getenv = func(name string) string { return map[string]string{"KEYED_KEY": key}[name] }
			d.Config.Settings.ReadableEvidence = true
			d.Config.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		})
		w.Place("a docs/write")
		w.Claim("writer").Fail("RUNTIME_ERROR")
		w.Server.Stop()

		require.Equal(t, "Bearer "+key, keyed.Calls()[0].Header.Get("Authorization"))
		require.NotContains(t, fmt.Sprint(other.Calls()[0].Header, string(other.Calls()[0].Body)), key)
		stored := everythingStored(t, w.Deployment)
		require.Contains(t, stored, "Incorrect key")
		require.NotContains(t, stored+log.String(), key)
	})
}

func TestRevokingAWorkersTokenEndsItsRunCredentials(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write")
		made := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "box", Role: "WORKER"}))(t)
		lease := Must(w.WithToken(made.Secret).ClaimRun(t.Context(), client.RunClaimInput{Factory: w.Factory, Queue: "writer"}))(t)
		beat := func() string {
			return Code(w.WithToken(lease.Credential).Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: lease.Run.ID}))
		}
		require.Empty(t, beat())
		Must(w.RevokeToken(t.Context(), made.Token.ID))(t)
		require.Equal(t, "UNAUTHENTICATED", beat())
	})
}
