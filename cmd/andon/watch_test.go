//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

func TestAStopCanBeWatchedInspectedAndRevoked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = []string{"ANDON_OWNER_TOKEN=" + ownerToken}
	api, err := client.New(u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening), ownerToken)
	require.NoError(t, err)
	u.run("init")
	u.run("apply", "factory.yaml")
	watch := u.start("watch", "--factory", "starter")
	cursor := watch.log.Await(t, `after cursor (\S+)\n`)
	follower := u.start("order", "order.yaml", "--wait")

	lease, err := api.ClaimRun(t.Context(), client.RunClaimInput{Factory: "starter", Queue: "writer", WaitSeconds: 60})
	require.NoError(t, err)
	_, err = api.WithToken(lease.Credential).AskForClarification(t.Context(), "Which\n\x1b[2Jteam?")
	require.NoError(t, err)
	watch.log.Await(t, `stop +opened +`+lease.Run.ID+` .*CLARIFICATION_REQUESTED: Which team\?`)
	follower.log.Await(t, "andon run clarify "+lease.Run.ID)
	watch.interrupt(t)

	require.Contains(t, u.run("run", "show", lease.Run.ID), "andon run clarify "+lease.Run.ID)
	retry := u.start("run", "retry", lease.Run.ID)
	require.EqualError(t, retry.Wait(), "exit status 1")
	require.Contains(t, retry.log.String(), "RECOVERY_NOT_ALLOWED")
	require.Contains(t, u.run("run", "revoke", lease.Run.ID), "REVOKED")

	u.run("order", "cancel", lease.Run.Card.WorkOrder.ID)
	require.EqualError(t, follower.Wait(), "exit status 1")
	require.Contains(t, follower.log.String(), "the order was cancelled")

	replay := u.start("watch", "--json", "--after", cursor)
	cursor = replay.log.Await(t, `(?m)^\{"feed":"stop","cursor":"([^"]+)","change":"OPENED".*CLARIFICATION_REQUESTED`)
	resumed := u.start("watch", "--json", "--after", cursor)
	require.Equal(t, "SETTLED", resumed.log.Await(t, `(?m)^\{"feed":"stop","cursor":"[^"]+","change":"(\w+)"`))
}
