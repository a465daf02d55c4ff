package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
workflows:
  build:
    intakes: [make]
    stations:
      make: {queue: maker, next: done}
`

// startShop returns the owner of a new server that has the factory "shop".
func startShop(t *testing.T, backend Backend) (owner *client.Client, token string) {
	t.Helper()
	server := Start(t, backend)
	owner = Must(client.New(server.URL, server.OwnerToken))(t)
	Must(owner.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop}))(t)
	return owner, server.OwnerToken
}

func placeOrder(t *testing.T, api *client.Client, titles ...string) client.WorkOrder {
	t.Helper()
	input := client.WorkOrderCreateInput{Factory: "shop", Goal: "Stock the shelves"}
	for _, title := range titles {
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: title, Title: title, Intake: "build/make"})
	}
	return Must(api.CreateWorkOrder(t.Context(), input))(t)
}

func TestListsRunAcrossPages(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		api, _ := startShop(t, backend)
		var keys, listed []string
		for i := range 120 {
			keys = append(keys, fmt.Sprintf("item-%03d", i))
		}
		order := placeOrder(t, api, keys...)
		for item, err := range api.WorkOrderItems(t.Context(), order.ID) {
			require.NoError(t, err)
			listed = append(listed, item.Key)
		}
		require.Equal(t, keys, listed)
	})
}

func TestAFailedRunCanBeTracedToAPersonsDecision(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		ctx := t.Context()
		api, _ := startShop(t, backend)
		cursor := Must(api.FeedCursor(ctx))(t)
		placeOrder(t, api, "kettle")
		lease := Must(api.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "maker"}))(t)
		Must(api.WithToken(lease.Credential).FailRun(ctx, client.RunFailInput{RunID: lease.Run.ID, Code: "CHECK_FAILED"}))(t)

		next := watch(t, api, client.WatchOptions{Feeds: []client.Feed{client.FeedInbox}, After: cursor})
		event := Must(next())(t)
		decision := Must(api.Decision(ctx, event.Entry.Decision.ID))(t)
		require.Equal(t, client.TierPerson, decision.Tier)
		require.Equal(t, client.TierFactory, decision.Parent.Tier)

		card := Must(api.Card(ctx, decision.Card.ID))(t)
		require.Equal(t, client.CardStatusStuck, card.Status)
		runs := Must(client.Collect(api.CardRuns(ctx, card.ID)))(t)
		require.Len(t, runs, 1)
		require.Equal(t, "CHECK_FAILED", runs[0].FailureCode)
	})
}

func TestRefusalsCarryTheirCodeAndFaults(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		ctx := t.Context()
		api, _ := startShop(t, backend)

		_, err := api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: shop + "loopLimit: never\n"})
		var refusal *client.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, client.CodeInvalidInput, refusal.Code)
		require.Len(t, refusal.Faults, 1)
		require.Equal(t, 9, refusal.Faults[0].Line)
		require.False(t, client.Temporary(err))

		_, err = api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: shop, ExpectedVersion: new(0)})
		require.Equal(t, client.CodeConflict, client.CodeOf(err), "a zero that was set is sent")
		_, err = api.Card(ctx, placeOrder(t, api, "kettle").ID)
		require.Equal(t, client.CodeNotFound, client.CodeOf(err))
		_, err = api.WithToken("wrong").Me(ctx)
		require.Equal(t, client.CodeUnauthenticated, client.CodeOf(err))

		_, err = api.AskForClarification(ctx, "Am I a run?")
		require.Equal(t, client.CodeForbidden, client.CodeOf(err))
		require.NotEmpty(t, err.Error())
	})
}

func TestATokenDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	redirector := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer redirector.Close()

	api := Must(client.New(redirector.URL, "secret"))(t)
	_, err := api.Me(t.Context())
	require.ErrorContains(t, err, "answered 307")
	require.False(t, followed.Load())
}

func TestAProxysFailureIsTemporary(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<html>no upstream</html>", http.StatusBadGateway)
	}))
	defer proxy.Close()
	api := Must(client.New(proxy.URL, "secret"))(t)
	_, err := api.Me(t.Context())
	require.True(t, client.Temporary(err))
}
