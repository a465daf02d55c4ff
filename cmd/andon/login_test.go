package main

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/openid"
	"github.com/andon/andon/internal/engine/openid/openidtest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestLoginSignsTheCommandsInThroughABrowser(t *testing.T) {
	t.Parallel()
	provider, deployment, u := openidtest.Start(t), Deploy(t, SQLite), newUser(t)
	deployment.Config.Getenv = func(name string) string { return map[string]string{"SECRET": openidtest.ClientSecret}[name] }
	deployment.Config.Settings.OIDC = &openid.Config{
		Issuer: provider.URL, ClientID: openidtest.ClientID, ClientSecretEnv: "SECRET",
		Admit: []openid.Admission{{ProviderGroup: "staff", Role: domain.RoleOwner}},
	}
	server := deployment.Start(t)
	u.env = []string{"ANDON_SERVER=" + server.URL}

	var visited string
	logIn := func(account openidtest.Claims) process {
		command := u.start("login", "--no-browser")
		browser := &http.Client{Jar: Must(cookiejar.New(nil))(t), CheckRedirect: func(next *http.Request, _ []*http.Request) (err error) {
			if next.URL.Path == "/authorize" {
				next.URL, err = url.Parse(provider.Authorize(next.URL.String(), account))
			}
			visited += next.URL.String()
			return err
		}}
		page := Must(http.NewRequestWithContext(t.Context(), http.MethodGet, command.log.Await(t, `Sign in at (\S+)\n`), nil))(t)
		require.NoError(t, Must(browser.Do(page))(t).Body.Close()) //nolint:bodyclose // It is closed here.
		return command
	}

	refused := logIn(openidtest.Account("eve"))
	require.Error(t, refused.Wait())
	require.Contains(t, refused.log.String(), "eve@example.com is in no group that this server admits")
	require.NoDirExists(t, filepath.Join(u.home, ".andon", "logins"))

	admitted := logIn(openidtest.Account("ada", "staff"))
	require.NoError(t, admitted.Wait(), admitted.log)
	require.Contains(t, admitted.log.String(), "as ada@example.com (owner)")
	files := Must(filepath.Glob(filepath.Join(u.home, ".andon", "logins", "*")))(t)
	require.Len(t, files, 1)
	require.Equal(t, os.FileMode(0o600), Must(os.Stat(files[0]))(t).Mode())
	token := Must(local.FindLogin(filepath.Join(u.home, ".andon"), server.URL))(t)
	require.NotContains(t, visited+admitted.log.String(), token)
	require.Regexp(t, `andon login \(sign-in\) +owner`, u.run("token", "list"))

	for _, args := range [][]string{{"inbox", "--server", server.URL + "/other"}, {"worker", "--factory", "shop", "--queue", "q", "--", "true"}} {
		without := u.start(args...)
		require.Error(t, without.Wait())
		require.Contains(t, without.log.String(), "this server needs a token")
	}

	u.run("logout")
	require.NoFileExists(t, files[0])
	ended := u.start("inbox", "--token", token)
	require.Error(t, ended.Wait())
	require.Contains(t, ended.log.String(), "the sign-in has ended")
}
