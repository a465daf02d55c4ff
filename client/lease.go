package client

import (
	"context"
	"encoding/json"
	"time"
)

// RunClaimInput is a request for work.
type RunClaimInput struct {
	Factory string `json:"factory"`
	Queue   string `json:"queue"`
	// WaitSeconds is how long to wait for work, up to 60.
	WaitSeconds int `json:"waitSeconds,omitzero"`
	// IdempotencyKey makes a repeat return the same run, with a fresh credential.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// Worker is what the list of workers calls the caller. The default is its token's name.
	Worker string `json:"worker,omitzero"`
	// RequireQueue refuses with [CodeNotFound], instead of waiting, if the queue is empty and no station names it.
	RequireQueue bool `json:"requireQueue,omitzero"`
}

// RunAttachInput is a request for a new credential.
type RunAttachInput struct {
	RunID string `json:"runId"`
	// WaitSeconds is how long to wait for a pause to end, up to 60.
	WaitSeconds int `json:"waitSeconds,omitzero"`
	// ClaimNumber refuses the request if the run has been claimed again since.
	ClaimNumber int `json:"claimNumber,omitzero"`
	// Workspace is the folder that a card's run works in, which its policy's rules know as "workspace".
	Workspace string `json:"workspace,omitzero"`
	// Contained says that the program of a card's run cannot leave its workspace. It holds until the run is claimed again.
	Contained bool `json:"contained,omitzero"`
}

// UsageInput holds totals so far, not increments. What is unset is unknown.
type UsageInput struct {
	InputTokens       *int64 `json:"inputTokens,omitzero"`
	CachedInputTokens *int64 `json:"cachedInputTokens,omitzero"`
	OutputTokens      *int64 `json:"outputTokens,omitzero"`
	// Cost is a decimal, such as "0.042".
	Cost string `json:"cost,omitzero"`
}

// RunHeartbeatInput is a sign of life.
type RunHeartbeatInput struct {
	RunID string      `json:"runId"`
	Usage *UsageInput `json:"usage,omitzero"`
	// Log is output for the run's log.
	Log *LogBatchInput `json:"log,omitzero"`
}

// RunCompleteInput is a run's result.
type RunCompleteInput struct {
	RunID string `json:"runId"`
	// Artifacts is an object of what the run produced, by name.
	Artifacts json.RawMessage `json:"artifacts,omitzero"`
	// Route is one of the station's routes, instead of its next.
	Route string      `json:"route,omitzero"`
	Usage *UsageInput `json:"usage,omitzero"`
	// Commits are the piece's own change so far, if the run works in a git repository.
	Commits *CommitsInput `json:"commits,omitzero"`
	// Withdraw first withdraws the request for approval that a run with no card waits on, if there is one.
	Withdraw bool `json:"withdraw,omitzero"`
	// Log is the last output for the run's log.
	Log *LogBatchInput `json:"log,omitzero"`
}

// RunFailInput is a run's failure.
type RunFailInput struct {
	RunID   string `json:"runId"`
	Code    string `json:"code"`
	Message string `json:"message,omitzero"`
	// RetryAfter is when a retry could succeed.
	RetryAfter time.Time   `json:"retryAfter,omitzero"`
	Usage      *UsageInput `json:"usage,omitzero"`
	// Log is the last output for the run's log.
	Log *LogBatchInput `json:"log,omitzero"`
}

// RunStartInput describes a run that stands alone in a factory, with no card.
type RunStartInput struct {
	Factory string `json:"factory"`
	Policy  string `json:"policy"`
	Task    string `json:"task"`
	// Workspace is the folder that the policy's rules know as "workspace".
	Workspace string `json:"workspace,omitzero"`
	// IdempotencyKey makes a repeat return the same run, with a fresh credential.
	IdempotencyKey string `json:"-"`
}

// StartedRun is a new run, and the credential to act in it.
type StartedRun struct {
	ID         string
	Credential string
}

// StartRun starts a run that stands alone. It takes a worker's token.
// Act in the run through [Client.Executor] or [Client.WithToken], with the credential.
func (c *Client) StartRun(ctx context.Context, input RunStartInput) (StartedRun, error) {
	var reply Lease
	err := c.api.keyed(input.IdempotencyKey).post(ctx, "api/v1/agent/runs", input, &reply)
	run, err := found(reply.Run, err, "run for the task", input.Task)
	return StartedRun{ID: run.ID, Credential: reply.Credential}, err
}

// ClaimRun takes the oldest run in a queue. The lease's Run is nil if no work came.
// Act in the run through [Client.WithToken], with the lease's Credential.
func (c *Client) ClaimRun(ctx context.Context, input RunClaimInput) (Lease, error) {
	reply, err := runClaim(ctx, c.api, input)
	return reply.RunClaim, err
}

// AttachRun gives the worker that holds a run a new credential, which replaces the old
// one. The lease's Credential is empty if the run is still paused.
func (c *Client) AttachRun(ctx context.Context, input RunAttachInput) (Lease, error) {
	reply, err := runAttach(ctx, c.api, input)
	return reply.RunAttach, err
}

// RootCard returns, in full, the card that started the piece of work that a run belongs to.
// The run's credential may read it.
func (c *Client) RootCard(ctx context.Context, runID string) (Card, error) {
	reply, err := getRootCard(ctx, c.api, runID)
	run, err := found(reply.Run, err, "run", runID)
	card, err := found(run.Card, err, "card for run", runID)
	return card.RootCard, err
}

// Heartbeat keeps a run's lease. It succeeds on a paused run too.
func (c *Client) Heartbeat(ctx context.Context, input RunHeartbeatInput) (Pulse, error) {
	reply, err := runHeartbeat(ctx, c.api, input)
	return reply.RunHeartbeat.Run, err
}

// CompleteRun finishes a run or a crew member's turn. A missing artifact or a check that
// does not pass returns a failed run, not an error.
func (c *Client) CompleteRun(ctx context.Context, input RunCompleteInput) (Run, error) {
	reply, err := runComplete(ctx, c.api, input)
	return reply.RunComplete.Run, err
}

// FailRun fails a run into its station's rules and then the ladder.
func (c *Client) FailRun(ctx context.Context, input RunFailInput) (Run, error) {
	reply, err := runFail(ctx, c.api, input)
	return reply.RunFail.Run, err
}
