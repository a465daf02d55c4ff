package client

import (
	"context"
	"encoding/json"
)

// DecisionBrief returns the facts and options that a decision was made on. It is JSON null if nobody was asked.
func (c *Client) DecisionBrief(ctx context.Context, decisionID string) (json.RawMessage, error) {
	reply, err := getDecisionBrief(ctx, c.api, decisionID)
	node, _ := reply.Node.(*getDecisionBriefNodeDecision)
	decision, err := found(node, err, "decision", decisionID)
	return decision.Brief, err
}

// RecallProposal returns what a guardian was told of an attempt's proposal, or would have been,
// with what the guardian and people said.
func (c *Client) RecallProposal(ctx context.Context, attemptID string) (RecalledProposal, error) {
	reply, err := getRecalledProposal(ctx, c.api, attemptID)
	node, _ := reply.Node.(*getRecalledProposalNodeAttempt)
	wrapper, err := found(node, err, "attempt", attemptID)
	return wrapper.RecalledProposal, err
}
