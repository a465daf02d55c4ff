package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/server"
)

func TestABackupBringsNoStandingGrantBackToLife(t *testing.T) {
	EachWorld(t, payments, func(t *testing.T, w *World) {
		ctx := t.Context()
		erase := func(asRun *client.Client) (client.Answer, error) {
			return asRun.Propose(ctx, client.Action{Name: "erase"}, client.ProposeOptions{})
		}
		first, firstID := payer(t, w)
		Must(erase(first))(t)
		w.Grant(client.GrantCreateInput{RunID: firstID, Scope: client.GrantScopeFactory, MaxUses: 1})
		second, _ := payer(t, w)
		putBack := backUp(t, w)

		require.Equal(t, client.VerdictPermitted, Must(erase(second))(t).Verdict)
		restart(w, putBack)
		require.Equal(t, "UNAVAILABLE", Code(erase(second)))

		resume(t, w, server.Resumption{})
		require.Equal(t, "APPROVAL_REQUIRED", Must(erase(second))(t).StopContext.ReasonCode)
		require.Equal(t, client.GrantStatusRevoked, Must(client.Collect(w.Grants(ctx, client.GrantFilter{})))(t)[0].Status)
	})
}
