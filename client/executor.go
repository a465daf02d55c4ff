package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// ExecutorConfig says which run an [Executor] acts in.
type ExecutorConfig struct {
	RunID string
	// Credential is the run's current one. If it is empty or out of date, Renew is asked.
	Credential string
	// Renew gets the next credential. Nil gets it with the client's token, which must be
	// that of the worker that holds the run.
	Renew Renewer
	// ClaimNumber is that of a card's run, for workers that share a token.
	ClaimNumber int
	// Resumable says that several processes may act in the run, one after another, and replay each other's calls.
	// An outside effect that the run has done, or an action that a person has declined, is then a [*RejectedError].
	Resumable bool
	// NoWait makes a call return [ErrPaused] in place of waiting for a person. [Executor.Do] first
	// lets its other calls finish, so that the program can then exit without losing their receipts.
	NoWait bool
	// OnPause is told of each stop that a call starts to wait through. It must not use the executor.
	OnPause func(StopContext)
	// Patience is how long a request is sent again while the server does not answer. Zero is two minutes.
	Patience time.Duration
	// TakeBackTimeout is how long a call that fails, even because its context ended, may spend on
	// taking back a permit that it may have claimed. Zero is ten seconds.
	TakeBackTimeout time.Duration
	// NewRun, if set, starts a run when RunID is empty, and again when the run was abandoned.
	// It is called again with the same key while the server does not answer.
	NewRun func(ctx context.Context, idempotencyKey string) (StartedRun, error)
	// MessagesRead, if set, counts the run's messages that the agent has had, and the executor
	// keeps it up to date. An agent that starts a process for each action stores it in between.
	MessagesRead *int
}

// Executor carries out actions in one run, each through the gate. It is safe for concurrent
// use: calls propose one at a time, so a pause holds them all, and then act side by side.
// It sends no heartbeats.
type Executor struct {
	api    *Client
	config ExecutorConfig
	run    atomic.Pointer[StartedRun]

	// busy is a lock that a context can give up on. It is held by the call that is proposing or
	// waiting, and guards answered and config.MessagesRead.
	busy chan struct{}
	// answered is whether the gate has answered this agent yet. Messages from before that were for another.
	answered bool
	// acting has a channel for each call of Do that has a permit. It is closed once the receipt has been sent.
	acting sync.Map
}

// Executor returns an executor of a run on the client's server. It sends no request.
func (c *Client) Executor(config ExecutorConfig) *Executor {
	x := &Executor{api: c, config: config, busy: make(chan struct{}, 1), answered: config.MessagesRead != nil}
	x.config.Patience = cmp.Or(config.Patience, defaultPatience)
	x.config.TakeBackTimeout = cmp.Or(config.TakeBackTimeout, receiptGrace)
	x.config.MessagesRead = cmp.Or(config.MessagesRead, new(0))
	x.run.Store(&StartedRun{ID: config.RunID, Credential: config.Credential})
	return x
}

// RunID returns the ID of the executor's run.
func (x *Executor) RunID() string { return x.run.Load().ID }

// Start starts the executor's run with [ExecutorConfig.NewRun], if it has none yet, and returns the run.
// Without it, the first call starts the run.
func (x *Executor) Start(ctx context.Context) (StartedRun, error) {
	unlock, err := x.lock(ctx)
	if err != nil {
		return StartedRun{}, err
	}
	defer unlock()
	if x.config.NewRun != nil && x.RunID() == "" {
		err = x.startRun(ctx)
	}
	return *x.run.Load(), err
}

// AsRun returns a client with the latest credential that the executor has, for heartbeats
// and for completing the run. A recovery replaces the credential, so do not keep the client.
func (x *Executor) AsRun() *Client { return x.api.WithToken(x.run.Load().Credential) }

// ProposalInput is an action, with what is shown beside it.
type ProposalInput struct {
	Action Action
	// Rationale is shown to people, and decides nothing.
	Rationale string
	// Observation, if set, becomes the run's current one.
	Observation *ObservationInput
	// Circumstances are sent with the proposal. [Executor.Do] asks nobody, and so leaves out CanPrompt.
	Circumstances Circumstances
}

// Do gets a permit as [Executor.Claim] does, calls act at most once, and sends the receipt.
// It returns what act returned.
//
// The receipt is SUCCEEDED, with act's result, if act returns no error, and FAILED if it
// returns one marked by [NotDone]. After any other error or a panic it is UNKNOWN, which
// for an outside effect pauses the run until a person has found out. The receipt is sent
// even if ctx has ended. If it cannot be, the error holds a [*ReceiptError].
func (x *Executor) Do(ctx context.Context, proposal ProposalInput, act func(context.Context) (json.RawMessage, error)) (result json.RawMessage, err error) {
	proposal.Circumstances.CanPrompt = false
	claim, err := x.Claim(ctx, proposal)
	if errors.Is(err, ErrPaused) {
		x.letCallsFinish(ctx)
	}
	if err != nil {
		return nil, err
	}
	finished := make(chan struct{})
	x.acting.Store(finished, nil)
	defer func() { x.acting.Delete(finished); close(finished) }()
	receipt := ReceiptInput{Status: ReceiptStatusUnknown} // It stands if act never returns.
	defer func() {
		if unsent := x.api.report(ctx, claim, receipt, x.config.Patience); unsent != nil {
			err = errors.Join(err, unsent)
		}
	}()
	result, err = act(context.WithValue(ctx, withinAction{}, true))
	receipt = ReceiptFor(result, err)
	if saysNotDone(err) && ctx.Value(withinAction{}) != nil {
		err = innerError{err}
	}
	return result, err
}

// withinAction marks the context that [Executor.Do] gives to an action.
type withinAction struct{}

func (x *Executor) letCallsFinish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, x.config.Patience)
	defer cancel()
	for finished := range x.acting.Range {
		select {
		case <-finished.(chan struct{}):
		case <-ctx.Done():
		}
	}
}

// Claim proposes an action and claims its permit, in one request. The caller must then start
// the action at once, and say what came of it with [Client.Report].
//
// If the run is paused or this proposal pauses it, Claim waits for a person and proposes
// again. After any error the action must not be carried out. An agent should be told of a
// [*RejectedError] or a [*MessageError], and may go on; after a [*StoppedError] it cannot yet, or ever.
func (x *Executor) Claim(ctx context.Context, proposal ProposalInput) (Claim, error) {
	proposal.Circumstances.Resumable = proposal.Circumstances.Resumable || x.config.Resumable
	return x.permitLoop(ctx, func() (Answer, Claim, error) {
		return x.try(ctx, func(asRun *Client, key string) (Answer, error) {
			return asRun.Propose(ctx, proposal.Action, ProposeOptions{
				Rationale: proposal.Rationale, Observation: proposal.Observation, Circumstances: proposal.Circumstances, Claim: true, IdempotencyKey: key,
			})
		})
	})
}

func (x *Executor) lock(ctx context.Context) (unlock func(), err error) {
	select {
	case x.busy <- struct{}{}:
		return func() { <-x.busy }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (x *Executor) startRun(ctx context.Context) error {
	key := rand.Text()
	started, err := resend(ctx, x.config.Patience, func() (StartedRun, error) { return x.config.NewRun(ctx, key) })
	if err == nil {
		x.run.Store(&started)
		*x.config.MessagesRead = 0
	}
	return err
}
