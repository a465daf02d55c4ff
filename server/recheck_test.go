package server_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestASocketReadsNothingOnceItsRunCredentialHasEnded(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx := t.Context()
		worker := Must(w.CreateToken(ctx, client.TokenCreateInput{Name: "box", Role: client.TokenRoleWorker}))(t)
		w.Place("a docs/write")
		lease := Must(w.WithToken(worker.Secret).ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
		s, read := dial(t, w.Server, lease.Credential), graphQL(`{ run(id: "`+lease.Run.ID+`") { id } }`, "{}")
		s.subscribe("before", read)
		require.Contains(t, s.next().body, lease.Run.ID)

		Must(w.RevokeToken(ctx, worker.Token.ID))(t)
		w.Advance(time.Second)
		s.subscribe("after", read)
		require.Equal(t, "UNAUTHENTICATED", s.next().code)
	})
}

// heldBody says when the server asks for it, and gives nothing until it is released.
type heldBody struct {
	io.Reader
	asked    context.CancelFunc
	released <-chan struct{}
}

func (b heldBody) Read(into []byte) (int, error) {
	b.asked()
	<-b.released
	return b.Reader.Read(into)
}

func TestARequestWhoseBodyComesAfterItsTokensRevocationIsRefused(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		for path, body := range map[string]string{
			"/graphql":           `{"query": "mutation { memorySet(input: {factory: \"shop\", name: \"late\", text: \"x\"}) { __typename } }"}`,
			"/api/v1/agent/runs": `{"factory": "shop", "policy": "any", "task": "late"}`,
			"/mcp":               `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`,
		} {
			ada := Must(w.CreateToken(t.Context(), client.TokenCreateInput{Name: "ada", Role: client.TokenRoleOwner}))(t)
			letIn, asked := context.WithCancel(t.Context())
			released, reply := make(chan struct{}), make(chan string, 1)
			request := Must(http.NewRequestWithContext(t.Context(), http.MethodPost, w.Server.URL+path, heldBody{strings.NewReader(body), asked, released}))(t)
			request.ContentLength = int64(len(body))
			// The server says "continue" when it first reads, which is after it has checked the token.
			request.Header = http.Header{"Authorization": {"Bearer " + ada.Secret}, "Content-Type": {"application/json"}, "Expect": {"100-continue"}}
			go func() {
				response, err := (&http.Transport{ExpectContinueTimeout: time.Hour, DisableKeepAlives: true}).RoundTrip(request)
				if err != nil {
					reply <- err.Error()
					return
				}
				defer func() { _ = response.Body.Close() }()
				text, _ := io.ReadAll(response.Body) // A short one fails the test.
				reply <- string(text)
			}()

			<-letIn.Done()
			Must(w.RevokeToken(t.Context(), ada.Token.ID))(t)
			w.Advance(time.Second)
			close(released)
			require.Contains(t, <-reply, "UNAUTHENTICATED", path)
		}
	})
}
