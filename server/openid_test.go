package server_test

import (
	"crypto/sha256"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/openid/openidtest"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

const providerSettings = `
oidc:
  issuer: %s
  clientId: andon
  clientSecretEnv: SECRET
  admit:
    - {providerGroup: admins, role: owner}
    - {providerGroup: everyone, role: viewer}
    - {providerGroup: shop staff, role: operator, factories: [shop]}
    - {providerGroup: depot staff, role: operator, factories: [depot]}
    - {providerGroup: accounts, groups: [finance]}
`

// team is a world whose people sign in at a provider.
type team struct {
	*World
	t        *testing.T
	provider *openidtest.Provider
}

func newTeam(t *testing.T, backend Backend) team {
	t.Helper()
	provider := openidtest.Start(t)
	return team{t: t, provider: provider, World: NewWorld(t, backend, shop, func(d *Deployment) {
		d.Config.Settings = Must(server.ReadSettings(fmt.Appendf(nil, providerSettings, provider.URL)))(t)
		d.Config.Getenv = func(name string) string { return map[string]string{"SECRET": openidtest.ClientSecret}[name] }
	})}
}

// visit is what a browser got for one address.
type visit struct {
	status         int
	location, text string
	// cookie is the one that was set, as it is sent back.
	cookie string
}

func (m team) open(address, cookie string) (v visit) {
	m.t.Helper()
	request := Must(http.NewRequestWithContext(m.t.Context(), http.MethodGet, address, nil))(m.t)
	request.Header.Set("Cookie", cookie)
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(m.t, err)
	defer func() { require.NoError(m.t, response.Body.Close()) }()
	for _, set := range response.Cookies() {
		if require.True(m.t, set.HttpOnly); set.Value != "" {
			v.cookie = set.Name + "=" + set.Value
		}
	}
	v.status, v.location, v.text = response.StatusCode, response.Header.Get("Location"), string(Must(io.ReadAll(response.Body))(m.t))
	return v
}

// authorize takes a browser as far as the provider's answer.
func (m team) authorize(query string, account openidtest.Claims) (callback, cookie string) {
	m.t.Helper()
	begun := m.open(m.Server.URL+"/session/oidc?"+query, "")
	require.Equal(m.t, http.StatusSeeOther, begun.status, begun.text)
	return m.provider.Authorize(begun.location, account), begun.cookie
}

func (m team) signIn(account openidtest.Claims) visit {
	m.t.Helper()
	return m.open(m.authorize("", account))
}

func (m team) as(v visit, query string) answer {
	m.t.Helper()
	header := http.Header{"Cookie": {v.cookie}, "Origin": {m.Server.URL}}
	return call{route: "POST /graphql", body: fmt.Sprintf(`{"query": %q}`, query), header: header}.to(m.t, m.Server)
}

// who is what the server takes a browser for, or its refusal.
func (m team) who(v visit) string {
	m.t.Helper()
	got := m.as(v, "{ me { name role groups factories } }")
	if got.code != "" {
		return got.code
	}
	return strings.ReplaceAll(gjson.Get(got.body, "data.me.@values").Raw, `"`, "")
}

func (m team) requireRefused(v visit, status int, cause string) {
	m.t.Helper()
	require.Contains(m.t, html.UnescapeString(v.text), cause)
	require.Equal(m.t, status, v.status)
	require.Empty(m.t, v.cookie)
}

func (m team) users() []client.User { return Must(client.Collect(m.Users(m.t.Context())))(m.t) }

func TestEachSignInTakesItsRoleFromTheProvidersGroupsAndDoesNotLast(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := newTeam(t, backend)
		first := m.signIn(openidtest.Account("ada", "everyone", "shop staff", "depot staff", "accounts", "unknown"))
		require.Equal(t, "[ada@example.com,OPERATOR,[finance],[depot,shop]]", m.who(first))
		made := m.as(first, `mutation { tokenCreate(input: {name: "script", role: OPERATOR, factories: ["shop"]}) { secret } }`)
		script := m.WithToken(gjson.Get(made.body, "data.tokenCreate.secret").Str)

		m.Advance(11 * time.Hour)
		second := m.signIn(openidtest.Account("ada", "everyone").With("email", "lovelace@example.com"))
		require.Equal(t, "[ada@example.com,VIEWER,[],null]", m.who(second), "the subject says who it is, and the address does not")
		require.Equal(t, m.who(second), m.who(first))
		m.Advance(time.Hour)
		require.Equal(t, "UNAUTHENTICATED", m.who(first))
		require.Equal(t, client.TokenRoleViewer, Must(script.Me(t.Context()))(t).Role)

		call{route: "DELETE /session", header: http.Header{"Cookie": {second.cookie}, "Origin": {m.Server.URL}}}.to(t, m.Server).require(t, http.StatusNoContent, "")
		require.Equal(t, "UNAUTHENTICATED", m.who(second))
		tokens := Must(client.Collect(script.Tokens(t.Context())))(t)
		require.Len(t, tokens, 1)
		require.Equal(t, tokens[0].CreatedAt.AddDate(0, 0, 90), *tokens[0].ExpiresAt)
		require.Len(t, Must(client.Collect(m.Tokens(t.Context())))(t), 2, "sign-ins that have ended are not listed")

		m.requireRefused(m.signIn(openidtest.Account("ada", "accounts")), http.StatusForbidden, "is in no group that this server admits")
		require.Equal(t, "UNAUTHENTICATED", Code(script.Me(t.Context())), "whoever the provider has dropped keeps nothing")
		require.Len(t, m.users(), 1)
		require.Empty(t, Must(invariant.Check(t.Context(), m.Server.Engine().Store.Read))(t).Violations)
	})
}

