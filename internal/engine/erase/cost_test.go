package erase_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestErasureAndRetentionReadNoTableWhole(t *testing.T) {
	t.Parallel()
	var (
		mu      sync.Mutex
		queries []string
	)
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Settings.WorkRetention = time.Hour }, OnStatement(func(query string) {
		mu.Lock()
		defer mu.Unlock()
		queries = append(queries, query)
	}))
	id, mailer := finished(t, w, marker), start(t, w, "money", marker)
	mailer.begin(action("mail"))
	w.Grant(client.GrantCreateInput{RunID: mailer.id, Scope: client.GrantScopeRun})
	Must(w.RevokeRun(t.Context(), mailer.id))(t)
	w.Advance(time.Hour)
	mu.Lock()
	queries = nil
	mu.Unlock()

	Must(w.WorkOrderErasurePlan(t.Context(), id))(t)
	require.NoError(t, w.Server.Engine().Erase.Tend(t.Context()))
	require.Equal(t, 4, erasures(t, w))
	mu.Lock()
	sent := slices.Clone(queries[:len(queries)-1])
	mu.Unlock()

	for _, query := range sent {
		if !strings.HasPrefix(query, "SELECT") || !strings.Contains(query, "?") && !strings.Contains(query, "erasing") {
			continue
		}
		steps := Must(w.Server.Engine().Store.Read.QueryContext(t.Context(), "EXPLAIN QUERY PLAN "+strings.ReplaceAll(query, "?", "1")))(t)
		for steps.Next() {
			var (
				ignored int
				step    string
			)
			require.NoError(t, steps.Scan(&ignored, &ignored, &ignored, &step))
			// That index holds only the erasures that are under way.
			require.False(t, strings.HasPrefix(step, "SCAN") && !strings.HasSuffix(step, "_erased_at"), "%s\n%s", query, step)
		}
		require.NoError(t, steps.Err())
	}
}

// BenchmarkErase erases an order whose items each made a payment and printed 4 KB, while another run goes on acting.
// Run it with -benchtime 1x.
func BenchmarkErase(b *testing.B) {
	for _, backend := range []Backend{SQLite, Postgres} {
		for _, items := range []int{10, 1000} {
			b.Run(fmt.Sprint(backend, "/", items), func(b *testing.B) {
				server := Start(b, backend)
				api := Must(client.New(server.URL, server.OwnerToken))(b)
				Must(api.ApplyFactory(b.Context(), client.FactoryApplyInput{Definition: shop}))(b)
				var longest time.Duration
				for round := 0; b.Loop(); round++ {
					b.StopTimer()
					id := paidOrder(b, api, round, items)
					stop := actMeanwhile(b, api)
					b.StartTimer()
					Must(api.EraseWorkOrder(b.Context(), id))(b)
					longest = max(longest, stop())
				}
				b.ReportMetric(float64(longest.Milliseconds()), "ms-longest-other-request")
			})
		}
	}
}

func paidOrder(b *testing.B, api *client.Client, round, items int) string {
	ctx, text := b.Context(), strings.Repeat(marker+" ", 100)
	order := client.WorkOrderCreateInput{Factory: "shop", Goal: marker}
	for i := range items {
		order.Items = append(order.Items, client.WorkOrderItemInput{Key: fmt.Sprint("k", i), Title: marker, Intake: "docs/pay", Input: object("of", text)})
	}
	id := Must(api.CreateWorkOrder(ctx, order))(b).ID
	for i := range items {
		lease := Must(api.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "payer"}))(b)
		run := api.WithToken(lease.Credential)
		options := client.ProposeOptions{Claim: true, Observation: &client.ObservationInput{Text: text}}
		paid := Must(run.Propose(ctx, action("pay", "invoice", fmt.Sprint(marker, round, "-", i)), options))(b)
		Must(run.SendReceipt(ctx, paid.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: object("said", marker)}))(b)
		Must(run.CompleteRun(ctx, client.RunCompleteInput{RunID: lease.Run.ID, Artifacts: object("summary", text), Log: &client.LogBatchInput{Text: strings.Repeat(text+"\n", 4)}}))(b)
	}
	return id
}

// actMeanwhile has a run send one request after another. Stopping it returns how long the slowest took.
func actMeanwhile(b *testing.B, api *client.Client) (stop func() time.Duration) {
	started := Must(api.StartRun(b.Context(), client.RunStartInput{Factory: "shop", Policy: "money", Task: "Look"}))(b)
	acting, cancel := context.WithCancel(b.Context())
	longest := make(chan time.Duration)
	go func() {
		var most time.Duration
		for i := 0; acting.Err() == nil; i++ {
			began := time.Now()
			if _, err := api.WithToken(started.Credential).Propose(b.Context(), action("look", "at", fmt.Sprint(i)), client.ProposeOptions{}); err != nil {
				b.Error(err)
			}
			most = max(most, time.Since(began))
		}
		longest <- most
	}()
	return func() time.Duration {
		cancel()
		return <-longest
	}
}
