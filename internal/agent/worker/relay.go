package worker

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/andon/andon/internal/agent/wall"
)

const (
	// telemetryPath is where an agent says what its calls cost.
	telemetryPath = "/wall/telemetry"
	// maxPostBytes is how much is read of that, and of an output that is sent for advice.
	maxPostBytes = 4 << 20
)

// relay passes on to the server only what is sent with the run's own credential, so that no other
// token is of use to a contained program, however it came by it.
func (j *job) relay() http.Handler {
	server, _ := url.Parse(j.ServerURL) // The client has checked it.
	forward := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		r.Out.Header["Authorization"] = []string{r.In.Header.Get("Authorization")} // Only the first was checked.
		for _, name := range []string{"Cookie", "Connection", "Upgrade"} {         // A WebSocket can sign in by itself.
			r.Out.Header.Del(name)
		}
	}}
	routes := http.NewServeMux()
	routes.Handle("GET /healthz", forward)
	routes.HandleFunc("POST "+wall.AdvicePath, func(w http.ResponseWriter, r *http.Request) {
		output, _ := io.ReadAll(io.LimitReader(r.Body, maxPostBytes)) // Part of an output is advised on all the same.
		for line := range strings.Lines(string(output)) {
			j.advice.read(line)
		}
		_, _ = io.WriteString(w, j.advice.news())
	})
	if session := j.session; session != nil {
		routes.HandleFunc("POST "+telemetryPath, func(_ http.ResponseWriter, r *http.Request) {
			export, _ := io.ReadAll(io.LimitReader(r.Body, maxPostBytes)) // The agent's own total comes at the end.
			session.ReadTelemetry(export)
		})
	}
	asRun := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !j.credentials.include(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
			http.Error(w, "Inside Andon's wall, the server takes only the run's credential, which is in $"+EnvRunTokenFile+".", http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	})
	for _, path := range []string{"/api/", "/graphql", "/mcp"} {
		routes.Handle(path, asRun)
	}
	return routes
}
