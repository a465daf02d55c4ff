package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync/atomic"
	"time"
)

// maxLapses is how often one call proposes again because its permit could not be claimed.
const maxLapses = 5

// ExecutorConfig says which run an [Executor] acts in.
type ExecutorConfig struct {
	RunID string
	// Credential is the run's current one. If it is empty or out of date, Renew is asked.
	Credential string
	// Renew gets the next credential. Nil attaches with the client's token, which must be
	// that of the worker that holds the run.
	Renew Renewer
	// OnPause is told of each stop that a call starts to wait through. It must not use the executor.
	OnPause func(StopContext)
	// Patience is how long a request is sent again while the server does not answer. Zero is two minutes.
	Patience time.Duration
}

// Executor carries out actions in one run, each through the gate. It is safe for concurrent
// use: calls propose one at a time, so a pause holds them all, and then act side by side.
// It sends no heartbeats.
type Executor struct {
	api        *Client
	config     ExecutorConfig
	credential atomic.Pointer[string]

	// turn is held by the call that is proposing or waiting, and guards the fields below.
	turn chan struct{}
	// heard counts the run's messages that need no handing back.
	heard int
	// acted is whether the gate has answered this executor yet.
	acted bool
}

// Executor returns an executor of a run on the client's server. It sends no request.
func (c *Client) Executor(config ExecutorConfig) *Executor {
	if config.Renew == nil {
		config.Renew = c.Attacher(config.RunID, 0)
	}
	config.Patience = cmp.Or(config.Patience, defaultPatience)
	x := &Executor{api: c, config: config, turn: make(chan struct{}, 1)}
	x.credential.Store(&config.Credential)
	return x
}

// RunID returns the ID of the executor's run.
func (x *Executor) RunID() string { return x.config.RunID }

// AsRun returns a client with the latest credential that the executor has, for heartbeats
// and for completing the run. A recovery replaces the credential, so do not keep the client.
func (x *Executor) AsRun() *Client { return x.api.WithToken(*x.credential.Load()) }

// ProposalInput is an action, with what is shown beside it.
type ProposalInput struct {
	Action Action
	// Rationale is shown to people, and decides nothing.
	Rationale string
	// Observation, if set, becomes the run's current one.
	Observation *ObservationInput
}

// Do gets a permit as [Executor.Claim] does, calls act at most once, and sends the receipt.
// It returns what act returned.
//
// The receipt is SUCCEEDED, with act's result, if act returns no error, and FAILED if it
// returns one marked by [NotDone]. After any other error or a panic it is UNKNOWN, which
// for an outside effect pauses the run until a person has found out. The receipt is sent
// even if ctx has ended. If it cannot be, the error holds a [*ReceiptError].
func (x *Executor) Do(ctx context.Context, proposal ProposalInput, act func(context.Context) (json.RawMessage, error)) (result json.RawMessage, err error) {
	claim, err := x.Claim(ctx, proposal)
	if err != nil {
		return nil, err
	}
	receipt := ReceiptInput{Status: ReceiptStatusUnknown} // It stands if act never returns.
	defer func() {
		if unsent := x.api.report(ctx, claim, receipt, x.config.Patience); unsent != nil {
			err = errors.Join(err, unsent)
		}
	}()
	result, err = act(ctx)
	receipt = ReceiptFor(result, err)
	return result, err
}

// Claim proposes an action and claims its permit. The caller must then start the action at
// once, and say what came of it with [Client.Report].
//
// If the run is paused or this proposal pauses it, Claim waits for a person and proposes
// again. After any error the action must not be carried out. An agent should be told of a
// [*RejectedError] or a [*MessageError], and may go on; after a [*StoppedError] it cannot yet, or ever.
func (x *Executor) Claim(ctx context.Context, proposal ProposalInput) (Claim, error) {
	release, err := x.takeTurn(ctx)
	if err != nil {
		return Claim{}, err
	}
	defer release()
	for lapses := 0; ; {
		permit, err := x.obtain(ctx, proposal)
		if err != nil {
			return Claim{}, err
		}
		claim, err := x.claim(ctx, permit, proposal.Action)
		lapsed := CodeOf(err) == CodePermitInvalid || CodeOf(err) == CodeUnauthenticated
		if lapses++; !lapsed || lapses == maxLapses {
			return claim, err
		}
	}
}

func (x *Executor) takeTurn(ctx context.Context) (release func(), err error) {
	select {
	case x.turn <- struct{}{}:
		return func() { <-x.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// obtain proposes until there is a permit or a reason to give up.
func (x *Executor) obtain(ctx context.Context, proposal ProposalInput) (PermitRef, error) {
	for {
		attempt, err := x.propose(ctx, proposal)
		switch code := CodeOf(err); {
		case code == CodeUnauthenticated, code == CodeRunNotActive:
		case err != nil:
			return PermitRef{}, err
		case attempt.Verdict == VerdictPermitted && attempt.Permit != nil:
			return *attempt.Permit, nil
		case attempt.Verdict != VerdictStopped:
			return PermitRef{}, &RejectedError{Reason: attempt.Reason}
		}
		ended, waitErr := x.waitOut(ctx, attempt.StopContext)
		switch {
		case waitErr != nil:
			return PermitRef{}, waitErr
		case err != nil && !ended.renewed:
			return PermitRef{}, err // The refusal has another cause, such as a lapsed lease.
		case len(ended.messages) > 0 && (x.acted || ended.stop != nil):
			return PermitRef{}, &MessageError{Messages: ended.messages}
		}
	}
}

func (x *Executor) propose(ctx context.Context, proposal ProposalInput) (Answer, error) {
	asRun := x.AsRun()
	if asRun.api.token == "" {
		return Answer{}, errNoCredential()
	}
	options := ProposeOptions{Rationale: proposal.Rationale, Observation: proposal.Observation, IdempotencyKey: rand.Text()}
	attempt, err := resend(ctx, x.config.Patience, func(ctx context.Context) (Answer, error) {
		return asRun.Propose(ctx, proposal.Action, options)
	})
	x.acted = x.acted || err == nil
	return attempt, err
}

// claim is a request of its own, not part of the proposal: only with the permit's ID in hand
// can a claim whose answer was lost be taken back.
func (x *Executor) claim(ctx context.Context, permit PermitRef, action Action) (Claim, error) {
	asRun, key := x.AsRun(), rand.Text()
	var behind time.Duration
	asRun.api.onDate = func(date time.Time) { behind = max(0, time.Until(date)) }
	claimed, err := resend(ctx, x.config.Patience, func(ctx context.Context) (PermitRef, error) {
		return asRun.ClaimPermit(ctx, permit.ID, PermitClaimInput{Action: action, IdempotencyKey: key})
	})
	claim := Claim{PermitID: permit.ID, Credential: asRun.api.token, StartBy: claimed.ExpiresAt.Add(-behind)}
	if err = cmp.Or(err, ctx.Err()); err == nil && !time.Now().Before(claim.StartBy) {
		err = &Error{Code: CodePermitInvalid, Message: "the permit expired before the action could start; check this machine's clock, or raise the policy's permitLifetime"}
	}
	if err == nil {
		return claim, nil
	}
	// The server refuses this if the claim never reached it. If it is lost, a person is asked.
	_ = x.api.report(ctx, claim, ReceiptInput{Status: ReceiptStatusFailed}, min(x.config.Patience, receiptGrace))
	return Claim{}, err
}
