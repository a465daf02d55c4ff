package access_test

import (
	"bytes"
	"crypto/rand"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func newSecret() string { return rand.Text() + rand.Text() }

// startWith starts and stops a replica that has this ANDON_OWNER_TOKEN, and returns its log.
func startWith(t *testing.T, d *Deployment, secret string) string {
	t.Helper()
	var log bytes.Buffer
	config := d.Config
	config.OwnerToken, config.Logger = secret, slog.New(slog.NewTextHandler(&log, nil))
	require.NoError(t, Must(server.Open(t.Context(), config))(t).Close())
	return log.String()
}

// working says which of the secrets a running replica accepts.
func working(t *testing.T, replica *Server, secrets ...string) (works []bool) {
	t.Helper()
	for _, secret := range secrets {
		works = append(works, Code(Must(client.New(replica.URL, secret))(t).Me(t.Context())) == "")
	}
	return works
}

func TestANewOwnerTokenEndsTheOldOneAndKeepsWhatThatMade(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		ctx, old, current := t.Context(), w.Server.OwnerToken, newSecret()
		box := MakeToken(t, w.Client, "box", client.TokenRoleWorker)
		oldID := Must(client.Collect(w.Tokens(ctx)))(t)[0].ID

		log := startWith(t, w.Deployment, current)
		require.Equal(t, []bool{false, true, true}, working(t, w.Server, old, current, box.Secret))
		require.Contains(t, log, `revoked the owner token that ANDON_OWNER_TOKEN replaces" token=`+oldID)
		require.Contains(t, log, "andon token revoke "+oldID+`" count=1`)
		require.NotContains(t, log, old)
		require.NotContains(t, log, current)
		require.Empty(t, Must(invariant.Check(ctx, w.Server.Engine().Store.Read))(t).Violations)

		require.Equal(t, []string{"box"}, names(Must(w.WithToken(current).RevokeTokenWith(ctx, oldID, byDefault))(t).Revoked))
	})
}

func TestAStartWithTheSameValueAnOldOneOrNoneChangesNoToken(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		old, current := w.Server.OwnerToken, newSecret()
		startWith(t, w.Deployment, current)
		viewer := MakeToken(t, w.WithToken(current), "viewer", client.TokenRoleViewer)
		limited := makeOwner(t, w.WithToken(current), "limited", "shop")

		for _, ignored := range []string{old, viewer.Secret, limited.Secret} {
			require.Contains(t, startWith(t, w.Deployment, ignored), "ANDON_OWNER_TOKEN is ignored")
		}
		require.NotContains(t, startWith(t, w.Deployment, current)+startWith(t, w.Deployment, ""), "ANDON_OWNER_TOKEN")
		require.Equal(t, []bool{false, true, true, true}, working(t, w.Server, old, current, viewer.Secret, limited.Secret))
	})
}

func TestReplicasThatStartTogetherWithOldAndNewValuesLeaveTheNew(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		secrets := []string{w.Server.OwnerToken, newSecret()}
		require.Equal(t, map[string]int{"": 8}, Race(8, func(i int) string {
			return Code(w.Server.Engine().Tokens.EnsureOwner(access.AsSystem(t.Context()), secrets[i%2]))
		}))
		require.Equal(t, []bool{false, true}, working(t, w.Server, secrets...))
		require.Len(t, Must(client.Collect(w.WithToken(secrets[1]).Tokens(t.Context())))(t), 2)
	})
}

func TestATokenFromElsewhereIsReplacedOnlyOnceItHasBeenGiven(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Config.OwnerToken = ""
		replica := d.Start(t)
		generated, chosen := replica.FirstOwnerToken(), newSecret()
		made := makeOwner(t, Must(client.New(replica.URL, generated))(t), "made").Secret

		startWith(t, d, chosen)
		require.Equal(t, []bool{true, true, true}, working(t, replica, chosen, generated, made))
		startWith(t, d, generated)
		require.Equal(t, []bool{false, true, true}, working(t, replica, chosen, generated, made))
		startWith(t, d, made)
		require.Equal(t, []bool{false, false, true}, working(t, replica, chosen, generated, made))
	})
}

func TestOwnerTokensOfUnrecordedOriginAreReplacedByLaterOnesOnly(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		d := Deploy(t, backend)
		d.Config.OwnerToken = ""
		replica := d.Start(t)
		secrets := make([]string, 3)
		for i := range secrets { // As three starts of release 1.0 left them.
			var err error
			_, secrets[i], err = replica.Engine().Tokens.Create(access.AsSystem(t.Context()), access.TokenRequest{Name: "owner", Role: domain.RoleOwner})
			require.NoError(t, err)
		}
		startWith(t, d, secrets[1])
		require.Equal(t, []bool{false, true, true}, working(t, replica, secrets...))
		startWith(t, d, secrets[2])
		require.Equal(t, []bool{false, false, true}, working(t, replica, secrets...))
	})
}
