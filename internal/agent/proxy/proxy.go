// Package proxy is a contained program's way to the network: an HTTP proxy that asks before each
// connection. It does not look inside TLS.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/webpage"
)

// Destination is where a connection goes. Its host has one spelling, which is also what is dialled.
type Destination struct {
	Host string `json:"host"`
	Port uint16 `json:"port"`
}

func (d Destination) String() string { return net.JoinHostPort(d.Host, fmt.Sprint(d.Port)) }

// Config says what a proxy may connect to, and how.
type Config struct {
	// Allow may wait for a person. Its error is shown to the program.
	Allow func(context.Context, Destination) error
	// Next returns the proxy that this machine itself must use for an address, or nil.
	Next func(*url.URL) (*url.URL, error)
	// Refused is told why each request was not passed on.
	Refused func(reason string)
}

// Proxy is an [http.Handler]. A tunnel ends with its request's context.
type Proxy struct {
	config  Config
	forward *httputil.ReverseProxy
}

// New returns a proxy.
func New(config Config) *Proxy {
	p := &Proxy{config: config}
	p.forward = &httputil.ReverseProxy{
		// One address can serve many sites, so the Host header may not name another.
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.Host = "" },
		Transport:     transport{p},
		FlushInterval: -1,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, err) },
	}
	return p
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	to, err := destinationOf(r)
	if err == nil {
		err = p.config.Allow(r.Context(), to)
	}
	switch {
	case err != nil && r.Context().Err() != nil: // The program has gone.
	case err != nil:
		p.fail(w, refusal{err})
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, to)
	default:
		r.URL.Host = strings.TrimSuffix(to.String(), ":80")
		p.forward.ServeHTTP(w, r)
	}
}

func destinationOf(r *http.Request) (Destination, error) {
	port := r.URL.Port()
	if r.Method != http.MethodConnect {
		if port = cmp.Or(port, "80"); r.URL.Scheme != "http" {
			return Destination{}, errors.New("this is Andon's proxy, which takes CONNECT and http:// addresses")
		}
	}
	// Rules must read a host as the resolver will, so spellings such as 0x7f.1 are refused.
	address, err := webpage.ParseURL("http://" + r.URL.Host + "/")
	to := Destination{Host: strings.Trim(address.Host, "[]")}
	if _, unread := fmt.Sscan(strings.TrimLeft(port, "0"), &to.Port); err != nil || unread != nil {
		return to, fmt.Errorf("Andon's proxy cannot read %.80q as a host and a port", r.URL.Host) //nolint:staticcheck // It starts with a name.
	}
	return to, nil
}

// refusal is an error of Andon's choosing, and not of the network.
type refusal struct{ error }

// fail puts the reason in the status line too, which is all that most clients show of a refused tunnel.
func (p *Proxy) fail(w http.ResponseWriter, err error) {
	status, reason := http.StatusBadGateway, "Andon's proxy could not connect: "+err.Error()
	if refused, ok := errors.AsType[refusal](err); ok {
		status, reason = http.StatusForbidden, refused.Error()
	}
	if reason = plaintext.Line(reason); !errors.Is(err, context.Canceled) {
		p.config.Refused(reason)
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	answer := http.Response{
		StatusCode: status, Status: reason, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}}, Body: io.NopCloser(strings.NewReader(reason + "\n")), ContentLength: int64(len(reason) + 1),
	}
	_ = answer.Write(conn) // A program that has gone needs no reason.
}
