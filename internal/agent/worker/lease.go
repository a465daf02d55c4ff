package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/atomicfile"
)

const (
	// maxHeartbeatInterval bounds how late a program learns of a recovery or is ended after a revocation.
	maxHeartbeatInterval = 2 * time.Second
	heartbeatsPerLease   = 3
	heartbeatTimeout     = 10 * time.Second
)

var (
	errLeaseLost = errors.New("the lease was lost")
	errStopped   = errors.New("the run is paused, and nothing can resume it")
)

// leaseState is what a heartbeat found, worded for the log.
type leaseState string

const (
	leaseHeld    leaseState = "goes on"
	leasePaused  leaseState = "is paused, and waits for a person"
	leaseUnknown leaseState = "cannot reach the server; trying until it answers"
	leaseLost    leaseState = "is lost"
)

// heartbeatInterval suits the limit on silence too, since heartbeats carry the output.
func (j *job) heartbeatInterval() time.Duration {
	interval := maxHeartbeatInterval
	for _, seconds := range []float64{j.run.LeaseSeconds, j.run.SilenceSeconds} {
		if limit := time.Duration(seconds * float64(time.Second)); limit >= heartbeatsPerLease {
			interval = min(limit/heartbeatsPerLease, interval)
		}
	}
	return interval
}

// keepLease heartbeats until done is closed. A server that does not answer never costs the
// program its life: only the server knows whether the lease outlived the outage.
func (j *job) keepLease(ctx context.Context, done <-chan struct{}) error {
	ticker := time.NewTicker(j.heartbeatInterval())
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if j.renew(ctx, Waiting); j.mustEnd() != nil {
				return j.mustEnd()
			}
		}
	}
}

// mustEnd returns why the last heartbeat leaves no point in going on, or nil. An agent whose run is over
// its budget would go on spending, since asking its model is no action that the gate could hold.
func (j *job) mustEnd() error {
	switch {
	case j.state == leaseLost:
		return errLeaseLost
	case j.state == leasePaused && j.Agent != nil && j.stop != nil && j.stop.RecoveryAction == client.RecoveryActionNewTask:
		return errStopped
	default:
		return nil
	}
}

// withLease keeps the lease while something of the worker's own goes on, which may be slow.
func (j *job) withLease(ctx context.Context, do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = do(ctx)
	}()
	ended := j.keepLease(ctx, done)
	cancel()
	<-done
	return cmp.Or(ended, err)
}

// settleUsage has the server weigh all that was used against the run's budgets, which a result does not.
func (j *job) settleUsage(ctx context.Context) error {
	for {
		if j.renew(ctx, Parked) != leaseUnknown || !j.awaitResend(ctx) {
			return j.mustEnd()
		}
	}
}

// renew sends a heartbeat, and logs what it finds if that is news. A run that is paused is doing whenPaused.
func (j *job) renew(ctx context.Context, whenPaused Activity) leaseState {
	state := j.heartbeat(ctx)
	switch state {
	case leasePaused:
		j.slot.Set(whenPaused)
	case leaseHeld:
		j.slot.Set(Working)
	default:
	}
	if state != j.state && state != leaseLost && ctx.Err() == nil {
		j.notef("%s", state)
	}
	j.state = state
	return state
}

func (j *job) heartbeat(ctx context.Context) leaseState {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	var pulse client.Pulse
	err := j.log.live(func(batch *client.LogBatchInput) (err error) {
		pulse, err = j.asRun().Heartbeat(ctx, client.RunHeartbeatInput{RunID: j.run.ID, Usage: j.usage().input(), Log: batch})
		return err
	})
	j.stop = pulse.StopContext
	switch {
	case client.CodeOf(err) == client.CodeUnauthenticated:
		return j.attach(ctx)
	case err != nil:
		return stateAfter(err)
	case pulse.Status == client.RunStatusPaused:
		return leasePaused
	default:
		return leaseHeld
	}
}

// attach replaces a dead credential, as is needed after a recovery.
func (j *job) attach(ctx context.Context) leaseState {
	attached, err := j.api.AttachRun(ctx, client.RunAttachInput{RunID: j.run.ID, ClaimNumber: j.run.ClaimNumber})
	if err != nil {
		return stateAfter(err)
	}
	j.run.Messages, j.stop = attached.Run.Messages, attached.Run.StopContext
	if attached.Credential == "" {
		return leasePaused
	}
	j.setCredential(attached.Credential)
	if err := j.writeCredential(); err != nil {
		j.notef("could not give its program the new credential: %v", err)
	}
	return leaseHeld
}

// unanswered reports whether err is anything but Andon's own, final refusal.
func unanswered(err error) bool { return client.CodeOf(err) == "" || client.Temporary(err) }

func stateAfter(err error) leaseState {
	if unanswered(err) {
		return leaseUnknown
	}
	return leaseLost
}

func (j *job) credential() string {
	credential, _ := j.credentials.latest()
	return credential
}

func (j *job) asRun() *client.Client { return j.api.WithToken(j.credential()) }

func (j *job) setCredential(credential string) {
	j.credentials.add(credential)
	j.secrets.Add(credential)
}

func (j *job) writeCredential() error {
	return atomicfile.Write(j.tokenFile(), []byte(j.credential()), 0o600)
}
