package client

import (
	"context"
	"encoding/json"
)

// DecisionBrief returns the facts and options that a decision was made on. It is JSON null if nobody was asked.
func (c *Client) DecisionBrief(ctx context.Context, decisionID string) (json.RawMessage, error) {
	reply, err := getDecisionBrief(ctx, c.api, decisionID)
	decision, err := found(reply.Decision, err, "decision", decisionID)
	return decision.Brief, err
}

// GuardianBrief returns what a guardian was told of an attempt's proposal, or would have been.
// It is JSON null if hard policy ruled on no proposal.
func (c *Client) GuardianBrief(ctx context.Context, attemptID string) (json.RawMessage, error) {
	reply, err := getGuardianBrief(ctx, c.api, attemptID)
	attempt, err := found(reply.Attempt, err, "attempt", attemptID)
	return attempt.GuardianBrief, err
}
