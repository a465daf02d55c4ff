package client

import (
	"cmp"
	"context"
	"crypto/rand"
)

const claimWaitSeconds = 30

// AwaitRun claims the next run in a queue, however long it takes to come, and rides out an
// outage, of which it tells onOutage once. A claim whose answer was lost is sent again with its
// key, so that it yields that very run instead of abandoning it.
func (c *Client) AwaitRun(ctx context.Context, factory, queue string, onOutage func(error)) (Lease, error) {
	input := RunClaimInput{Factory: factory, Queue: queue, WaitSeconds: claimWaitSeconds}
	for delays := (backoff{}); ; {
		resent := input.IdempotencyKey != ""
		input.IdempotencyKey = cmp.Or(input.IdempotencyKey, rand.Text())
		lease, err := c.ClaimRun(ctx, input)
		switch code := CodeOf(err); {
		case err == nil && lease.Run != nil:
			return lease, nil
		case Temporary(err):
			if !resent {
				onOutage(err)
			}
			if err := delays.wait(ctx); err != nil {
				return Lease{}, err
			}
		case err == nil, resent && (code == CodeRunNotActive || code == CodeConflict):
			// No work came, or a resent claim had landed and its lease has lapsed since.
			input.IdempotencyKey, delays = "", backoff{}
		default:
			return Lease{}, err
		}
	}
}
