package client

//go:generate go run ./internal/generate

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// requestTimeout outlasts the server's longest poll, which is a minute.
	requestTimeout = 90 * time.Second
	// proposalTimeout outlasts the server's wait for a guardian.
	proposalTimeout = 11 * time.Minute
)

// pool has the connections of all clients. By default only two would be kept, and calls at once would each dial.
var pool = sync.OnceValue(func() http.RoundTripper {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	own := standard.Clone()
	own.MaxIdleConnsPerHost = own.MaxIdleConns
	return own
})

// Client talks to one server with one token. It is safe for concurrent use.
type Client struct {
	api transport
}

// Option changes how a [Client] is made.
type Option func(*Client)

// WithHTTPClient sends requests through httpClient. If its transport is an
// [*http.Transport], the feeds use its proxy, dialer and TLS settings too.
func WithHTTPClient(httpClient *http.Client) Option {
	return func(c *Client) { c.api.http = httpClient }
}

// New returns a client of the server at serverURL, such as "http://127.0.0.1:7700".
// The token may be a run credential. New sends no request.
func New(serverURL, token string, options ...Option) (*Client, error) {
	base, err := url.Parse(serverURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil {
		return nil, errors.New("the server's address must look like http://HOST:PORT or https://HOST")
	}
	if strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the token holds a line break or another control character; copy it again")
	}
	c := &Client{api: transport{base: base, token: token, http: &http.Client{
		Transport: pool(), Timeout: requestTimeout,
		// A token goes to the address that it was given for, and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}}
	for _, option := range options {
		option(c)
	}
	return c, nil
}

// WithToken returns a client of the same server that sends another token, such as the
// credential of a [Lease]. The two share their connections.
func (c *Client) WithToken(token string) *Client {
	other := *c
	other.api.token = token
	return &other
}

// URL returns the server's address.
func (c *Client) URL() string { return c.api.base.String() }

// CheckHealth returns nil if the server's process answers. It needs no token, and does not ask the store.
func (c *Client) CheckHealth(ctx context.Context) error {
	return c.api.get(ctx, "healthz", nil, new(struct{}))
}
