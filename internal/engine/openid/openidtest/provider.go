// Package openidtest is an OpenID provider on loopback that signs in whomever a test names, and can be told to lie.
package openidtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// The one client that the provider knows.
const (
	ClientID     = "andon"
	ClientSecret = "the client's secret"
)

// Claims are what an ID token says.
type Claims map[string]any

// Account returns the claims of someone at example.com whose address is verified.
func Account(name string, groups ...string) Claims {
	return Claims{"sub": "id-of-" + name, "email": name + "@example.com", "email_verified": true, "groups": append([]string{}, groups...)}
}

// With returns a copy with one claim replaced.
func (c Claims) With(name string, value any) Claims {
	changed := maps.Clone(c)
	changed[name] = value
	return changed
}

// These are no claims, but make the provider misbehave for one sign-in.
const (
	// Reusable has its code work any number of times.
	Reusable = "test:reusable"
	// Forged has its ID token signed by a key that the provider does not publish.
	Forged = "test:forged"
	// UserInfo holds the [Claims] that its UserInfo endpoint answers with.
	UserInfo = "test:userinfo"
)

// Provider is a running provider. Its URL is its issuer.
type Provider struct {
	*httptest.Server
	t          testing.TB
	key, other *ecdsa.PrivateKey
	// down is the start of the paths at which it is down, or nil.
	down atomic.Pointer[string]

	mu     sync.Mutex
	grants map[string]*grant
}

type grant struct {
	request url.Values
	claims  Claims
	used    bool
}

// Start starts a provider that lasts until the test ends.
func Start(t testing.TB) *Provider {
	t.Helper()
	p := &Provider{t: t, key: newKey(t), other: newKey(t), grants: map[string]*grant{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, Claims{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
			"userinfo_endpoint": p.URL + "/userinfo", "jwks_uri": p.URL + "/keys", "id_token_signing_alg_values_supported": []string{"ES256"},
		})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public()}}})
	})
	mux.HandleFunc("POST /token", p.exchange)
	mux.HandleFunc("GET /userinfo", p.describe)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down := p.down.Load(); down != nil && strings.HasPrefix(r.URL.Path, *down) {
			panic(http.ErrAbortHandler)
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

// Down has the provider drop every connection. It keeps its port, which another test's server could otherwise take.
func (p *Provider) Down() { p.DownAt("/") }

// DownAt is [Provider.Down] for one endpoint: "/token", "/keys" or "/userinfo".
func (p *Provider) DownAt(path string) { p.down.Store(&path) }

func newKey(t testing.TB) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return key
}

// Authorize signs someone in at the page that a server sent a browser to, and returns where the browser goes next.
func (p *Provider) Authorize(page string, claims Claims) string {
	p.t.Helper()
	address, err := url.Parse(page)
	require.NoError(p.t, err)
	request, code := address.Query(), rand.Text()
	require.Equal(p.t, []string{p.URL + "/authorize", ClientID, "code", "S256"},
		[]string{"http://" + address.Host + address.Path, request.Get("client_id"), request.Get("response_type"), request.Get("code_challenge_method")})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.grants[code] = &grant{request: request, claims: claims}
	return request.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {request.Get("state")}}.Encode()
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != url.QueryEscape(ClientSecret) {
		reply(w, http.StatusUnauthorized, Claims{"error": "invalid_client"})
		return
	}
	g := p.grants[r.FormValue("code")]
	if g == nil || g.used || g.request.Get("redirect_uri") != r.FormValue("redirect_uri") ||
		g.request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		reply(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
		return
	}
	g.used = g.claims[Reusable] == nil

	claims := map[string]any{"iss": p.URL, "aud": ClientID, "nonce": g.request.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, g.claims)
	key, idToken := p.key, ""
	if g.claims[Forged] != nil {
		key = p.other
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	if err == nil {
		idToken, err = jwt.Signed(signer).Claims(claims).Serialize()
	}
	if err != nil {
		p.t.Errorf("sign an ID token: %v", err)
	}
	reply(w, http.StatusOK, Claims{"access_token": r.FormValue("code"), "token_type": "Bearer", "id_token": idToken})
}

func (p *Provider) describe(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for code, g := range p.grants {
		if r.Header.Get("Authorization") == "Bearer "+code && g.claims[UserInfo] != nil {
			reply(w, http.StatusOK, g.claims[UserInfo])
			return
		}
	}
	reply(w, http.StatusServiceUnavailable, Claims{})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the caller has gone.
}
