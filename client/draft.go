package client

import (
	"context"
	"encoding/json"
	"time"
)

// PolicyDraftInput names a factory and a policy to be written, and an agent's tools.
type PolicyDraftInput struct {
	Factory string      `json:"factory"`
	Policy  string      `json:"policy"`
	Tools   []ToolInput `json:"tools,omitzero"`
}

// ToolInput is a function that an agent can call.
type ToolInput struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	// InputSchema is a JSON Schema for its arguments.
	InputSchema json.RawMessage `json:"inputSchema,omitzero"`
}

// DraftPolicy returns a factory file in which every call of the tools asks a person. It takes a worker's token, and stores nothing.
func (c *Client) DraftPolicy(ctx context.Context, input PolicyDraftInput) (string, error) {
	var reply struct {
		Definition string `json:"definition"`
	}
	err := c.api.post(ctx, "api/v1/agent/policy-drafts", input, &reply)
	return reply.Definition, err
}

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
