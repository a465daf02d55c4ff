package client

import "context"

// Workers lists those that have asked a factory's queues for work, latest first.
func (c *Client) Workers(ctx context.Context, factory string) ([]Worker, error) {
	reply, err := listWorkers(ctx, c.api, factory)
	listed, err := found(reply.Factory, err, "factory", factory)
	return listed.Workers, err
}
