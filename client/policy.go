package client

import "context"

// PolicyCheckInput names a factory and one of its policies.
type PolicyCheckInput struct {
	Factory string `json:"factory"`
	Policy  string `json:"policy"`
}

// CheckPolicy refuses what [Client.StartRun] would refuse for its factory or policy: a name that
// is unknown, or beyond the token. It takes a worker's token, and stores nothing.
func (c *Client) CheckPolicy(ctx context.Context, input PolicyCheckInput) error {
	return c.api.post(ctx, "api/v1/agent/policy-checks", input, new(struct{}))
}
