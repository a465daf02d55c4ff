package client

import "context"

// Totals lists the totals of a factory's policies, with how much of each is used. For those that have
// a key, it gives the use of that one value or, if it is empty, of the ten that have used most.
func (c *Client) Totals(ctx context.Context, factory, key string) ([]Total, error) {
	reply, err := listTotals(ctx, c.api, factory, key)
	owner, err := found(reply.Factory, err, "factory", factory)
	return owner.Totals, err
}
