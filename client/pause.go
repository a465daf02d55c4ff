package client

import "context"

// AllPause returns the pause of every factory, or nil if there is none.
func (c *Client) AllPause(ctx context.Context) (*AllPause, error) {
	reply, err := getAllPause(ctx, c.api)
	return reply.AllPause, err
}

// PauseAll pauses every factory, and those that are made later. Once it has returned, no permit is issued
// or claimed, and no run is handed out. If everything is paused already, it returns that pause.
func (c *Client) PauseAll(ctx context.Context) (AllPause, error) {
	reply, err := allPause(ctx, c.api)
	return found(reply.AllPause.Pause, err, "pause of", "all")
}

// ResumeAll ends the pause of every factory. A factory's or an order's own pause goes on.
func (c *Client) ResumeAll(ctx context.Context) error {
	_, err := allResume(ctx, c.api)
	return err
}
