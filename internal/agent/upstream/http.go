package upstream

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/plaintext"
)

const (
	revisionHeader = "Mcp-Protocol-Version"
	sessionHeader  = "Mcp-Session-Id"
	// maxErrorBytes is how much of an error's body is read, and quotedLength how much of that is repeated.
	maxErrorBytes, quotedLength = 64 << 10, 300
)

// courier carries the requests of one link. It adds the credentials, and takes them out of all that comes back.
type courier struct {
	header http.Header
	hide   func([]byte) []byte
	// revision is the one that was agreed. The SDK tells only a connection that is its own, and not a [wire].
	revision atomic.Pointer[string]
}

// newConnections gives each request a connection of its own. On one that is used again, a call that
// meets the server's idle time-out cannot be told from a call that was cut off while it ran.
var newConnections = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true}

func (c *courier) client() *http.Client {
	return &http.Client{Transport: c, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// noteRevision learns it in time for the notification that ends the greeting.
func (c *courier) noteRevision(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if agreed, ok := result.(*mcp.InitializeResult); ok && err == nil {
			c.revision.Store(&agreed.ProtocolVersion)
		}
		return result, err
	}
}

// RoundTrip sends a request once. A message that is not accepted comes back as a [*deliveryError].
func (c *courier) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	request = request.Clone(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	request.GetBody = nil // Without it, a transport has nothing to send a second time.
	for name, values := range c.header {
		request.Header[name] = values
	}
	if revision := c.revision.Load(); revision != nil && request.Header.Get(revisionHeader) == "" {
		request.Header.Set(revisionHeader, *revision)
	}
	response, err := newConnections.RoundTrip(request)
	switch {
	case err != nil && !connected.Load():
		return nil, &deliveryError{outcome: NotSent, message: "it cannot be reached: " + err.Error()}
	case err != nil:
		return nil, &deliveryError{outcome: Lost, message: "the connection was cut: " + string(c.hide([]byte(err.Error())))}
	}
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != "text/event-stream" {
		response.Body = http.MaxBytesReader(nil, response.Body, mcp.DefaultMaxLineLength)
	}
	response.Body = filterLines(response.Body, func(to io.Writer, line []byte) { _, _ = to.Write(c.hide(line)) })
	if response.StatusCode/100 == 2 || request.Method != http.MethodPost {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, c.rejection(response, request.Header.Get(sessionHeader) != "")
}

// deliveryError is why a message got no answer over HTTP.
type deliveryError struct {
	// outcome is what that proves about a call.
	outcome Outcome
	// status is 0 if there was no response.
	status  int
	message string
}

func (e *deliveryError) Error() string { return e.message }

func (c *courier) rejection(response *http.Response, inSession bool) *deliveryError {
	status := response.StatusCode
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // The status says enough.
	e := &deliveryError{outcome: Lost, status: status, message: fmt.Sprintf("it answered with HTTP %d", status)}
	if said := plaintext.Clip(cmp.Or(gjson.GetBytes(body, "error.message").Str, string(body)), quotedLength); said != "" {
		e.message += " (" + said + ")"
	}
	// The protocol has a server give two statuses in place of handling a message. Any other may come afterwards.
	switch {
	case status == http.StatusUnauthorized:
		e.outcome = NotSent
		e.message += "; check the credential that --bearer-env or --header-env names"
	case status == http.StatusNotFound && inSession:
		e.outcome = NotSent
		e.message += ", so its session has ended"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		e.outcome = Failed
		e.message += "; check that the URL is that of Streamable HTTP, which often ends in /mcp"
	case status/100 == 4 && status != http.StatusRequestTimeout:
		e.outcome = Failed
	case status/100 == 3:
		location, _, _ := strings.Cut(string(c.hide([]byte(response.Header.Get("Location")))), "?")
		e.message += fmt.Sprintf("; no redirect is followed, so give the URL %.200q if you trust it", location)
	}
	return e
}
