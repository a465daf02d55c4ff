package server_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/access"
	. "github.com/andon/andon/internal/test/servertest"
)

func scrape(t *testing.T, w *World, token string) string {
	t.Helper()
	request := Must(http.NewRequestWithContext(t.Context(), http.MethodGet, w.Server.URL+"/metrics", nil))(t)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { require.NoError(t, response.Body.Close()) }()
	return string(Must(io.ReadAll(response.Body))(t))
}

func TestMetricsDescribeTheWorkThatTheTokenReaches(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a docs/write", "b docs/write", "c docs/write")
		held := w.Claim("writer")
		Must(held.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: held.ID, Usage: &client.UsageInput{InputTokens: new(int64(70)), Cost: "0.25"}}))(t)
		held.Fail("RUNTIME_ERROR")
		w.Advance(90 * time.Second)
		w.Apply(strings.Replace(shop, "name: shop", "name: other", 1))
		call{route: "POST /api/v1/agent/attempts"}.to(t, w.Server)

		all := scrape(t, w, secretOf(t, w, client.TokenRoleViewer))
		for _, line := range []string{
			`andon_inbox_entries{factory="shop"} 1`, `andon_inbox_oldest_age_seconds{factory="shop"} 90`, `andon_inbox_entries{factory="other"} 0`,
			`andon_decisions_total{factory="shop",rung="WORKFLOW"} 1`, `andon_decisions_open{factory="shop",rung="WORKFLOW"} 0`,
			`andon_decisions_open{factory="shop",rung="PERSON"} 1`, `andon_queue_depth{factory="shop",queue="writer"} 2`,
			`andon_tokens_total{direction="input",factory="shop"} 70`, `andon_cost_total{factory="shop"} 0.25`,
			`andon_gate_duration_seconds_count{code="401",operation="attempt"} 1`,
		} {
			require.Contains(t, all, "\n"+line+"\n")
		}
		require.Contains(t, all, "\nandon_feed_lag_seconds ")
		require.NotContains(t, all, `direction="output"`, "what was never reported is not zero")

		limited := scrape(t, w, secretOf(t, w, client.TokenRoleViewer, "other"))
		require.Contains(t, limited, `factory="other"`)
		require.NotContains(t, limited, "shop")
		require.NotContains(t, limited, "andon_gate")
		call{route: "GET /metrics"}.to(t, w.Server).require(t, 401, "UNAUTHENTICATED")
		call{route: "GET /metrics", token: secretOf(t, w, client.TokenRoleWorker)}.to(t, w.Server).require(t, 403, "FORBIDDEN")
	})
}

func TestAnIdempotencyKeyIsKeptForItsRetentionAndNoLonger(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		order := client.WorkOrderCreateInput{
			Factory: "shop", Goal: "Write", IdempotencyKey: "k", Items: []client.WorkOrderItemInput{{Key: "a", Title: "A", Intake: "docs/write"}},
		}
		sendAfter := func(wait time.Duration) string {
			w.Advance(wait)
			require.NoError(t, access.PruneIdempotencyKeys(t.Context(), w.Server.Engine().Store, 24*time.Hour))
			return Must(w.CreateWorkOrder(t.Context(), order))(t).ID
		}
		first := sendAfter(0)
		require.Equal(t, first, sendAfter(23*time.Hour))
		require.NotEqual(t, first, sendAfter(2*time.Hour))
	})
}
