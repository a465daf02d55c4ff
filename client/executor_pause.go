package client

import (
	"cmp"
	"context"
	"net/url"
	"time"
)

// pollWait is how long one request waits for a pause to end.
const pollWait = 20 * time.Second

// Wait returns once the run is running and the executor has its current credential, with
// what people have said since the last call that handed messages back. Use it after
// [Client.AskForClarification]. A stop that no person can lift is a [*StoppedError].
func (x *Executor) Wait(ctx context.Context) ([]RunMessage, error) {
	unlock, err := x.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	x.answered = true
	running, err := x.waitUntilRunning(ctx)
	return running.Messages, err
}

// standing is the server's word on whether a run goes on.
type standing struct {
	State        string       `json:"state"`
	Status       RunStatus    `json:"status"`
	StopContext  *StopContext `json:"stopContext"`
	Credential   string       `json:"credential"`
	Messages     []RunMessage `json:"messages"`
	MessagesRead *int         `json:"messagesRead"`
	Tell         string       `json:"tell"`
}

func (x *Executor) waitUntilRunning(ctx context.Context) (standing, error) {
	var announced *StopContext
	for wait := time.Duration(0); ; wait = pollWait {
		now, err := x.poll(ctx, wait)
		switch {
		case err != nil && ctx.Err() != nil && announced != nil:
			return now, &StoppedError{Status: RunStatusPaused, Stop: announced, Cause: ctx.Err()}
		case err != nil || now.State == "RUNNING":
			return now, err
		case now.State != "WAITING" || now.StopContext == nil:
			return now, &StoppedError{Status: now.Status, Stop: now.StopContext, Tell: now.Tell}
		case announced == nil || announced.ID != now.StopContext.ID:
			if announced = now.StopContext; x.config.OnPause != nil {
				x.config.OnPause(*announced)
			}
			if x.config.NoWait {
				return now, &StoppedError{Status: RunStatusPaused, Stop: announced, Cause: ErrPaused}
			}
		}
	}
}

// poll asks as the run's holder, who is given credentials, or else as the run, with those that the [Renewer] gets.
func (x *Executor) poll(ctx context.Context, wait time.Duration) (standing, error) {
	if x.config.Renew == nil {
		return x.ask(ctx, x.api, wait)
	}
	for renewWait := time.Duration(0); ; renewWait = pollWait {
		stale := x.run.Load()
		if stale.Credential != "" {
			if now, err := x.ask(ctx, x.AsRun(), wait); CodeOf(err) != CodeUnauthenticated {
				return now, err
			}
		}
		renewWait = max(renewWait, wait)
		lease, err := resend(ctx, x.config.Patience, func() (Lease, error) { return x.config.Renew(ctx, stale.Credential, renewWait) })
		switch {
		case CodeOf(err) == CodeRunNotActive:
			return standing{}, &StoppedError{Cause: err}
		case err != nil:
			return standing{}, err
		case lease.Credential != "":
			x.run.Store(&StartedRun{ID: stale.ID, Credential: lease.Credential})
			wait = 0
		case lease.Run != nil: // It is paused, and only its holder can still read why.
			return x.ask(ctx, x.api, 0)
		}
	}
}

// ask keeps the credential and the count of messages that the answer brings.
func (x *Executor) ask(ctx context.Context, as *Client, wait time.Duration) (standing, error) {
	run := x.run.Load()
	body := struct {
		WaitSeconds  int    `json:"waitSeconds,omitzero"`
		Credential   string `json:"credential,omitzero"`
		ClaimNumber  int    `json:"claimNumber,omitzero"`
		MessagesRead *int   `json:"messagesRead,omitzero"`
		Resumable    bool   `json:"resumable,omitzero"`
	}{WaitSeconds: int(wait.Seconds()), Credential: run.Credential, ClaimNumber: x.config.ClaimNumber, Resumable: x.config.Resumable}
	if x.answered {
		body.MessagesRead = x.config.MessagesRead
	}
	now, err := resend(ctx, x.config.Patience, func() (now standing, err error) {
		err = as.api.post(ctx, "api/v1/agent/runs/"+url.PathEscape(run.ID)+"/wait", body, &now)
		return now, err
	})
	if err == nil && now.MessagesRead != nil {
		x.run.Store(&StartedRun{ID: run.ID, Credential: cmp.Or(now.Credential, run.Credential)})
		x.answered, *x.config.MessagesRead = true, *now.MessagesRead
	}
	return now, err
}