func TestTheChainOfADroppedPersonsTokenEndsWithItsRevocation(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := newTeam(t, backend)
		made := m.as(m.signIn(openidtest.Account("ada", "admins")), `mutation { tokenCreate(input: {name: "box", role: WORKER}) { token { id makerId } } }`)
		m.requireRefused(m.signIn(openidtest.Account("ada")), http.StatusForbidden, "is in no group")
		for _, field := range []string{"id", "makerId"} {
			events := m.Server.Engine().Store.Read.Event.Query().Where(event.Subject(gjson.Get(made.body, "data.tokenCreate.token."+field).Str))
			require.Equal(t, []string{"token.created", "token.revoked"}, events.Order(event.BySeq()).Select(event.FieldType).StringsX(t.Context()))
		}
	})
}

func TestAnOrderThatIsResentAfterANewSignInIsPlacedOnce(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := newTeam(t, backend)
		orderAs := func(name string) string {
			got := m.as(m.signIn(openidtest.Account(name, "admins")), `mutation { workOrderCreate(input: {
				factory: "shop", goal: "Ship", idempotencyKey: "release-1", items: [{key: "a", title: "a", intake: "docs/write"}]}) { workOrder { id } } }`)
			require.Empty(t, got.code, got.body)
			return got.body
		}
		first := orderAs("ada")
		m.Advance(24 * time.Hour)
		require.Equal(t, first, orderAs("ada"))
		require.NotEqual(t, first, orderAs("bob"))
	})
}

func TestACookieWithNoOriginCannotEndItsSignIn(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := newTeam(t, backend)
		ada := m.signIn(openidtest.Account("ada", "admins"))
		for _, route := range []string{"DELETE /session", "POST /session/logout"} {
			call{route: route, header: http.Header{"Cookie": {ada.cookie}}}.to(t, m.Server).require(t, http.StatusForbidden, "FORBIDDEN", route)
		}
		require.Contains(t, m.who(ada), "OWNER")
	})
}

func TestANewcomerWhoseAddressCannotBeTheirNameIsToldWhatToAskFor(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := newTeam(t, backend)
		m.signIn(openidtest.Account("ada", "admins"))
		m.signIn(openidtest.Account("ada", "admins").With("email", "lovelace@example.com"))
		for _, name := range []string{"r&d", "ada"} {
			newcomer := openidtest.Account(name, "everyone").With("sub", "new "+name)
			m.requireRefused(m.signIn(newcomer), http.StatusForbidden, "an owner can add you under another")
			added := Must(m.AddUser(t.Context(), client.UserAddInput{Name: fmt.Sprint("new ", len(m.users())), Role: client.TokenRoleViewer, Email: name + "@example.com"}))(t)
			require.Contains(t, m.who(m.signIn(newcomer)), added.User.Name)
		}
	})
}

func TestASignInThatOneReplicaBeganIsFinishedByAnotherAndOnlyOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(t, Postgres)
	other, _ := m.Replica()
	callback, cookie := m.authorize("next=/inbox/inbox_1", openidtest.Account("ada", "admins").With(openidtest.Reusable, true))
	elsewhere := strings.Replace(callback, m.Server.URL, other.URL, 1)
	require.Equal(t, "/inbox/inbox_1", m.open(elsewhere, cookie).location)
	m.requireRefused(m.open(callback, cookie), http.StatusUnauthorized, "code has been used already")

	callback, cookie = m.authorize("", openidtest.Account("bob", "admins").With(openidtest.Reusable, true))
	both := []string{callback, strings.Replace(callback, m.Server.URL, other.URL, 1)}
	require.Equal(t, map[string]int{"See Other": 1, "Unauthorized": 7}, Race(8, func(i int) string { return http.StatusText(m.open(both[i%2], cookie).status) }))
}

func TestABadSignInIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	m, ada := newTeam(t, SQLite), openidtest.Account("ada", "admins")
	sparse := maps.Clone(ada)
	delete(sparse, "email_verified")
	for cause, account := range map[string]openidtest.Claims{
		`from the issuer "https://other.example"`: ada.With("iss", "https://other.example"),
		"audience is another client":              ada.With("aud", "other"),
		"audience is another client than":         ada.With("aud", []string{"andon", "other"}).With("azp", "other"),
		"nonce is not that of this sign-in":       ada.With("nonce", "another"),
		"token is expired":                        ada.With("exp", 1),
		"failed to verify signature":              ada.With(openidtest.Forged, true),
		"has no subject":                          ada.With("sub", ""),
		"has not verified the address":            ada.With("email_verified", false),
		"has not verified the address \"ada":      sparse.With(openidtest.UserInfo, sparse),
		"gave no verified address":                ada.With("email", ""),
		"about another subject":                   sparse.With(openidtest.UserInfo, ada.With("sub", "other")),
	} {
		m.requireRefused(m.signIn(account), http.StatusUnauthorized, cause)
	}
	m.requireRefused(m.signIn(sparse), http.StatusServiceUnavailable, "is not answering")
	m.requireRefused(m.signIn(openidtest.Account("eve")), http.StatusForbidden, "is in no group")

	callback, cookie := m.authorize("", ada)
	_, otherCookie := m.authorize("", ada)
	for _, wrong := range [][2]string{{callback + "x", cookie}, {callback, ""}, {callback, otherCookie}, {callback, cookie + "!"}, {m.Server.URL + "/session/oidc/callback", cookie}} {
		m.requireRefused(m.open(wrong[0], wrong[1]), http.StatusUnauthorized, "the state is not that of a sign-in")
	}
	m.requireRefused(m.open(callback+"&iss=https://other.example", cookie), http.StatusUnauthorized, "from the issuer")
	denied := m.open(callback+"&error=access_denied&error_description=<script>", cookie)
	m.requireRefused(denied, http.StatusUnauthorized, `the provider refused the sign-in: "<script>"`)
	require.NotContains(t, denied.text, "<script>")
	require.Empty(t, m.users())

	require.Equal(t, "[ada@example.com,OWNER,[],null]", m.who(m.open(callback, cookie)))
	m.requireRefused(m.open(callback, cookie), http.StatusUnauthorized, "refused the code, which has been used already")
	require.Equal(t, "[ada@example.com,OWNER,[],null]", m.who(m.signIn(sparse.With(openidtest.UserInfo, ada))))
}

func TestAProviderThatIsDownOrAnotherHoldsUpOnlyThoseWhoSignIn(t *testing.T) {
	t.Parallel()
	m := newTeam(t, SQLite)
	signedIn := m.signIn(openidtest.Account("ada", "admins"))
	callback, cookie := m.authorize("", openidtest.Account("bob", "admins"))
	m.Deployment.Config.Settings.OIDC.Issuer += "/"
	misled, _ := m.Replica()
	m.requireRefused(m.open(misled.URL+"/session/oidc", ""), http.StatusUnauthorized, "the provider says that its issuer is")

	for _, endpoint := range []string{"/token", "/keys"} {
		m.provider.DownAt(endpoint)
		m.requireRefused(m.signIn(openidtest.Account("bob", "admins")), http.StatusServiceUnavailable, "is not answering")
	}
	m.provider.Down()
	m.requireRefused(m.open(callback, cookie), http.StatusServiceUnavailable, "is not answering")
	later, owner := m.Replica()
	m.requireRefused(m.open(later.URL+"/session/oidc", ""), http.StatusServiceUnavailable, "is not answering")
	require.Len(t, Must(client.Collect(owner.Users(t.Context())))(t), 1)
	require.Contains(t, m.who(signedIn), "OWNER")
}

