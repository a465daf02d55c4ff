//go:build unix

package chaos

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

const (
	itemsPerOrder   = 4
	invoicesPerItem = 10
	subscribers     = 3

	// lookEvery spaces out the reads that decide what to do next, so that most of the load is writes.
	lookEvery = 500 * time.Millisecond
)

const definition = `
format: 1
name: accounts
agents: {lead: {}, chief: {}}
supervisor: {agent: chief}
workflows:
  bills:
    supervisor: {agent: lead, limitPerPiece: 1}
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: money, lease: 5s, retries: 1, backoff: 0s, next: done}
policies:
  money:
    receiptWithin: 5s
    permitLifetime: 5s
    actions: {pay: {effect: transaction, once: arguments.invoice}}
    rules: [{allow: "true"}]
    # All replicas meet at this total's lock. If every payment did, batches would seldom get it in time on a busy machine.
    totals: {firsts: {sum: 'arguments.invoice.endsWith("-0") ? 1 : 0', max: 1000000000, per: 1h}}
`

// load is the clients, and what they have been told.
type load struct {
	t                     *testing.T
	api                   *client.Client
	writes, reads, resent atomic.Int64
	// unexplained counts the answers that called an outage an internal error.
	unexplained atomic.Int64
	bank        bank
	subscribers []*subscriber

	stopOrdering, stopWorking context.CancelFunc
	ordering, working         sync.WaitGroup

	mu                            sync.Mutex
	orders, completed, errandsRun []string
}

func startLoad(t *testing.T, url string) *load {
	t.Helper()
	api, err := client.New(url, ownerToken)
	require.NoError(t, err)
	_, err = api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: definition})
	require.NoError(t, err)
	cursor, err := api.FeedCursor(t.Context())
	require.NoError(t, err)

	l := &load{t: t, api: api, bank: bank{paid: map[string]string{}, void: map[string]bool{}}}
	var listening sync.WaitGroup
	for range subscribers {
		s := &subscriber{}
		l.subscribers = append(l.subscribers, s)
		listening.Go(func() { s.follow(t, api, cursor) })
	}
	var ordering, working context.Context
	ordering, l.stopOrdering = context.WithCancel(t.Context())
	working, l.stopWorking = context.WithCancel(t.Context())
	l.ordering.Go(func() { l.order(ordering) })
	l.working.Go(func() { l.attend(working) })
	l.startErrands(working)
	for range *workers {
		l.working.Go(func() { l.work(working) })
	}
	t.Cleanup(func() {
		l.ordering.Wait()
		l.working.Wait()
		listening.Wait()
	})
	return l
}

// write sends a change, under one idempotency key, until it is answered.
func write[T any](ctx context.Context, l *load, send func(key string) (T, error)) (T, error) {
	key := rand.Text()
	return insist(ctx, l, &l.writes, func() (T, error) { return send(key) })
}

func insist[T any](ctx context.Context, l *load, answers *atomic.Int64, send func() (T, error)) (T, error) {
	for {
		reply, err := send()
		if ctx.Err() != nil && err != nil {
			return reply, err
		}
		if !client.Temporary(err) {
			answers.Add(1)
			return reply, err
		}
		if client.CodeOf(err) == client.CodeInternal {
			l.unexplained.Add(1)
		}
		if l.resent.Add(1); !breathe(ctx) {
			return reply, err
		}
	}
}

func (l *load) openOrders() int {
	open, _ := insist(l.t.Context(), l, &l.reads, func() ([]client.WorkOrder, error) {
		return client.Collect(l.api.WorkOrders(l.t.Context(), client.WorkOrderFilter{Factory: "accounts", Status: []client.WorkOrderStatus{client.WorkOrderStatusOpen}}))
	})
	return len(open)
}

// order never gives up on a request, so that each order is either acknowledged or was never sent.
func (l *load) order(ordering context.Context) {
	for ctx := l.t.Context(); pause(ordering, lookEvery); {
		ordersAtOnce := *workers/itemsPerOrder + 1
		for range ordersAtOnce - l.openOrders() {
			input := client.WorkOrderCreateInput{Factory: "accounts", Goal: "Pay the bills"}
			if mathrand.N(2) == 0 {
				input.Budget = &client.BudgetInput{Steps: new(1_000_000)} // Its cards then share a running total.
			}
			for i := range itemsPerOrder {
				input.Items = append(input.Items, client.WorkOrderItemInput{Key: fmt.Sprint("bill", i), Title: rand.Text(), Intake: "bills/pay"})
			}
			order, err := write(ctx, l, func(key string) (client.WorkOrder, error) {
				input.IdempotencyKey = key
				return l.api.CreateWorkOrder(ctx, input)
			})
			if ctx.Err() == nil && assert.NoError(l.t, err) {
				l.note(&l.orders, order.ID)
			}
		}
	}
}

