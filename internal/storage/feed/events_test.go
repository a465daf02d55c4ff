package feed_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestOrdersRunsAndFactoriesAreFollowedAndResumed(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, start := t.Context(), now(t, w.Client)
		id := w.Place("a docs/write")
		Must(w.PauseWorkOrder(ctx, id))(t)
		Must(w.ResumeWorkOrder(ctx, id))(t)
		Must(w.SetWorkOrderBudget(ctx, client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Runs: new(9)}}))(t)
		w.Claim("writer").Fail("RUNTIME_ERROR")
		w.Decide("RETRY")
		held := w.Claim("writer")
		held.Ask("Which edition?")
		held.Clarify("The second.")
		held.Complete("")
		Must(w.PauseFactory(ctx, "shop"))(t)
		w.Apply(shop + "# A new version.\n")
		Must(w.PauseAll(ctx))(t)

		orders := subscribe(t, w.Client, client.FeedOrders, start)
		orders.expect("OPENED order.created", "UPDATED order.paused")
		subscribe(t, w.Client, client.FeedOrders, orders.cursor).expect("UPDATED order.resumed", "UPDATED order.budgeted", "SETTLED order.completed")
		subscribe(t, w.Client, client.FeedRuns, start).expect(
			"OPENED run.started", "SETTLED run.stopped", "OPENED run.started", "UPDATED run.stopped", "UPDATED run.recovered", "SETTLED run.completed")
		subscribe(t, w.Client, client.FeedFactories, start).expect("UPDATED factory.paused", "UPDATED definition.applied", "UPDATED all.paused")
	})
}

func TestATokenFollowsOnlyItsFactories(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: bank", 1))
		ctx, start, banker := t.Context(), now(t, w.Client), w.Token(client.TokenRoleViewer, "bank")
		for _, name := range []string{"shop", "bank"} {
			Must(open(ctx, w.Client, name, "a"))(t)
			Must(w.ClaimRun(ctx, client.RunClaimInput{Factory: name, Queue: "writer"}))(t)
			Must(w.PauseFactory(ctx, name))(t)
		}
		first := func(feed client.Feed) client.FeedEvent {
			event, err, _ := subscribe(t, banker, feed, start).next()
			require.NoError(t, err)
			return event
		}
		require.Equal(t, []string{"bank", "bank", "bank"},
			[]string{first(client.FeedOrders).WorkOrder.Factory.Name, first(client.FeedRuns).Run.Factory.Name, first(client.FeedFactories).Factory.Name})
	})
}

const gated = `{format: 1, name: shop, policies: {p: {actions: {pay: {effect: transaction}}, rules: [{allow: "true"}]}},
  workflows: {docs: {intakes: [write], stations: {write: {queue: writer, policy: p, next: done}}}}}`

func TestReceiptsAreInTheFeedWhileAFollowerCouldResumeAndShowNothingErased(t *testing.T) {
	EachWorld(t, gated, func(t *testing.T, w *World) {
		ctx, start := t.Context(), now(t, w.Client)
		work := func(payee string) (orderID string) {
			orderID = w.Place("a docs/write")
			held := w.Claim("writer")
			held.Report(held.Begin(client.Action{Name: "pay", Arguments: json.RawMessage(`{"to":"` + payee + `"}`)}), client.ReceiptStatusSucceeded)
			held.Complete("")
			return orderID
		}
		work("Ada")
		runs := subscribe(t, w.Client, client.FeedRuns, start)
		runs.expect("OPENED run.started", "SETTLED run.completed")
		runs.leave()

		w.Advance(29 * 24 * time.Hour)
		orderID := work("Zebedee")
		receipt := func() string {
			resumed := subscribe(t, w.Client, client.FeedRuns, runs.cursor)
			resumed.expect("OPENED run.started")
			event, err, _ := resumed.next()
			require.NoError(t, err)
			require.Equal(t, client.ReceiptStatusSucceeded, event.Receipt.Status)
			resumed.expect("SETTLED run.completed")
			resumed.leave()
			return string(Must(json.Marshal(event))(t))
		}
		require.Contains(t, receipt(), "Zebedee")
		Must(w.EraseWorkOrder(ctx, orderID))(t)
		require.NotContains(t, receipt(), "Zebedee")

		w.Advance(32 * 24 * time.Hour)
		later := now(t, w.Client)
		work("Bo")
		subscribe(t, w.Client, client.FeedRuns, later).expect("OPENED run.started", "SETTLED run.completed")
	})
}

func TestAQuietFeedKeepsItsCursorWhileOthersArePruned(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Apply(strings.Replace(shop, "name: shop", "name: bank", 1))
		ctx, start := t.Context(), now(t, w.Client)
		merged := client.WatchOptions{Feeds: []client.Feed{client.FeedCards, client.FeedAlerts}, After: start}
		watch := subscribeWith(t, w.Client, merged)
		watch.expect(mustOpen(t, w.Client, "a")...)
		watch.leave()
		w.Advance(2 * time.Minute)
		require.NoError(t, w.Server.Engine().Hub.Prune(ctx, time.Minute))

		// An ended subscription is told at once, so the alerts' would show before the second card.
		merged.After = watch.cursor
		watch = subscribeWith(t, w.Client, merged)
		watch.expect(mustOpen(t, w.Client, "b")...)
		watch.expect(mustOpen(t, w.Client, "c")...)

		inBank := subscribeWith(t, w.Client, client.WatchOptions{Feeds: []client.Feed{client.FeedCards}, Factory: "bank", After: start})
		inBank.expect(Must(open(ctx, w.Client, "bank", "d"))(t)...)
		subscribe(t, w.Client, client.FeedCards, start).expectRefusal(client.CodeCursorExpired)
	})
}

func TestAnOpenSubscriptionHasTheReceiptsOfANewFactory(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		runs := subscribe(t, w.Client, client.FeedRuns, now(t, w.Client))
		w.Place("a docs/write")
		w.Claim("writer")
		runs.expect("OPENED run.started")

		w.Factory = w.Apply(strings.Replace(gated, "name: shop", "name: bank", 1)).Name
		w.Place("b docs/write")
		held := w.Claim("writer")
		held.Report(held.Begin(client.Action{Name: "pay", Arguments: json.RawMessage(`{}`)}), client.ReceiptStatusSucceeded)
		runs.expect("OPENED run.started", "UPDATED receipt.recorded")
	})
}
