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

// FactorySimulateInput is a scenario, and exactly one of an applied factory's name and a draft's whole file.
type FactorySimulateInput struct {
	Factory    string `json:"factory,omitzero"`
	Definition string `json:"definition,omitzero"`
	Scenario   string `json:"scenario"`
}

// SimulateFactory runs a definition against a scenario, in virtual time. It changes nothing, and
// a missed expectation is not an error.
func (c *Client) SimulateFactory(ctx context.Context, input FactorySimulateInput) (Simulation, error) {
	reply, err := factorySimulate(ctx, c.api, input)
	return reply.FactorySimulate, err
}