func (l *load) note(list *[]string, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*list = append(*list, id)
}

// work pays the batch of invoices that a card is titled with. Some of its runs fail afterwards, and are retried.
func (l *load) work(ctx context.Context) {
	for ctx.Err() == nil {
		lease, err := write(ctx, l, func(key string) (client.Lease, error) {
			return l.api.ClaimRun(ctx, client.RunClaimInput{Factory: "accounts", Queue: "clerk", WaitSeconds: 5, IdempotencyKey: key})
		})
		if err != nil || lease.Credential == "" {
			continue
		}
		run, as := lease.Run, l.api.WithToken(lease.Credential)
		if !l.payAll(ctx, as, run) || mathrand.N(4) == 0 {
			_, _ = write(ctx, l, func(string) (client.Run, error) {
				return as.FailRun(ctx, client.RunFailInput{RunID: run.ID, Code: "RUNTIME_ERROR"})
			})
		} else if _, err := write(ctx, l, func(string) (client.Run, error) { return as.CompleteRun(ctx, client.RunCompleteInput{RunID: run.ID}) }); err == nil {
			l.note(&l.completed, run.ID)
		}
	}
}

func (l *load) payAll(ctx context.Context, as *client.Client, run *client.Run) bool {
	beat := time.Now()
	for i := range invoicesPerItem {
		if time.Since(beat) > time.Second {
			beat = time.Now()
			_, _ = write(ctx, l, func(string) (client.Pulse, error) { return as.Heartbeat(ctx, client.RunHeartbeatInput{RunID: run.ID}) })
		}
		if !l.pay(ctx, as, fmt.Sprint(run.Task, "-", i)) {
			return false
		}
	}
	return true
}

// pay reports whether the invoice is paid, now or before.
func (l *load) pay(ctx context.Context, as *client.Client, invoice string) bool {
	attempt, err := write(ctx, l, func(key string) (client.Answer, error) {
		return as.Propose(ctx, client.Action{Name: "pay", Arguments: fmt.Appendf(nil, `{"invoice": %q}`, invoice)}, client.ProposeOptions{Claim: true, IdempotencyKey: key})
	})
	if err != nil || attempt.Permit == nil {
		return attempt.Verdict == client.VerdictRejected
	}
	receipt := client.ReceiptInput{Status: client.ReceiptStatusFailed}
	if l.bank.pay(l.t, invoice, attempt.Permit.ID) {
		receipt.Status = client.ReceiptStatusSucceeded
	}
	_, _ = write(ctx, l, func(string) (client.PermitRef, error) { return as.SendReceipt(ctx, attempt.Permit.ID, receipt) })
	return receipt.Status == client.ReceiptStatusSucceeded
}

// attend is the person. What does not work now is still in the inbox the next time.
func (l *load) attend(ctx context.Context) {
	for pause(ctx, lookEvery) {
		entries, _ := insist(ctx, l, &l.reads, func() ([]client.InboxEntry, error) {
			return client.Collect(l.api.Inbox(ctx, client.InboxFilter{Factory: "accounts"}))
		})
		for _, entry := range entries {
			switch {
			case entry.Kind == client.InboxKindHeldQueue: // Left alone, it would be tried again only after minutes.
				_, _ = l.api.ResumeQueue(ctx, "accounts", "clerk")
			case entry.Decision != nil:
				_, _ = l.api.ResolveDecision(ctx, client.DecisionResolveInput{DecisionID: entry.Decision.ID, Action: client.DecisionActionRetry})
			case entry.Run != nil:
				for _, dispatch := range entry.Run.UnresolvedDispatches {
					statement := client.RunReconcileInput{RunID: entry.Run.ID, PermitID: dispatch.ID, Happened: l.bank.close(dispatch.ID), Note: "The bank says so."}
					_, _ = l.api.ReconcileRun(ctx, statement)
				}
				_, _ = l.api.RetryRun(ctx, client.RunRetryInput{RunID: entry.Run.ID})
			}
		}
	}
}

// finish stops the orders, and waits until all that were placed are complete.
func (l *load) finish() {
	l.stopOrdering()
	l.ordering.Wait()
	await(l.t, "every order to complete", func() bool { return l.openOrders() == 0 })
	l.stopWorking()
	l.working.Wait()
}
