package notify_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func TestAWebhookGetsTheEventsThatItChose(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		ctx, chosen := t.Context(), []string{"order.completed", "action.approved"}
		hook, plain, elsewhere := listen(t, status(500)), listen(t), listen(t)
		w := NewWorld(t, backend, shop, hook.as(notify.Webhook, routed(notify.Route{Events: chosen})), plain.as(notify.Webhook),
			elsewhere.as(notify.Webhook, routed(notify.Route{Events: chosen, Factories: []string{"bank"}})))
		orderID := w.Place("a w/code")
		w.Claim("coder").Complete("")
		w.Advance(0)
		w.Advance(5 * time.Second)
		require.Len(t, hook.requests, 2)
		failed, again := <-hook.requests, <-hook.requests
		require.Equal(t, failed.Get("webhook-id"), again.Get("webhook-id"))
		done := verified(t, again)
		require.Equal(t, []string{"order.completed", orderID, w.Server.URL + "/factories/shop/orders/" + orderID}, []string{done.Type, done.Data.ID, done.Data.URL})

		started := Must(w.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "p", Task: "Pay Zebedee"}))(t)
		Must(w.WithToken(started.Credential).Propose(ctx, client.Action{Name: "pay", Arguments: json.RawMessage(`{"to":"Zebedee"}`)}, client.ProposeOptions{}))(t)
		run := Must(w.Run(ctx, started.ID))(t)
		Must(w.ApproveRun(ctx, client.RunApproveInput{RunID: run.ID, ActionDigest: run.HeldProposal.ActionDigest}))(t)
		w.Advance(0)
		require.Equal(t, []int{1, 1, 0}, []int{len(hook.requests), len(plain.requests), len(elsewhere.requests)})
		require.Equal(t, "inbox.opened", verified(t, <-plain.requests).Type)
		approved := <-hook.requests
		require.Equal(t, "action.approved", verified(t, approved).Type)
		require.Contains(t, string(approved.body), `"author":"owner"`)
		require.NotContains(t, string(approved.body), "Zebedee")
	})
}

func TestAFaultyChoiceOfEventsIsRefused(t *testing.T) {
	t.Parallel()
	read := func(keys string) error {
		_, err := server.ReadSettings([]byte("notify: [{urlEnv: URL, secretEnv: SECRET, " + keys + "}]"))
		return err
	}
	require.NoError(t, read("format: webhook, events: [inbox.opened, order.completed]"))
	require.ErrorContains(t, read("format: webhook, events: [order.complete]"), `did you mean "order.completed"?`)
	require.ErrorContains(t, read("format: webhook, events: []"), "name at least one")
	require.ErrorContains(t, read("format: ntfy, events: [order.completed]"), "only for a webhook")
}
