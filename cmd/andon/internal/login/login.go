// Package login signs a command in through the browser on its machine.
//
// The server sends the browser back to a port on loopback with a code. That code is worth a token
// only together with a secret that has not left this process, so no URL holds anything of use.
package login

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/andon/andon/client"
)

const (
	// patience is as long as the server lets a sign-in take.
	patience = 10 * time.Minute
	// browserTimeout is how long a browser that has connected has to ask.
	browserTimeout = 5 * time.Second
)

// ThroughBrowser gives show the address that a browser must open, and waits for the sign-in.
func ThroughBrowser(ctx context.Context, api *client.Client, show func(address string)) (client.Login, error) {
	start, err := startOf(ctx, api)
	if err != nil {
		return client.Login{}, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return client.Login{}, fmt.Errorf("open a port for the browser to come back to: %w", err)
	}
	verifier := rand.Text() + rand.Text()
	w := &waiter{api: api, verifier: verifier, challenge: fmt.Sprintf("%x", sha256.Sum256([]byte(verifier))), done: make(chan struct{})}
	server := &http.Server{Handler: w, ReadHeaderTimeout: browserTimeout}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	defer func() { _ = server.Close() }()

	start.RawQuery = url.Values{"port": {strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}, "challenge": {w.challenge}}.Encode()
	show(start.String())
	select {
	case <-w.done:
		return w.login, w.err
	case <-time.After(patience):
		return client.Login{}, errors.New("no browser came back in time; it must run on this machine, or else use --with-token")
	case <-ctx.Done():
		return client.Login{}, ctx.Err()
	}
}

// startOf refuses anything but a web page, since the address goes to a program that opens files too.
func startOf(ctx context.Context, api *client.Client) (*url.URL, error) {
	provider, err := api.SignInProvider(ctx)
	if err != nil {
		return nil, err
	}
	if provider.URL == "" {
		return nil, errors.New("this server has no OpenID provider; ask an owner for a token, and give it to `andon login --with-token`")
	}
	start, err := url.Parse(provider.URL)
	if err != nil || (start.Scheme != "http" && start.Scheme != "https") {
		return nil, fmt.Errorf("the server's address for signing in, %.200q, is not a web page", provider.URL)
	}
	return start, nil
}

// waiter takes the first browser that brings its challenge back.
type waiter struct {
	api                 *client.Client
	verifier, challenge string

	once sync.Once
	// login and err may be read once done is closed.
	done  chan struct{}
	login client.Login
	err   error
}

func (w *waiter) ServeHTTP(page http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("challenge") != w.challenge {
		http.NotFound(page, r)
		return
	}
	w.once.Do(func() {
		defer close(w.done)
		if query.Has("error") {
			w.err = errors.New(query.Get("error"))
		} else {
			w.login, w.err = w.api.FinishLogin(context.WithoutCancel(r.Context()), query.Get("code"), w.verifier)
		}
		text := "You are signed in. Close this tab, and go back to the terminal.\n"
		if w.err != nil {
			text = "You are not signed in: " + w.err.Error() + ".\n"
		}
		// The whole page must have left before the port closes.
		page.Header().Set("Content-Type", "text/plain; charset=utf-8")
		page.Header().Set("X-Content-Type-Options", "nosniff")
		page.Header().Set("Content-Length", strconv.Itoa(len(text)))
		fmt.Fprint(page, text)
		_ = http.NewResponseController(page).Flush() // It fails only if the browser has gone.
	})
}
