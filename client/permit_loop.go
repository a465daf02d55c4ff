package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"time"
)

// maxInvalidPermits is how many permits may go out of date before one call gives up.
const maxInvalidPermits = 5

// permitLoop tries until it has a claimed permit or a reason to give up. Every way of attaching an
// agent goes through it. The caller's half, acting and sending the receipt, may be in another process.
func (x *Executor) permitLoop(ctx context.Context, try func() (Answer, Claim, error)) (Claim, error) {
	unlock, err := x.lock(ctx)
	if err != nil {
		return Claim{}, err
	}
	defer unlock()
	if x.config.NewRun != nil && x.RunID() == "" {
		if err := x.startRun(ctx); err != nil {
			return Claim{}, err
		}
	}
	for invalid, unexplained := 1, false; ; {
		answer, claim, err := try()
		x.answered = x.answered || answer.Verdict != ""
		switch code := CodeOf(err); {
		case code == CodePermitInvalid && invalid < maxInvalidPermits:
			invalid++
			continue
		case code == CodeUnauthenticated, code == CodeRunNotActive: // The run may have paused.
		case err != nil:
			return Claim{}, err
		case answer.Verdict == VerdictPermitted:
			return claim, nil
		case answer.Verdict == VerdictRejected:
			return Claim{}, &RejectedError{Reason: answer.Reason, EndTurn: answer.EndTurn, Tell: answer.Tell}
		}

		refused := x.run.Load().Credential
		running, waitErr := x.waitUntilRunning(ctx)
		renewed := x.run.Load().Credential != refused
		switch {
		case x.config.NewRun != nil && isAbandoned(waitErr):
			if err := x.startRun(ctx); err != nil {
				return Claim{}, err
			}
		case waitErr != nil:
			return Claim{}, waitErr
		case len(running.Messages) > 0:
			return Claim{}, &MessageError{Messages: running.Messages, Tell: running.Tell}
		case err != nil && !renewed && unexplained:
			return Claim{}, err // No pause explains the refusal.
		}
		// A request that another process withdraws ends its pause, and leaves the credential as it was.
		unexplained = err != nil && !renewed
	}
}

// try sends a request that claims the permit that it gets, until it is answered. A permit that
// was claimed, or may have been, is either returned in time to be used or taken back.
func (x *Executor) try(ctx context.Context, send func(asRun *Client, key string) (Answer, error)) (Answer, Claim, error) {
	if err := ctx.Err(); err != nil {
		return Answer{}, Claim{}, err
	}
	asRun, key := x.AsRun(), rand.Text()
	if asRun.api.token == "" {
		return Answer{}, Claim{}, &Error{Code: CodeUnauthenticated, Message: "the executor has no credential for its run"}
	}
	var sent time.Time
	lost := false
	answer, err := resend(ctx, x.config.Patience, func() (Answer, error) {
		sent = time.Now().Round(0) // The monotonic clock stands still while a machine sleeps.
		answer, err := send(asRun, key)
		lost = lost || mayHaveArrived(err)
		return answer, err
	})
	switch permit := answer.Permit; {
	case err != nil && !lost:
		return answer, Claim{}, err
	case err != nil: // The request whose answer was lost may have claimed a permit.
	case answer.Verdict == VerdictRejected, answer.Verdict == VerdictStopped && answer.StopContext != nil:
		return answer, Claim{}, nil
	case answer.Verdict != VerdictPermitted || permit == nil || !permit.Claimed:
		return answer, Claim{}, fmt.Errorf("%s did not answer like an Andon server", asRun.URL())
	case answer.StartWithinMs == nil:
		err = fmt.Errorf("%s is older than this client; upgrade the server first", asRun.URL())
	default:
		startBy := sent.Add(time.Duration(*answer.StartWithinMs) * time.Millisecond)
		claim := Claim{PermitID: permit.ID, Credential: asRun.api.token, StartBy: startBy, Question: answer.Reason}
		if err = cmp.Or(ctx.Err(), claim.CheckExpiry()); err == nil {
			return answer, claim, nil
		}
	}
	x.takeBack(ctx, asRun, answer.Permit, key)
	return answer, Claim{}, err
}

// takeBack says that a permit's action did not happen, naming the permit by its request's key if it
// never came. The server refuses this if none was claimed. If this is lost too, a person is asked.
func (x *Executor) takeBack(ctx context.Context, asRun *Client, permit *PermitRef, key string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), x.config.TakeBackTimeout)
	defer cancel()
	// The action was not tried, so no two of these must look like one failure.
	notDone := ReceiptInput{Status: ReceiptStatusFailed, Fingerprint: key}
	_, _ = resend(ctx, x.config.Patience, func() (PermitRef, error) {
		if permit == nil {
			return asRun.SendReceiptByKey(ctx, key, notDone)
		}
		return asRun.SendReceipt(ctx, permit.ID, notDone)
	})
}

// mayHaveArrived reports whether a request that failed may have been carried out all the same.
func mayHaveArrived(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); err == nil || ok && failed.Op == "dial" {
		return false
	}
	return Temporary(err) || CodeOf(err) == ""
}
