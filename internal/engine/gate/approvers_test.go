package gate_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/evidence/chain"
	. "github.com/andon/andon/internal/test/servertest"
)

const countersigned = `
format: 1
name: office
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: open, next: done}
policies:
  open:
    askIn: conversation
    actions: {note: {}, pay: {}, sue: {}, tip: {}}
    rules:
      - ask: action != "tip"
      - {ask: action == "pay" && arguments.amount > 100, approvals: 2, group: finance, excludeOrderer: true}
      - {ask: action == "sue", approvals: 2}
      - {ask: action == "sue", group: legal}
      - allow: "true"
    totals:
      tips: {sum: 'action == "tip" ? 1 : 0', max: 0, per: 1d, approvals: 2}
`

func operator(w *World, name string, groups ...string) Person {
	return w.Person(name, client.TokenRoleOperator, groups...)
}

// approvedBy has someone approve what the run holds. It returns the run's status, or the end of the refusal.
func (a agent) approvedBy(person *client.Client) string {
	a.t.Helper()
	held := a.shown()
	run, err := person.ApproveRun(a.t.Context(), client.RunApproveInput{RunID: a.runID, ActionDigest: held.HeldProposal.ActionDigest, StopID: held.StopContext.ID})
	if err != nil {
		return err.Error()[strings.LastIndex(err.Error(), ", and ")+len(", and "):]
	}
	return string(run.Status)
}

// approvers is "[APPROVED] [STILL CAN] MISSING", as the inbox has it.
func (a agent) approvers() string {
	a.t.Helper()
	for _, entry := range Must(client.Collect(a.w.Inbox(a.t.Context(), client.InboxFilter{})))(a.t) {
		if of := entry.Run.Approvers; entry.Run.ID == a.runID && of != nil {
			approved := []string{}
			for _, approver := range of.Approved {
				approved = append(approved, approver.By)
			}
			return fmt.Sprint(approved, of.StillCan, of.Missing)
		}
	}
	return ""
}

// verified is what andon verify prints of the run.
func (a agent) verified() string {
	a.t.Helper()
	export := Must(json.Marshal(Must(a.w.RunEvidence(a.t.Context(), a.runID, client.EvidenceOptions{}))(a.t)))(a.t)
	keys := Must(chain.ReadKeys(bytes.NewReader(Must(a.w.KeySet(a.t.Context()))(a.t))))(a.t)
	return Must(chain.Verify(bytes.NewReader(export), keys))(a.t)[0].Text()
}

func TestTwoPeopleOfTheGroupWhoDidNotOrderItApproveAPayment(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada, bob, cleo, dev := operator(w, "ada", "finance"), operator(w, "bob", "finance"), operator(w, "cleo", "finance"), operator(w, "dev")
		w.Person("vic", client.TokenRoleViewer, "finance")
		Must(cleo.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: w.Factory, Goal: "Pay", Items: []client.WorkOrderItemInput{{Key: "a", Title: "a", Intake: "w/pay"}}}))(t)
		a := take(t, w, "clerk").heldFor(pay(200))
		require.Contains(t, a.shown().StopContext.Message, "It needs 2 people of the group finance who did not order the work.")
		require.Equal(t, "[] [ada bob] 2", a.approvers())

		require.Contains(t, a.approvedBy(w.Client), "this token belongs to no person")
		require.Contains(t, a.approvedBy(cleo.Client), "you ordered the work")
		require.Contains(t, a.approvedBy(dev.Client), "you are in no group")
		require.Equal(t, "PAUSED", a.approvedBy(ada.Client))
		require.Contains(t, a.approvedBy(MakeToken(t, ada.Client, "another", client.TokenRoleOperator).Client), "you have approved it already")
		require.Equal(t, "[ada] [bob] 1", a.approvers())
		require.Equal(t, []client.Recovery{client.RecoveryDecline}, Must(ada.Run(t.Context(), a.runID))(t).OpenRecoveries)
		require.Nil(t, Must(w.WithToken(a.token).Run(t.Context(), a.runID))(t).Approvers, "an agent is told no names")
		is(t, "RUN_NOT_ACTIVE", a.begin(pay(200)))

		w.Advance(time.Hour)
		require.Equal(t, "RUNNING", a.approvedBy(bob.Client))
		a = a.attached()
		a.do(pay(200), "SUCCEEDED")
		require.Contains(t, a.read("attempts(last: 1) { nodes { permit { approvedBy } } }"), `"ada and bob"`)
		require.Contains(t, a.verified(), "needed   2 people of the group finance who did not order the work\n"+
			"       approved by ada ("+ada.UserID+") at 2030-01-07T09:00:00Z\n"+
			"       approved by bob ("+bob.UserID+") at 2030-01-07T10:00:00Z\n")

		require.Equal(t, "[] [ada bob] 2", a.heldFor(pay(200)).approvers(), "an approval is used once")
		requireSound(t, w)
	})
}