func TestOneHumanIsOneUser(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m, ctx, ada := newTeam(t, backend), t.Context(), openidtest.Account("ada")
		added := Must(m.AddUser(ctx, client.UserAddInput{Name: "Lovelace", Role: client.TokenRoleIntake, Email: "ADA@example.com", WithoutToken: true}))(t).User
		signedIn := m.signIn(ada)
		require.Equal(t, "[Lovelace,INTAKE,[],null]", m.who(signedIn), "an owner has admitted her")
		m.requireRefused(m.signIn(ada.With("sub", "heir")), http.StatusForbidden, "from another account")
		require.Equal(t, "CONFLICT", Code(m.AddUser(ctx, client.UserAddInput{Name: "ada", Role: client.TokenRoleViewer})))

		Must(m.RemoveUser(ctx, added.ID))(t)
		require.Equal(t, "UNAUTHENTICATED", m.who(signedIn))
		m.requireRefused(m.signIn(openidtest.Account("ada", "admins")), http.StatusForbidden, "an owner has removed Lovelace")
		Must(m.RestoreUser(ctx, added.ID))(t)
		signedIn = m.signIn(ada)
		require.Contains(t, m.who(signedIn), "Lovelace")
		Must(m.ChangeUser(ctx, client.UserChangeInput{UserID: added.ID, Email: new("ada@example.com")}))(t)
		require.Equal(t, "UNAUTHENTICATED", m.who(signedIn))
		require.Contains(t, m.who(m.signIn(ada.With("sub", "heir"))), "Lovelace")

		bob := m.Person("Bob", client.TokenRoleViewer)
		m.requireRefused(m.signIn(openidtest.Account("bob", "admins")), http.StatusForbidden, "was added here without an address")
		Must(m.ChangeUser(ctx, client.UserChangeInput{UserID: bob.UserID, Email: new("bob@example.com")}))(t)
		require.Equal(t, "[Bob,OWNER,[],null]", m.who(m.signIn(openidtest.Account("bob", "admins"))))
		Must(m.ChangeUser(ctx, client.UserChangeInput{UserID: bob.UserID, Email: new("bob@example.com")}))(t)
		m.requireRefused(m.signIn(openidtest.Account("bob")), http.StatusForbidden, "is in no group")
		require.Len(t, m.users(), 2)
	})
}

func TestASignInLeadsOnlyToThisServerOrToTheCommandThatBeganIt(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m, ctx, ada := newTeam(t, backend), t.Context(), openidtest.Account("ada", "admins")
		for _, next := range []string{"//other.example", `/\other.example`, "/\t/other.example", "https://other.example", `/a/../\other.example`} {
			require.Equal(t, "/", m.open(m.authorize("next="+url.QueryEscape(next), ada)).location)
		}
		m.requireRefused(m.open(m.Server.URL+"/session/oidc?port=80@other.example&challenge=x", ""), http.StatusBadRequest, "not whole")

		challenge := fmt.Sprintf("%x", sha256.Sum256([]byte("verifier")))
		newCode := func() string {
			back := m.open(m.authorize("port=4321&challenge="+challenge, ada))
			require.Empty(t, back.cookie)
			code, ok := strings.CutPrefix(back.location, "http://127.0.0.1:4321/?challenge="+challenge+"&code=")
			require.True(t, ok, back.location)
			return code
		}
		code, replicas := newCode(), m.Replicas()
		require.Equal(t, "UNAUTHENTICATED", Code(m.WithToken(code).Me(ctx)))
		require.Equal(t, "UNAUTHENTICATED", Code(m.FinishLogin(ctx, code, challenge)))
		for _, secret := range []string{code, code + " " + challenge} {
			require.Equal(t, "UNAUTHENTICATED", following(client.SignInLink{URL: "#link=" + secret}).to(t, m.Server).code)
		}
		require.Equal(t, map[string]int{"": 1, "UNAUTHENTICATED": 7}, Race(8, func(i int) string { return Code(replicas[i%2].FinishLogin(ctx, code, "verifier")) }))
		code = newCode()
		m.Advance(2 * time.Minute)
		require.Equal(t, "UNAUTHENTICATED", Code(m.FinishLogin(ctx, code, "verifier")))
	})
}

func TestEveryFaultInTheProvidersSettingsIsReported(t *testing.T) {
	t.Parallel()
	_, err := server.ReadSettings([]byte(`oidc:
  issuer: http://login.example.com
  clientId: andon
  clientSecretEnv: not a name
  signInLifetime: 15d
  admit:
    - {providerGroup: a, role: worker}
    - {providerGroup: a}
    - {providerGroup: a, role: owner, factories: []}
    - {providerGroup: a, role: owner, factories: null}
    - {providerGroup: a, groups: [x], factories: [shop]}
    - {providerGroup: a, groups: [no good]}
    - {role: owner}
`))
	var lines []int
	for _, found := range fault.As(err).Faults {
		lines = append(lines, found.Line)
	}
	require.Equal(t, []int{2, 4, 5, 7, 8, 9, 10, 11, 12, 13}, lines, err)

	config := Deploy(t, SQLite).Config
	config.Settings = Must(server.ReadSettings(fmt.Appendf(nil, providerSettings, "https://login.example.com")))(t)
	_, err = server.Open(t.Context(), config)
	require.ErrorContains(t, err, "clientSecretEnv names is not set")
}
