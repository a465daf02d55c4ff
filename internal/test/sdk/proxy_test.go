package sdk_test

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// fault is what the network does to the next requests of one route.
type fault struct {
	Route string
	// Lose is "request" or "answer". Hold keeps an answer back until it is released, and it is then lost if Lose says so.
	Lose string
	Hold bool
	// Refuse answers as an overloaded server does, and passes nothing on.
	Refuse bool
	// Times is 1 unless it is set.
	Times int
}

// proxy stands between a client and the server.
type proxy struct {
	*monitor
	url, server string
	faults      []*fault
	// answered lists the routes of the requests that the server has answered, in order.
	answered []string
	// waiting is whether the latest answer to a wait said that the run waits for a person.
	waiting, holding bool
	unreachable      int
}

func startProxy(t *testing.T, m *monitor, server string) *proxy {
	t.Helper()
	p := &proxy{monitor: m, server: server}
	p.url = serve(t, p)
	return p
}

// serve keeps no connection alive, since a client's library may resend by itself on one that breaks.
func serve(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

var runMutation = regexp.MustCompile(`\brun(Claim|Heartbeat|Complete|Fail)\s*\(\s*input\s*:`)

// routeOf gives one name to what a client may do by REST or by GraphQL.
func routeOf(r *http.Request, body []byte) string {
	if match := runMutation.FindStringSubmatch(gjson.GetBytes(body, "query").Str); match != nil {
		return strings.ToLower(match[1])
	}
	return path.Base(r.URL.Path)
}

// count says how many requests of a route the server has answered.
func (p *proxy) count(route string) (n int) {
	for _, answered := range p.answered {
		if answered == route {
			n++
		}
	}
	return n
}

func (p *proxy) takeFault(route string) (taken fault) {
	p.update(func() {
		for _, f := range p.faults {
			if left := cmp.Or(f.Times, 1); f.Route == route && left > 0 {
				taken, f.Times = *f, cmp.Or(left-1, -1)
				return
			}
		}
	})
	return taken
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	route := routeOf(r, body)
	f := p.takeFault(route)
	if err != nil || f.Lose == "request" {
		panic(http.ErrAbortHandler)
	}
	if f.Refuse {
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, `{"title":"Too Many Requests","status":429,"code":"RATE_LIMITED","detail":"send it again in a second"}`)
		return
	}
	status, answer, err := p.forward(r, body, w.Header())
	if err != nil {
		p.update(func() { p.unreachable++ })
		panic(http.ErrAbortHandler)
	}
	p.update(func() {
		p.answered, p.holding = append(p.answered, route), p.holding || f.Hold
		if route == "wait" {
			p.waiting = gjson.GetBytes(answer, "state").Str == "WAITING"
		}
	})
	if f.Hold {
		p.await(r.Context().Done(), func() bool { return !p.holding })
	}
	if f.Lose == "answer" {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(status)
	_, _ = w.Write(answer)
}

func (p *proxy) forward(r *http.Request, body []byte, header http.Header) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(r.Context(), r.Method, p.server+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header, request.Close = r.Header.Clone(), true
	request.Header.Del("Accept-Encoding")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	header.Set("Content-Type", response.Header.Get("Content-Type"))
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}
