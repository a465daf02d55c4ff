package notify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func routed(route notify.Route) func(*notify.Config) {
	return func(config *notify.Config) { config.Route = route }
}

func TestAReceiverIsToldOnlyOfItsFactoriesAndKinds(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		all, bank, decisions, neither := listen(t), listen(t), listen(t), listen(t)
		banks, deciding := []string{"bank"}, []domain.InboxKind{domain.InboxDecision}
		w := NewWorld(t, backend, shop, all.as(notify.Webhook),
			bank.as(notify.Webhook, routed(notify.Route{Factories: banks})),
			decisions.as(notify.Webhook, routed(notify.Route{Kinds: deciding})),
			neither.as(notify.Webhook, routed(notify.Route{Factories: banks, Kinds: deciding})))
		w.Apply(strings.Replace(shop, "name: shop", "name: bank", 1))
		ask(t, w.Client, "Which branch?")
		inBank := Must(w.StartRun(t.Context(), client.RunStartInput{Factory: "bank", Policy: "p", Task: "Look"}))(t)
		Must(w.WithToken(inBank.Credential).AskForClarification(t.Context(), "Which account?"))(t)
		w.Place("a w/code")
		Must(w.RevokeRun(t.Context(), w.Claim("coder").ID))(t)
		w.Advance(0)

		require.Equal(t, []int{3, 1, 1, 0}, []int{len(all.requests), len(bank.requests), len(decisions.requests), len(neither.requests)})
		require.Equal(t, inBank.ID, verified(t, <-bank.requests).Data.RunID)
		require.Equal(t, "DECISION", verified(t, <-decisions.requests).Data.Kind)
	})
}

func TestEveryKindCanBeRoutedAndAFaultyRouteIsRefused(t *testing.T) {
	t.Parallel()
	read := func(keys string) error {
		_, err := server.ReadSettings([]byte("notify: [{format: slack, urlEnv: URL, " + keys + "}]"))
		return err
	}
	for _, kind := range client.InboxKindValues() {
		require.NoError(t, read("kinds: "+string(kind)), "add it to inbox.Kinds")
	}
	require.ErrorContains(t, read("kinds: [pasued-run]"), `did you mean "paused_run"?`)
	require.ErrorContains(t, read("kind: decision"), `did you mean "kinds"?`)
	require.ErrorContains(t, read("kinds: []"), "name at least one")
	require.ErrorContains(t, read(`factories: "shop, bank"`), "factories")
}

func TestTheDoctorNamesAFactoryThatARouteMisspells(t *testing.T) {
	t.Parallel()
	w := NewWorld(t, SQLite, shop, listen(t).as(notify.Slack, routed(notify.Route{Factories: []string{"shpo"}})))
	finding := diagnose(t, w.Deployment)
	require.False(t, finding.OK)
	require.Contains(t, finding.Detail, `"shpo", which has not been applied; did you mean "shop"?`)
}
