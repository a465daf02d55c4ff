package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"
)

const dialTimeout = 30 * time.Second

// dial refuses a name that leads to this machine or to its cloud's metadata service: whoever
// allowed the name did not allow those. An address that was allowed as such is dialled.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	dialer := net.Dialer{Timeout: dialTimeout}
	if _, err := netip.ParseAddr(host); err != nil {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			to, err := netip.ParseAddrPort(resolved)
			if ip := to.Addr().Unmap(); err != nil || !ip.IsGlobalUnicast() {
				return refusal{fmt.Errorf("Andon's wall does not let the name %s lead to %s. "+ //nolint:staticcheck // It starts with a name.
					"For a server on this machine, have a person start the worker with --local-port NUMBER", host, ip)}
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}

// transport sends a plain request on, over a connection of its own.
type transport struct{ *Proxy }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	next, err := t.config.Next(r.URL)
	if err != nil {
		return nil, err
	}
	once := http.Transport{Proxy: http.ProxyURL(next), DisableKeepAlives: true, DisableCompression: true}
	if next == nil {
		once.DialContext = dial
	}
	return once.RoundTrip(r)
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, to Destination) {
	far, fromFar, err := p.open(r.Context(), to)
	if err != nil {
		p.fail(w, err)
		return
	}
	defer func() { _ = far.Close() }()
	near, fromNear, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = near.Close() }()
	if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		join(r.Context(), end{near, io.MultiReader(io.LimitReader(fromNear, int64(fromNear.Reader.Buffered())), near)}, end{far, fromFar})
	}
}

// open connects directly or through the next proxy. It returns what to read from, which may be ahead of the connection.
func (p *Proxy) open(ctx context.Context, to Destination) (net.Conn, io.Reader, error) {
	next, err := p.config.Next(&url.URL{Scheme: "https", Host: to.String()})
	if err != nil {
		return nil, nil, err
	}
	if next == nil {
		conn, err := dial(ctx, "tcp", to.String())
		return conn, conn, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := dialProxy(ctx, next)
	if err != nil {
		return nil, nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	if password, _ := next.User.Password(); next.User != nil {
		connect.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(next.User.Username()+":"+password)))
	}
	reader := bufio.NewReader(conn)
	var answer *http.Response
	if err = connect.Write(conn); err == nil {
		answer, err = http.ReadResponse(reader, connect) //nolint:bodyclose // Its body is the tunnel.
	}
	if err == nil && answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("the worker's own proxy answers %s for %s", answer.Status, to)
	}
	if err != nil {
		_ = conn.Close()
		return nil, nil, err
	}
	return conn, reader, nil
}

func dialProxy(ctx context.Context, next *url.URL) (net.Conn, error) {
	switch next.Scheme {
	case "http":
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), "80")))
	case "https":
		return new(tls.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(next.Hostname(), cmp.Or(next.Port(), "443")))
	default:
		return nil, fmt.Errorf("the worker's own proxy speaks %s, and only http and https can be used", next.Scheme)
	}
}
