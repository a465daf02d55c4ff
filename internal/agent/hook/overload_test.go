package hook_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestACallComesThroughTheRefusalsOfAnOverloadedServer(t *testing.T) {
	each(t, func(t *testing.T, a *agent) {
		var refused sync.Map
		server := httputil.NewSingleHostReverseProxy(Must(url.Parse(a.Server.URL))(t))
		overloaded := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			route := path.Base(r.URL.Path)
			if _, again := refused.LoadOrStore(route, true); again || route != "runs" && route != "attempts" {
				server.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			_, _ = io.WriteString(w, `{"status":429,"code":"RATE_LIMITED","detail":"send it again in a second"}`)
		}))
		defer overloaded.Close()
		a.place.ServerURL = overloaded.URL

		require.Empty(t, a.send(before("go test ./...")))
		runs := a.runs()
		require.Len(t, runs, 1)
		require.Len(t, a.record(runs[0].ID), 1)
	})
}
