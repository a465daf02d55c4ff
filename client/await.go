package client

import (
	"cmp"
	"context"
	"crypto/rand"
)

const runWaitSeconds = 30

// AwaitOptions says where [Client.AwaitRun] waits for work.
type AwaitOptions struct {
	Factory string
	Queue   string
	// Worker and RequireQueue are as in [RunClaimInput]. Only the first wait requires the queue.
	Worker       string
	RequireQueue bool
	// OnOutage, if set, is told once of each outage.
	OnOutage func(error)
}

// AwaitRun claims the next run in a queue, however long it takes to come, and waits through an
// outage. A request whose answer was lost is sent again with its key, so that it yields that very
// run instead of abandoning it.
func (c *Client) AwaitRun(ctx context.Context, options AwaitOptions) (Lease, error) {
	return awaitClaim(ctx, options, c.ClaimRun)
}

func awaitClaim(ctx context.Context, options AwaitOptions, claim func(context.Context, RunClaimInput) (Lease, error)) (Lease, error) {
	input := RunClaimInput{Factory: options.Factory, Queue: options.Queue, Worker: options.Worker, RequireQueue: options.RequireQueue, WaitSeconds: runWaitSeconds}
	for delays := (backoff{}); ; {
		resent := input.IdempotencyKey != ""
		input.IdempotencyKey = cmp.Or(input.IdempotencyKey, rand.Text())
		lease, err := claim(ctx, input)
		switch code := CodeOf(err); {
		case err == nil && lease.Run != nil:
			return lease, nil
		case Temporary(err):
			if !resent && options.OnOutage != nil {
				options.OnOutage(err)
			}
			if err := delays.wait(ctx); err != nil {
				return Lease{}, err
			}
		case err == nil, resent && (code == CodeRunNotActive || code == CodeConflict):
			// No work came, or a resent request had claimed a run whose lease has lapsed since.
			input.IdempotencyKey, input.RequireQueue, delays = "", false, backoff{}
		default:
			return Lease{}, err
		}
	}
}
