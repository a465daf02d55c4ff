package client

import "context"

// Queues lists a factory's queues by name, each with its hold if it is held.
func (c *Client) Queues(ctx context.Context, factory string) ([]Queue, error) {
	reply, err := listQueues(ctx, c.api, factory)
	owner, err := found(reply.Factory, err, "factory", factory)
	return owner.Queues, err
}

// ResumeQueue ends a queue's hold now, without waiting for a probe.
func (c *Client) ResumeQueue(ctx context.Context, factory, queue string) (Queue, error) {
	reply, err := queueResume(ctx, c.api, factory, queue)
	return reply.QueueResume.Queue, err
}
