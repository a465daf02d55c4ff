//go:build unix

package chaos

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// Beside the payments, one client runs errands that use the rest of the product. A fault may spoil
// an errand, which is then given up. The checker judges what each one leaves, however far it got.

const office = "office"

const officeDefinition = `
format: 1
name: office
workflows:
  post:
    intakes: [send]
    stations:
      send: {queue: courier, lease: 1h, next: done}
policies:
  errands:
    actions: {build: {effect: write}, publish: {effect: write}, deploy: {effect: write}, spend: {effect: write}}
    rules: [{ask: action == "deploy", approvals: 2}, {ask: action == "publish"}, {allow: "true"}]
    totals:
      purse: {sum: 'action == "spend" ? 6 : 0', by: arguments.name, max: 10, per: 1h}
`

var errands = map[string]func(*errand){
	"a hold": (*errand).holdQueue, "a loop": (*errand).loop, "a grant": (*errand).useGrant, "a quorum": (*errand).meetQuorum, "a total": (*errand).passTotal,
}

const erasure = "an erasure"

// errand skips its remaining steps once one has gone wrong.
type errand struct {
	*load
	ctx       context.Context
	approvers []*client.Client
	spoiled   error

	// It has an order or a run of its own. All of its actions have name as their argument.
	orderID, runID, name string
	agent                *client.Client
}

func step[T any](e *errand, send func(key string) (T, error)) (reply T) {
	if e.spoiled == nil {
		reply, e.spoiled = write(e.ctx, e.load, send)
	}
	return reply
}

func (e *errand) expect(ok bool, what any) {
	if e.spoiled == nil && !ok {
		e.spoiled = fmt.Errorf("it did not expect %+v", what)
	}
}

// startErrands stops only between two errands, so that none changes anything while the round is judged.
func (l *load) startErrands(working context.Context) {
	ctx := l.t.Context()
	Must(l.api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: officeDefinition}))(l.t)
	var approvers []*client.Client
	for _, name := range []string{"ada", "grace"} {
		approvers = append(approvers, l.api.WithToken(Must(l.api.AddUser(ctx, client.UserAddInput{Name: name, Role: client.TokenRoleOperator}))(l.t).Secret))
	}
	l.working.Go(func() {
		names := slices.Sorted(maps.Keys(errands))
		for i := 0; breathe(working); i++ {
			name, e := names[i%len(names)], &errand{load: l, ctx: ctx, approvers: approvers, name: rand.Text()}
			if errands[name](e); e.spoiled == nil {
				l.note(&l.errandsRun, name)
			} else if ctx.Err() == nil {
				l.t.Logf("%s was given up: %v", name, e.spoiled)
			}
			if e.erase() == nil {
				l.note(&l.errandsRun, erasure)
			}
		}
	})
}

// errandsMissed lists those that have never been run to their end.
func (l *load) errandsMissed() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(append(slices.Collect(maps.Keys(errands)), erasure), func(name string) bool { return slices.Contains(l.errandsRun, name) })
}

// checkErrands waits for what a short round has not come to. A long one must have done it all between its faults.
func (l *load) checkErrands(faults int64) {
	const faultsToReachEverything = 50
	if faults >= faultsToReachEverything {
		require.Empty(l.t, l.errandsMissed(), "errands that were never run to their end")
	}
	await(l.t, "each errand to be run to its end", func() bool { return len(l.errandsMissed()) == 0 })
}

// erase ends the errand's work, if need be, and erases it.
func (e *errand) erase() (err error) {
	if e.orderID != "" {
		_, _ = write(e.ctx, e.load, func(string) (client.WorkOrder, error) { return e.api.CancelWorkOrder(e.ctx, e.orderID) })
		_, _ = write(e.ctx, e.load, e.resumeQueue)
		_, err = write(e.ctx, e.load, func(string) (client.WorkOrder, error) { return e.api.EraseWorkOrder(e.ctx, e.orderID) })
		return err
	}
	_, _ = write(e.ctx, e.load, func(string) (client.Run, error) { return e.api.RevokeRun(e.ctx, e.runID) })
	_, err = write(e.ctx, e.load, func(string) (client.Run, error) { return e.api.EraseRun(e.ctx, e.runID) })
	return err
}

func (e *errand) resumeQueue(string) (client.Queue, error) {
	return e.api.ResumeQueue(e.ctx, office, "courier")
}