func TestWhoeverStartedARunWithNoCardOrderedIt(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada := w.Person("ada", client.TokenRoleOwner, "finance")
		a := owner(t, w).holding(MakeToken(t, ada.Client, "laptop", client.TokenRoleWorker).Secret).start("open").heldFor(pay(200))
		require.Contains(t, a.approvedBy(ada.Client), "you ordered the work")
	})
}

func TestEachQuorumThatAppliesMustBeMet(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada, bob, cleo, lee := operator(w, "ada"), operator(w, "bob"), operator(w, "cleo"), operator(w, "lee", "legal")
		a := start(t, w, "open").heldFor("sue")
		require.Equal(t, []string{"PAUSED", "PAUSED"}, []string{a.approvedBy(ada.Client), a.approvedBy(bob.Client)})
		require.Equal(t, "[ada bob] [lee] 1", a.approvers())
		require.Contains(t, a.approvedBy(cleo.Client), "you are in no group")
		require.Equal(t, "RUNNING", a.approvedBy(lee.Client))
		a.attached().do("sue", "SUCCEEDED")

		a = start(t, w, "open").heldFor("tip")
		require.Equal(t, []string{"PAUSED", "RUNNING"}, []string{a.approvedBy(lee.Client), a.approvedBy(cleo.Client)}, "a total has a quorum too")
		a.attached().do("tip", "SUCCEEDED")
		requireSound(t, w)
	})
}

func TestRacingApprovalsCountEachPersonOnce(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		replicas, a := w.Replicas(), start(t, w, "open").heldFor(pay(200))
		held := a.shown()
		race := func(people ...Person) map[string]int {
			return Race(12, func(i int) string {
				run, err := replicas[i%2].WithToken(people[i/2%len(people)].Secret).ApproveRun(t.Context(),
					client.RunApproveInput{RunID: a.runID, ActionDigest: held.HeldProposal.ActionDigest, StopID: held.StopContext.ID})
				return Code(run, err) + string(run.Status)
			})
		}
		require.Equal(t, map[string]int{"PAUSED": 1, "RECOVERY_NOT_ALLOWED": 11}, race(operator(w, "ada", "finance")))
		require.Equal(t, map[string]int{"RUNNING": 1, "RECOVERY_NOT_ALLOWED": 11}, race(operator(w, "bob", "finance"), operator(w, "cleo", "finance")))

		a = a.attached()
		require.Equal(t, 1, Race(8, func(i int) string { return a.through(replicas[i%2]).begin(pay(200)).result() })["PERMITTED"])
		requireSound(t, w)
	})
}

func TestOneDeclineEndsARequest(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada, dev := operator(w, "ada", "finance"), operator(w, "dev")
		a := start(t, w, "open").heldFor(pay(200))
		a.approvedBy(ada.Client)
		Must(dev.DeclineRun(t.Context(), client.RunMessageInput{RunID: a.runID, Message: "Not this one."}))(t)
		require.Empty(t, w.Waiting())
		require.Equal(t, "[] [ada] 2", a.attached().heldFor(pay(200)).approvers())
	})
}

func TestNeitherAGrantNorAPromptStandsInForAQuorum(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		start(t, w, "open").heldFor(pay(5)).granted(client.GrantCreateInput{Scope: client.GrantScopeFactory})
		a := start(t, w, "open")
		is(t, "APPROVAL_REQUIRED", a.attempt(`{"claim":true,"canPrompt":true,"proposal":`+actionJSON(pay(200))+`}`))
		_, err := w.OfferGrant(t.Context(), client.GrantOfferInput{RunID: a.runID, Scope: client.GrantScopeRun})
		require.ErrorContains(t, err, "since it needs 2 people")
	})
}

