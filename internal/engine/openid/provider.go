// Package openid asks an OpenID provider who someone is, by the code flow with PKCE.
//
// It keeps nothing between a sign-in's two steps, and asks nothing before the first. So any replica
// can finish what another began, and a provider that is down holds up only those who sign in.
package openid

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
)

const requestTimeout = 10 * time.Second

// Provider is one OpenID provider, as this server's client of it.
type Provider struct {
	config Config
	secret string
	http   *http.Client
	logger *slog.Logger
	// discoveries has many who begin at once cost the provider one request.
	discoveries singleflight.Group
}

// New finds the client's secret. It sends no request.
func New(config Config, getenv func(string) string, logger *slog.Logger) (*Provider, error) {
	p := &Provider{config: config, logger: logger, http: &http.Client{Timeout: requestTimeout}}
	if config.ClientSecretEnv != "" {
		if p.secret = strings.TrimSpace(getenv(config.ClientSecretEnv)); p.secret == "" {
			return nil, errors.New("oidc cannot be used: the variable that its clientSecretEnv names is not set")
		}
	}
	return p, nil
}

// Host names the provider to a person.
func (p *Provider) Host() string {
	issuer, err := url.Parse(p.config.Issuer)
	if err != nil {
		return p.config.Issuer
	}
	return issuer.Host
}

// Flow is a sign-in that has begun. Only the browser that began it may hold it.
type Flow struct {
	State, Nonce, Verifier string
	// RedirectURL is where the provider sends that browser back.
	RedirectURL string
}

// Begin returns a new flow, and the provider's page for it.
func (p *Provider) Begin(ctx context.Context, redirectURL string) (flow Flow, page string, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return flow, "", p.undiscovered(ctx, err)
	}
	flow = Flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), RedirectURL: redirectURL}
	return flow, p.client(provider, flow).AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), nil
}

// Finish takes the query with which the provider sent the browser back, and returns who signed in.
func (p *Provider) Finish(ctx context.Context, flow Flow, answer url.Values) (none access.Identity, err error) {
	switch {
	case flow.State == "" || answer.Get("state") != flow.State:
		return none, refusef("the state is not that of a sign-in which this browser began in the last few minutes, or its code has been used")
	case answer.Has("iss") && answer.Get("iss") != p.config.Issuer:
		return none, refusef("the answer is from the issuer %.200q, and this server trusts only %q", answer.Get("iss"), p.config.Issuer)
	case answer.Has("error"):
		return none, refusef("the provider refused the sign-in: %.300q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
	case answer.Get("code") == "":
		return none, refusef("the provider sent no code")
	}
	provider, err := p.discover(ctx)
	if err != nil {
		return none, p.undiscovered(ctx, err)
	}
	ctx = oidc.ClientContext(ctx, p.http)
	tokens, err := p.client(provider, flow).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(flow.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refusal.ErrorCode == "invalid_grant" {
		return none, refusef("the provider refused the code, which has been used already or has expired")
	} else if ok && refusal.ErrorCode != "" && refusal.Response.StatusCode < http.StatusInternalServerError {
		return none, refusef("the provider refused this server with %.80q; its operator should check clientId and the client's secret", refusal.ErrorCode)
	} else if err != nil {
		return none, p.down(ctx, err)
	}
	idToken, err := p.verify(ctx, provider, tokens, flow)
	if err != nil {
		return none, err
	}
	return p.identify(ctx, provider, tokens, idToken)
}

// verify checks the issuer and the audience itself, to say which of them is wrong.
func (p *Provider) verify(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, flow Flow) (*oidc.IDToken, error) {
	raw, _ := tokens.Extra("id_token").(string)
	idToken, err := provider.VerifierContext(ctx, &oidc.Config{SkipIssuerCheck: true, SkipClientIDCheck: true}).Verify(ctx, raw)
	// The library keeps only the words of its failure to fetch the keys.
	if err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
		return nil, p.down(ctx, err)
	} else if err != nil {
		return nil, refusef("the provider's ID token is not valid: %.200s", strings.TrimPrefix(err.Error(), "oidc: "))
	}
	var party struct {
		ID string `json:"azp"`
	}
	switch err := idToken.Claims(&party); {
	case idToken.Issuer != p.config.Issuer:
		return nil, refusef("the ID token is from the issuer %.200q, and this server trusts only %q", idToken.Issuer, p.config.Issuer)
	case err != nil || !slices.Contains(idToken.Audience, p.config.ClientID) || cmp.Or(party.ID, idToken.Audience[0]) != p.config.ClientID:
		return nil, refusef("the ID token's audience is another client than this server, which is %q", p.config.ClientID)
	case flow.Nonce == "" || idToken.Nonce != flow.Nonce:
		return nil, refusef("the ID token's nonce is not that of this sign-in")
	case idToken.Subject == "" || len(idToken.Subject) > maxSubjectLength:
		return nil, refusef("the ID token has no subject of 1 to %d bytes", maxSubjectLength)
	}
	return idToken, nil
}

// Check reads the provider's description of itself.
func (p *Provider) Check(ctx context.Context) error {
	_, err := p.discover(ctx)
	return err
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, error) {
	found, err, _ := p.discoveries.Do("", func() (any, error) {
		// Others may be waiting for it when this caller leaves.
		return oidc.NewProvider(oidc.ClientContext(context.WithoutCancel(ctx), p.http), p.config.Issuer)
	})
	if err != nil {
		return nil, fmt.Errorf("read the provider's configuration: %w", err)
	}
	return found.(*oidc.Provider), nil // The function above returns nothing else.
}

func (p *Provider) client(provider *oidc.Provider, flow Flow) *oauth2.Config {
	var offers struct {
		Methods []string `json:"token_endpoint_auth_methods_supported"`
	}
	_ = provider.Claims(&offers) // With none, the standard's default holds.
	// Left to itself, the library would try one way after the other, and so send a code twice.
	endpoint := provider.Endpoint()
	endpoint.AuthStyle = oauth2.AuthStyleInParams
	if p.secret != "" && (offers.Methods == nil || slices.Contains(offers.Methods, "client_secret_basic")) {
		endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.secret, Endpoint: endpoint, RedirectURL: flow.RedirectURL,
		Scopes: append([]string{oidc.ScopeOpenID, "email", "profile"}, p.config.Scopes...),
	}
}

func (p *Provider) undiscovered(ctx context.Context, err error) error {
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return refusef("the provider says that its issuer is %.200q, and this server trusts only %q", other.Discovered, p.config.Issuer)
	}
	return p.down(ctx, err)
}

// down keeps the cause, which may name what is behind a firewall, for the log.
func (p *Provider) down(ctx context.Context, cause error) error {
	p.logger.WarnContext(ctx, "the OpenID provider is not answering", "error", cause)
	return fault.New(fault.Unavailable, "the provider at %s is not answering as it should; try again shortly, or use a token", p.Host())
}

func refusef(format string, args ...any) error {
	return fault.New(fault.Unauthenticated, format, args...)
}
