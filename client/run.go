package client

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// RunFilter narrows runs. Its zero value matches all.
type RunFilter struct {
	Factory     string      `json:"factory,omitzero"`
	WorkOrderID string      `json:"workOrderId,omitzero"`
	Kind        []RunKind   `json:"kind,omitzero"`
	Status      []RunStatus `json:"status,omitzero"`
	Since       time.Time   `json:"since,omitzero"`
	Until       time.Time   `json:"until,omitzero"`
	Person      string      `json:"person,omitzero"`
	FailureCode string      `json:"failureCode,omitzero"`
	// Search holds words, tickets' keys and IDs, all of which must match.
	Search string `json:"search,omitzero"`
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

// RunApproveInput is an approval of one exact action.
type RunApproveInput struct {
	RunID string `json:"runId"`
	// ActionDigest is that of the run's HeldProposal.
	ActionDigest string `json:"actionDigest"`
	// StopID must be the run's current stop, if it is set. Approving the same action a second time needs it.
	StopID string `json:"stopId,omitzero"`
}

// RunReconcileInput is a person's statement about a claimed action.
type RunReconcileInput struct {
	RunID    string `json:"runId"`
	PermitID string `json:"permitId"`
	Happened bool   `json:"happened"`
	// Note says how the person knows.
	Note string `json:"note"`
	// Corrects is the ID of the earlier statement that this one replaces, if there is one.
	Corrects string `json:"corrects,omitzero"`
}

// Run returns a run by its ID. A run credential reads its own run only.
func (c *Client) Run(ctx context.Context, id string) (Run, error) {
	reply, err := getRun(ctx, c.api, id)
	return found(reply.Run, err, "run", id)
}

// Runs lists the runs of workers, supervisors and planners, oldest first.
func (c *Client) Runs(ctx context.Context, filter RunFilter) iter.Seq2[Run, error] {
	return largePages(func(first int, after string) ([]Run, pagePlace, error) {
		reply, err := listRuns(ctx, c.api, filter, first, after)
		return reply.Runs.Nodes, reply.Runs.PageInfo, err
	})
}

// Attempt returns an attempt by its ID.
func (c *Client) Attempt(ctx context.Context, id string) (Attempt, error) {
	reply, err := getAttempt(ctx, c.api, id)
	return found(reply.Attempt, err, "attempt", id)
}

// GuardianBrief returns what a guardian was told of an attempt's proposal, or would have been.
// It is JSON null if hard policy ruled on no proposal.
func (c *Client) GuardianBrief(ctx context.Context, attemptID string) (json.RawMessage, error) {
	reply, err := getGuardianBrief(ctx, c.api, attemptID)
	attempt, err := found(reply.Attempt, err, "attempt", attemptID)
	return attempt.GuardianBrief, err
}

// Attempts lists a run's attempts, oldest first, each with everything that came of it.
func (c *Client) Attempts(ctx context.Context, runID string) iter.Seq2[Attempt, error] {
	return longPages(func(first int, after string) ([]Attempt, pagePlace, error) {
		reply, err := listAttempts(ctx, c.api, runID, first, after)
		run, err := found(reply.Run, err, "run", runID)
		return run.Attempts.Nodes, run.Attempts.PageInfo, err
	})
}

// PreparedInputs returns what was prepared for each model that a run tried, oldest first.
func (c *Client) PreparedInputs(ctx context.Context, runID string) ([]PreparedInput, error) {
	reply, err := getPreparedInputs(ctx, c.api, runID)
	run, err := found(reply.Run, err, "run", runID)
	return run.PreparedInputs, err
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

// ApproveRun resumes a run, and lets its held proposal through once when it is proposed again.
func (c *Client) ApproveRun(ctx context.Context, input RunApproveInput) (Run, error) {
	reply, err := runApprove(ctx, c.api, input)
	return reply.RunApprove.Run, err
}

// DeclineRun resumes a run with a message, and without approving its held proposal.
func (c *Client) DeclineRun(ctx context.Context, input RunMessageInput) (Run, error) {
	reply, err := runDecline(ctx, c.api, input)
	return reply.RunDecline.Run, err
}

// ReconcileRun states whether a claimed action happened. It resumes nothing.
func (c *Client) ReconcileRun(ctx context.Context, input RunReconcileInput) (Run, error) {
	reply, err := runReconcile(ctx, c.api, input)
	return reply.RunReconcile.Run, err
}

// RevokeRun ends a worker's run. Its card goes to a person.
func (c *Client) RevokeRun(ctx context.Context, id string) (Run, error) {
	reply, err := runRevoke(ctx, c.api, id)
	return reply.RunRevoke.Run, err
}
