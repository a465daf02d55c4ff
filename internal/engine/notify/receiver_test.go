package notify_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/notify"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func TestReceiversAreRead(t *testing.T) {
	t.Parallel()
	require.Equal(t, []notify.Config{
		{Format: notify.Webhook, URL: "https://ops.example.com/andon", SecretEnv: "HOOK_SECRET"},
		{Name: "team", Format: notify.Slack, URLEnv: "SLACK_URL", Timeout: 5 * time.Second},
		{Format: notify.Ntfy, URLEnv: "NTFY_URL", Interval: 5 * time.Minute, Route: notify.Route{
			Factories: []string{"shop"}, Kinds: []domain.InboxKind{domain.InboxPausedRun, domain.InboxDispatch},
		}},
	}, Must(server.ReadSettings([]byte(`notify:
  - {format: webhook, url: "https://ops.example.com/andon", secretEnv: HOOK_SECRET}
  - {name: team, format: Slack, urlEnv: SLACK_URL, timeout: 5s}
  - {format: ntfy, urlEnv: NTFY_URL, interval: 5m, factories: shop, kinds: [paused-run, DISPATCH]}
`)))(t).Notify)
}

func TestEachFaultyReceiverIsNamedWithoutItsSecret(t *testing.T) {
	t.Parallel()
	_, err := server.ReadSettings([]byte(`notify:
  - {format: email, url: "https://a.example/hunter2"}
  - {format: webhook, url: "https://b.example/hunter2"}
  - {format: webhook, url: "https://c.example", secretEnv: whsec_hunter2}
  - {format: slack, urlEnv: "https://d.example/hunter2"}
  - {format: slack, url: "e.example/hunter2"}
  - {format: slack, url: "https://f.example", secretEnv: SECRET}
  - {format: ntfy}
  - {format: ntfy, url: "https://g.example/hunter2"}
  - {format: ntfy, url: "https://g.example/hunter2"}
`))
	require.Error(t, err)
	var lines []int
	for _, found := range fault.As(err).Faults {
		lines = append(lines, found.Line)
		require.NotContains(t, found.Message, "hunter2")
	}
	require.Equal(t, []int{2, 3, 4, 5, 6, 7, 8, 10}, lines)
}

func TestAServerDoesNotStartWithAReceiverThatCannotWork(t *testing.T) {
	t.Parallel()
	for want, env := range map[string]map[string]string{
		"URL is not set":                   {"SECRET": secret},
		"URL must be an http or https URL": {"URL": "hunter2", "SECRET": secret},
		"SECRET is not set":                {"URL": "https://a.example/hunter2"},
		"SECRET must be whsec_":            {"URL": "https://a.example", "SECRET": "hunter2"},
	} {
		d := Deploy(t, SQLite)
		d.Config.Settings.Notify = []notify.Config{{Format: notify.Webhook, URLEnv: "URL", SecretEnv: "SECRET"}}
		d.Config.Getenv = func(name string) string { return env[name] }
		_, err := server.Open(t.Context(), d.Config)
		require.ErrorContains(t, err, "notify[0] cannot be used: "+want)
		finding := diagnose(t, d)
		require.Contains(t, finding.Detail, want)
		require.NotContains(t, fmt.Sprint(err, finding), "hunter2")
	}
}
