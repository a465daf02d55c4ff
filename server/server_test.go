package server_test

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
	"github.com/andon/andon/server"
)

func TestOnlyTheFirstStartMakesAnOwnerToken(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Config.OwnerToken = ""
		first := d.Start(t)
		first.Stop()
		second := d.Start(t)
		require.Empty(t, second.FirstOwnerToken())
		owner := Must(client.New(second.URL, first.FirstOwnerToken()))(t)
		require.Equal(t, client.TokenRoleOwner, Must(owner.Me(t.Context()))(t).Role)
	})
}

func TestAGivenOwnerTokenWorksUntilItIsRevoked(t *testing.T) {
	const given = "any thirty-two characters do: é."
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Config.OwnerToken = strings.TrimSuffix(given, ".")
		_, err := server.Open(t.Context(), d.Config)
		require.ErrorContains(t, err, "at least 32")

		d.Config.OwnerToken = given + "\n" // As read from a file.
		first := d.Start(t)
		require.Empty(t, first.FirstOwnerToken())
		owner := Must(client.New(first.URL, given))(t)
		Must(owner.RevokeToken(t.Context(), Must(client.Collect(owner.Tokens(t.Context())))(t)[0].ID))(t)
		first.Stop()
		call{route: "POST /graphql", token: given, body: whoAmI}.to(t, d.Start(t)).require(t, http.StatusUnauthorized, "UNAUTHENTICATED")
	})
}

func TestReplicasStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t, nil)
	require.Equal(t, map[string]int{"made the owner token": 1, "joined": 3}, Race(4, func(int) string {
		replica, err := server.Open(t.Context(), server.Config{DataDir: t.TempDir(), DatabaseURL: database})
		if err == nil {
			err = replica.Close()
		}
		switch {
		case err != nil:
			return err.Error()
		case replica.FirstOwnerToken() != "":
			return "made the owner token"
		default:
			return "joined"
		}
	}))
}

func TestAServerThatLostItsDatabaseIsAliveButNotReady(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Config.Logger = slog.New(slog.DiscardHandler)
		WithEngine(func(config *engine.Config) { config.Store.ManualJobs = true })(d)
		replica := d.Start(t)
		require.NoError(t, replica.Engine().Store.Close())

		call{route: "GET /healthz"}.to(t, replica).require(t, http.StatusOK, "")
		call{route: "GET /readyz"}.to(t, replica).require(t, http.StatusServiceUnavailable, "UNAVAILABLE")
		failed := call{route: "POST /graphql", token: replica.OwnerToken, body: whoAmI}.to(t, replica)
		failed.require(t, http.StatusInternalServerError, "INTERNAL")
		require.NotContains(t, failed.body, "sql", "the cause goes to the log only")
	})
}

// longPoll starts a claim that waits for a minute, and returns once the server has looked for work.
func longPoll(t *testing.T, w *World, token string) (replica *Server, code <-chan string) {
	t.Helper()
	looking, look := context.WithCancel(t.Context())
	t.Cleanup(look)
	OnStatement(func(query string) {
		if strings.Contains(query, "available_at") {
			look()
		}
	})(w.Deployment)
	replica, as := w.Replica()
	ended := make(chan string, 1)
	go func() {
		ended <- Code(as.WithToken(token).ClaimRun(t.Context(), client.RunClaimInput{Factory: "shop", Queue: "writer", WaitSeconds: 60}))
	}()
	<-looking.Done()
	return replica, ended
}

func TestShutdownAnswersLongPolls(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		replica, code := longPoll(t, w, w.Server.OwnerToken)
		replica.Stop()
		require.Empty(t, <-code)
	})
}

func TestRevocationEndsALongPoll(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		worker := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "worker", Role: client.TokenRoleWorker}))(t)
		replica, code := longPoll(t, w, worker.Secret)
		revoker := w.Client
		if w.Deployment.Redis == nil { // Only Redis joins replicas.
			revoker = Must(client.New(replica.URL, replica.OwnerToken))(t)
		}
		Must(revoker.RevokeToken(t.Context(), worker.Token.ID))(t)
		require.Equal(t, "UNAUTHENTICATED", <-code)
	})
}
