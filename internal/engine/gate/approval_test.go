package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnApprovalLetsOneExactActionThroughOnce(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		const ten, more = `pay {"amount":10}`, `pay {"amount":900}`
		holding := func(action string) agent {
			a := start(t, w, "exact")
			is(t, "APPROVAL_REQUIRED", a.begin(action))
			return a
		}

		a := holding(ten).approved()
		p := a.propose(ten).Permit
		is(t, "PERMIT_INVALID", a.claim(p, more))
		is(t, "OK", a.claim(p, ten))
		a.receipt(p, "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", a.begin(more))
		a = a.approved()
		a.do(more, "SUCCEEDED")
		is(t, "APPROVAL_REQUIRED", a.begin(ten))
		resent := fmt.Sprintf(`{"actionDigest":%q}`, p.ActionDigest)
		is(t, "RECOVERY_NOT_ALLOWED", a.person("approve", resent))
		a.approved().do(ten, "SUCCEEDED")

		a = holding("erase {}").approved()
		is(t, "APPROVAL_REQUIRED", a.begin(`erase {"path":"x"}`))
		is(t, "RECOVERY_NOT_ALLOWED", a.person("approve", resent))

		a = holding(ten).approved()
		is(t, "APPROVAL_REQUIRED", start(t, w, "exact").begin(ten))
		w.Advance(15 * time.Minute)
		is(t, "RUN_NOT_ACTIVE", a.begin(ten))
		is(t, "OK", a.person("decline", `{"message":"Not today."}`))
		require.Nil(t, a.shown().HeldProposal)
		is(t, "APPROVAL_REQUIRED", a.attached().begin(ten))

		a = a.approved()
		w.Apply(strings.Replace(office, "> 1000", "> 5", 1))
		is(t, "POLICY_DENIED", a.begin(ten))
	})
}

func TestAnApprovalReachesTheAgentWheneverAndWhereverItIsGiven(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		elsewhere := named(t, w, client.TokenRoleOperator, "ada")
		elsewhere.replica = w.Replicas()[1]
		w.Place("a w/pay", "b w/pay")
		for _, killed := range []bool{false, true} {
			a := take(t, w, "clerk")
			is(t, "APPROVAL_REQUIRED", a.begin("erase"))
			is(t, "OK", elsewhere.post("/owner/runs/"+a.runID+"/approve", fmt.Sprintf(`{"actionDigest":%q}`, a.shown().HeldProposal.ActionDigest)))
			if killed {
				w.Advance(time.Minute)
				require.Equal(t, a.runID, a.worker.take("clerk").runID)
			}
			held := a.worker.post("/agent/runs/"+a.runID+"/attach", `{"waitSeconds":60}`)
			require.Len(t, held.Messages, 1)
			require.EqualValues(t, "APPROVE", held.Messages[0].Kind)

			a.caller = a.holding(held.Credential)
			a.do("erase", "SUCCEEDED")
			is(t, "APPROVAL_REQUIRED", a.begin("erase"))
			require.JSONEq(t, `{"attempts":{"nodes":[{"permit":null},{"permit":{"approvedBy":"ada"}},{"permit":null}]}}`, a.read(`attempts { nodes { permit { approvedBy } } }`))
		}

		w.Advance(59 * time.Minute)
		w.Scan()
		require.Len(t, w.Findings(), 1, "only the first has waited for an hour")
		w.Advance(3 * time.Hour)
		w.Scan()
		w.Scan()
		require.Equal(t, []string{"PERSON_OVERDUE open", "PERSON_OVERDUE open"}, w.Findings(), "each has one reminder")
		require.Empty(t, w.Ladder())
	})
}

func TestAHeldRequestSaysWhereItsLinksLead(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		held := start(t, w, "open").attempt(`{
			"observation": {"data": {"cwd": "/srv/app", "links": {"/srv/app/way": "/etc", "/srv/app/other": "/var"}}},
			"proposal": {"action": "erase", "arguments": {"path": "way/motd"}}}`)
		require.Contains(t, held.StopContext.Message, `A symbolic link leads from "/srv/app/way/motd" to "/etc/motd".`)
		require.NotContains(t, held.StopContext.Message, "/var")
	})
}

func TestAnApprovalHoldsOnlyInTheFolderThatItWasGivenFor(t *testing.T) {
	EachWorld(t, office, func(t *testing.T, w *World) {
		eraseIn := func(a agent, folder string) reply {
			return a.attempt(fmt.Sprintf(`{"observation":{"data":{"cwd":%q}},"proposal":%s}`, folder, actionJSON("erase")))
		}
		a := start(t, w, "open")
		require.Contains(t, eraseIn(a, "/tmp/scratch").StopContext.Message, `It would run in "/tmp/scratch".`)
		is(t, "APPROVAL_REQUIRED", eraseIn(a.approved(), "/srv/data"))
		is(t, "PERMITTED", eraseIn(a.approved(), "/srv/data"))
	})
}
