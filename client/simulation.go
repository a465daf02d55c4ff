package client

import "context"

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
