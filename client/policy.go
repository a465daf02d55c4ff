package client

import (
	"context"
	"time"
)

// PolicyReplayInput is a draft, and the recorded proposals to try it on.
type PolicyReplayInput struct {
	// Definition is the whole factory file. Its name says whose proposals are meant.
	Definition string    `json:"definition"`
	Policy     string    `json:"policy,omitzero"`
	Since      time.Time `json:"since,omitzero"`
}

// ReplayPolicy lists the recorded proposals that a draft's hard policy treats differently.
// It changes nothing, and asks no guardian.
func (c *Client) ReplayPolicy(ctx context.Context, input PolicyReplayInput) (PolicyReplay, error) {
	reply, err := policyReplay(ctx, c.api, input)
	return reply.PolicyReplay, err
}
