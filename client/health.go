package client

import "context"

// CheckHealth returns nil if the server's process answers. It needs no token, and does not ask the store.
func (c *Client) CheckHealth(ctx context.Context) error {
	return c.api.get(ctx, "healthz", nil, new(struct{}))
}
