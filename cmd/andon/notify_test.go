//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const (
	hookSecret  = "whsec_YW4gZXhhbXBsZSBrZXkgb2YgMjQrIGJ5dGVz"
	conformance = "../../internal/test/conformance"
)

type notification struct {
	Secret  string            `json:"secret"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// unreliableHook fails until it is mended, and from then on passes on what it gets.
type unreliableHook struct {
	fail              http.HandlerFunc
	mended            atomic.Bool
	failed, delivered chan notification
}

func (h *unreliableHook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	got := notification{Secret: hookSecret, Headers: map[string]string{}, Body: string(body)}
	for name := range r.Header {
		got.Headers[name] = r.Header.Get(name)
	}
	if h.mended.Load() {
		h.delivered <- got
		return
	}
	h.failed <- got
	h.fail(w, r)
}

func TestNotificationsSurviveAKilledServerAndPassTheReferenceVerifier(t *testing.T) {
	node := testenv.Node(t, conformance)
	servertest.Each(t, func(t *testing.T, backend servertest.Backend) {
		u, stores := newUser(t), servertest.Deploy(t, backend).Config
		u.env = []string{"ANDON_DATABASE_URL=" + stores.DatabaseURL, "ANDON_OWNER_TOKEN=" + ownerToken, "HOOK_SECRET=" + hookSecret}
		// At the kill, one delivery is in flight and the other waits for its retry.
		hooks, config := []*unreliableHook{
			{fail: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
			{fail: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }},
		}, "notify:\n"
		for i, hook := range hooks {
			hook.failed, hook.delivered = make(chan notification, 100), make(chan notification, 100)
			receiver := httptest.NewServer(hook)
			t.Cleanup(receiver.Close)
			u.env = append(u.env, fmt.Sprintf("HOOK_%d=%s/hunter2", i, receiver.URL))
			config += fmt.Sprintf("  - {format: webhook, urlEnv: HOOK_%d, secretEnv: HOOK_SECRET, timeout: 3s}\n", i)
		}
		require.NoError(t, os.WriteFile(filepath.Join(u.dir, "andon.yaml"), []byte(config), 0o600))

		server := u.start("serve", "--listen", "127.0.0.1:0", "--config", "andon.yaml")
		api := servertest.Must(client.New(server.log.Await(t, listening), ownerToken))(t)
		acme := servertest.Must(os.ReadFile("../../examples/acme.yaml"))(t)
		servertest.Must(api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: string(acme)}))(t)
		started, err := api.StartRun(t.Context(), client.RunStartInput{Factory: "acme", Policy: "payments", Task: "Pay"})
		require.NoError(t, err)
		servertest.Must(api.WithToken(started.Credential).AskForClarification(t.Context(), "Pay 250 € to <Müller & Söhne>? 🧵"))(t)
		tried := []notification{<-hooks[0].failed, <-hooks[1].failed}
		server.log.Await(t, "answered 502")
		server.Kill()
		require.Error(t, server.Wait())
		require.NotContains(t, server.log.String(), "hunter2")

		for _, hook := range hooks {
			hook.mended.Store(true)
		}
		url := u.start("serve", "--listen", "127.0.0.1:0", "--config", "andon.yaml").log.Await(t, listening)
		for i, hook := range hooks {
			got := <-hook.delivered
			require.Equal(t, tried[i].Headers["Webhook-Id"], got.Headers["Webhook-Id"])
			verify := exec.CommandContext(t.Context(), node, "webhook.js")
			verify.Dir, verify.Stdin = conformance, bytes.NewReader(servertest.Must(json.Marshal(got))(t))
			payload, err := verify.CombinedOutput()
			require.NoError(t, err, "%s", payload)
			require.Contains(t, string(payload), "Pay 250 € to <Müller & Söhne>? 🧵")
			require.Contains(t, string(payload), `"url":"`+url+`/inbox/`)
		}
	})
}