func (e *errand) holdQueue() {
	e.orderID = step(e, func(key string) (client.WorkOrder, error) {
		items := []client.WorkOrderItemInput{{Key: "letter", Title: e.name, Intake: "post/send"}}
		return e.api.CreateWorkOrder(e.ctx, client.WorkOrderCreateInput{Factory: office, Goal: "Send it", Items: items, IdempotencyKey: key})
	}).ID
	claim := func() client.Lease {
		lease := step(e, func(key string) (client.Lease, error) {
			return e.api.ClaimRun(e.ctx, client.RunClaimInput{Factory: office, Queue: "courier", WaitSeconds: 2, IdempotencyKey: key})
		})
		e.expect(lease.Credential != "", "an empty queue")
		return lease
	}
	lease := claim()
	step(e, func(string) (client.Run, error) {
		quota := client.RunFailInput{RunID: lease.Run.ID, Code: "PROVIDER_FAILED", RetryAfter: time.Now().Add(time.Hour)}
		return e.api.WithToken(lease.Credential).FailRun(e.ctx, quota)
	})
	queues := step(e, func(string) ([]client.Queue, error) { return e.api.Queues(e.ctx, office) })
	e.expect(len(queues) == 1 && queues[0].Hold != nil, queues)
	step(e, e.resumeQueue)
	lease = claim()
	step(e, func(string) (client.Run, error) {
		return e.api.WithToken(lease.Credential).CompleteRun(e.ctx, client.RunCompleteInput{RunID: lease.Run.ID})
	})
}

func (e *errand) loop() {
	const mostTries = 10
	e.start()
	var answer client.Answer
	for try := 0; try < mostTries && answer.StopContext == nil; try++ {
		answer = e.act("build", client.ReceiptStatusFailed)
	}
	e.expect(answer.StopContext != nil && answer.StopContext.ReasonCode == "LOOPING", answer)
}

func (e *errand) useGrant() {
	e.start()
	e.isHeld("publish")
	offer := step(e, func(string) (client.GrantOffer, error) {
		return e.api.OfferGrant(e.ctx, client.GrantOfferInput{RunID: e.runID, Scope: client.GrantScopeRun})
	})
	step(e, func(string) (client.NewGrant, error) {
		return e.api.CreateGrant(e.ctx, client.GrantCreateInput{RunID: e.runID, Scope: client.GrantScopeRun, Code: offer.Code, MaxUses: 1})
	})
	e.attach()
	e.isPermitted("publish") // The call that was held is approved with the grant, and is no use of it.
	e.isPermitted("publish")
	e.isHeld("publish")
}

func (e *errand) meetQuorum() {
	e.start()
	e.isHeld("deploy")
	e.approve(e.approvers...)
	e.isPermitted("deploy")
}

func (e *errand) passTotal() {
	e.start()
	e.isPermitted("spend")
	e.isHeld("spend")
	e.approve(e.approvers[0])
	e.isPermitted("spend")
}

func (e *errand) start() {
	started := step(e, func(key string) (client.StartedRun, error) {
		return e.api.StartRun(e.ctx, client.RunStartInput{Factory: office, Policy: "errands", Task: e.name, IdempotencyKey: key})
	})
	e.runID, e.agent = started.ID, e.api.WithToken(started.Credential)
}

// act proposes an action, and if that is permitted reports how it ended.
func (e *errand) act(action string, status client.ReceiptStatus) client.Answer {
	answer := step(e, func(key string) (client.Answer, error) {
		return e.agent.Propose(e.ctx, client.Action{Name: action, Arguments: fmt.Appendf(nil, `{"name": %q}`, e.name)}, client.ProposeOptions{Claim: true, IdempotencyKey: key})
	})
	if answer.Permit != nil {
		step(e, func(string) (client.PermitRef, error) {
			return e.agent.SendReceipt(e.ctx, answer.Permit.ID, client.ReceiptInput{Status: status})
		})
	}
	return answer
}

func (e *errand) isPermitted(action string) {
	answer := e.act(action, client.ReceiptStatusSucceeded)
	e.expect(answer.Permit != nil, answer)
}

// isHeld fails the test on a permit, since no fault can excuse one.
func (e *errand) isHeld(action string) {
	answer := e.act(action, client.ReceiptStatusSucceeded)
	if answer.Permit != nil {
		e.t.Errorf("%s was permitted in %s, where it needed a person", action, e.runID)
	}
	e.expect(answer.StopContext != nil, answer)
}

func (e *errand) approve(people ...*client.Client) {
	run := step(e, func(string) (client.Run, error) { return e.api.Run(e.ctx, e.runID) })
	e.expect(run.HeldProposal != nil, run.Status)
	for _, person := range people {
		step(e, func(string) (client.Run, error) {
			return person.ApproveRun(e.ctx, client.RunApproveInput{RunID: e.runID, ActionDigest: run.HeldProposal.ActionDigest})
		})
	}
	e.attach()
}

func (e *errand) attach() {
	lease := step(e, func(string) (client.Lease, error) {
		return e.api.AttachRun(e.ctx, client.RunAttachInput{RunID: e.runID})
	})
	e.expect(lease.Credential != "", "a run that is still paused")
	e.agent = e.api.WithToken(lease.Credential)
}
