package client

import (
	"context"
	"time"
)

// SignInProvider is the OpenID provider at which a server's people sign in. It is zero if there is none.
type SignInProvider struct {
	Name string `json:"name"`
	// URL is where a browser begins.
	URL string `json:"url"`
}

// SignInProvider needs no token.
func (c *Client) SignInProvider(ctx context.Context) (provider SignInProvider, err error) {
	err = c.api.get(ctx, "session/provider", nil, &provider)
	return provider, err
}

// Login is the token of a sign-in.
type Login struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// FinishLogin trades the code that a browser has brought for a token. The browser must have begun at the
// provider's URL with a "port" on 127.0.0.1 and, as its "challenge", the hex SHA-256 of the verifier.
func (c *Client) FinishLogin(ctx context.Context, code, verifier string) (login Login, err error) {
	err = c.WithToken(code+"."+verifier).api.post(ctx, "session/login", struct{}{}, &login)
	return login, err
}

// Logout ends the client's token if it came from a sign-in, and does nothing to any other.
func (c *Client) Logout(ctx context.Context) error {
	return c.api.post(ctx, "session/logout", struct{}{}, new(struct{}))
}
