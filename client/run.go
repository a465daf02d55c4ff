package client

import (
	"context"
	"iter"
)

// RunFilter narrows runs. Its zero value matches all.
type RunFilter struct {
	Factory     string      `json:"factory,omitzero"`
	WorkOrderID string      `json:"workOrderId,omitzero"`
	Kind        []RunKind   `json:"kind,omitzero"`
	Status      []RunStatus `json:"status,omitzero"`
}

// RunRetryInput is a run to retry.
type RunRetryInput struct {
	RunID string `json:"runId"`
	// StopID must be the run's current stop, if it is set.
	StopID string `json:"stopId,omitzero"`
}

// RunMessageInput is a message for a paused run.
type RunMessageInput struct {
	RunID   string `json:"runId"`
	Message string `json:"message"`
	// StopID must be the run's current stop, if it is set.
	StopID string `json:"stopId,omitzero"`
}

// Run returns a run by its ID. A run credential reads its own run only.
func (c *Client) Run(ctx context.Context, id string) (Run, error) {
	reply, err := getRun(ctx, c.api, id)
	return found(reply.Run, err, "run", id)
}

// Runs lists the runs of workers, supervisors and planners, oldest first.
func (c *Client) Runs(ctx context.Context, filter RunFilter) iter.Seq2[Run, error] {
	return pages(func(after string) ([]Run, pagePlace, error) {
		reply, err := listRuns(ctx, c.api, filter, after)
		return reply.Runs.Nodes, reply.Runs.PageInfo, err
	})
}

// RetryRun resumes a run whose stop allows a retry.
func (c *Client) RetryRun(ctx context.Context, input RunRetryInput) (Run, error) {
	reply, err := runRetry(ctx, c.api, input)
	return reply.RunRetry.Run, err
}

// ClarifyRun answers a paused run's question or refusal, and resumes it.
func (c *Client) ClarifyRun(ctx context.Context, input RunMessageInput) (Run, error) {
	reply, err := runClarify(ctx, c.api, input)
	return reply.RunClarify.Run, err
}

// RevokeRun ends a worker's run. Its card goes to a person.
func (c *Client) RevokeRun(ctx context.Context, id string) (Run, error) {
	reply, err := runRevoke(ctx, c.api, id)
	return reply.RunRevoke.Run, err
}