func TestAnApprovalEndsWithItsPersonsSay(t *testing.T) {
	remove := func(t *testing.T, w *World, person Person) { Must(w.RemoveUser(t.Context(), person.UserID))(t) }
	change := func(input client.UserChangeInput) func(*testing.T, *World, Person) {
		return func(t *testing.T, w *World, person Person) {
			changed := input
			changed.UserID = person.UserID
			Must(w.ChangeUser(t.Context(), changed))(t)
		}
	}
	EachCase(t, countersigned, map[string]func(*testing.T, *World, Person){
		"removed": remove,
		"removed and let in again": func(t *testing.T, w *World, person Person) {
			remove(t, w, person)
			Must(w.RestoreUser(t.Context(), person.UserID))(t)
		},
		"made a viewer":      change(client.UserChangeInput{Role: client.TokenRoleViewer}),
		"in another group":   change(client.UserChangeInput{Groups: []string{"legal"}}),
		"in another factory": change(client.UserChangeInput{Factories: []string{"lab"}}),
	}, func(t *testing.T, w *World, end func(*testing.T, *World, Person)) {
		ada, bob := operator(w, "ada", "finance"), operator(w, "bob", "finance")
		approved := func(people ...Person) agent {
			a := start(t, w, "open").heldFor(pay(200))
			for _, person := range people {
				a.approvedBy(person.Client)
			}
			return a
		}
		half, whole, permitted := approved(ada), approved(ada, bob).attached(), approved(ada, bob).attached()
		unclaimed := permitted.propose(pay(200)).Permit

		end(t, w, ada)
		require.Equal(t, "PAUSED", half.approvedBy(bob.Client))
		is(t, "APPROVAL_REQUIRED", whole.begin(pay(200)))
		is(t, "PERMIT_INVALID", permitted.claim(unclaimed, pay(200)))
	})
}

func TestRemovingSomeoneEndsAnApprovalThatNeededNoQuorum(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada, a := operator(w, "ada"), start(t, w, "open").heldFor("note")
		require.Equal(t, "RUNNING", a.approvedBy(ada.Client))
		Must(w.RemoveUser(t.Context(), ada.UserID))(t)
		require.Contains(t, a.attached().begin("note").StopContext.Message, "What ada approved earlier has not been carried out.")
	})
}

func TestAnApprovalThatRacedItsPersonsRemovalDoesNotComeBackWithThem(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		engine, ada, a := w.Server.Engine(), operator(w, "ada"), start(t, w, "open").heldFor("note")
		underWay := access.With(t.Context(), Must(engine.Tokens.Authenticate(t.Context(), ada.Secret))(t))
		Must(w.RemoveUser(t.Context(), ada.UserID))(t)
		w.Advance(time.Millisecond)
		Must(engine.Recovery.Approve(underWay, a.runID, a.shown().HeldProposal.ActionDigest, ""))(t)
		w.Advance(time.Minute)
		Must(w.RestoreUser(t.Context(), ada.UserID))(t)
		is(t, "APPROVAL_REQUIRED", a.attached().begin("note"))

		w.Advance(time.Second)
		require.Equal(t, "RUNNING", a.approvedBy(w.WithToken(Must(w.CreateUserToken(t.Context(), ada.UserID))(t).Secret)))
		a.attached().do("note", "SUCCEEDED")
	})
}

func TestAQuorumIsAskedAgainWhenItsApprovalExpiresOrThePolicyDemandsMore(t *testing.T) {
	EachWorld(t, countersigned, func(t *testing.T, w *World) {
		ada, bob := operator(w, "ada", "finance"), operator(w, "bob", "finance")
		a := start(t, w, "open").heldFor(pay(200))
		both := func() []string { return []string{a.approvedBy(ada.Client), a.approvedBy(bob.Client)} }
		both()
		w.Advance(15 * time.Minute)
		require.Equal(t, "APPROVAL_UNUSED", a.shown().StopContext.ReasonCode)
		require.Equal(t, []string{"PAUSED", "RUNNING"}, both())

		w.Apply(strings.Replace(countersigned, "approvals: 2, group", "approvals: 3, group", 1))
		require.Equal(t, "[] [ada bob] 3", a.attached().heldFor(pay(200)).approvers())
	})
}
