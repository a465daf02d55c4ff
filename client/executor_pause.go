package client

import (
	"context"
	"slices"
	"time"
)

// renewWait is how long a [Renewer] is given before the run is looked at again.
const renewWait = 20 * time.Second

// Wait returns once the run is running and the executor has its current credential, with
// what people have said since the last call that handed messages back. Use it after
// [Client.AskForClarification]. A stop that no person can lift is a [*StoppedError].
func (x *Executor) Wait(ctx context.Context) ([]RunMessage, error) {
	unlock, err := x.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	waited, err := x.waitUntilRunning(ctx, nil)
	return waited.messages, err
}

// pause is how a wait went.
type pause struct {
	// stop is the first that was seen, and nil if the run was never seen to be paused.
	stop     *StopContext
	renewed  bool
	messages []RunMessage
}

// waitUntilRunning takes the stop that the caller has just been given, or nil.
func (x *Executor) waitUntilRunning(ctx context.Context, stop *StopContext) (pause, error) {
	p := pause{stop: stop}
	var announced *StopContext
	for wait := time.Duration(0); ; wait = renewWait {
		run, renewed, err := x.poll(ctx, wait)
		p.renewed = p.renewed || renewed
		switch {
		case err != nil && ctx.Err() != nil && announced != nil:
			return p, &StoppedError{Status: RunStatusPaused, Stop: announced, Cause: ctx.Err()}
		case err != nil:
			return p, err
		case run == nil:
		case run.Status == RunStatusRunning:
			p.messages = x.readMessages(run.Messages, p.stop)
			return p, nil
		case run.Status != RunStatusPaused || !isRecoverable(run.StopContext):
			return p, &StoppedError{Status: run.Status, Stop: run.StopContext}
		case announced == nil || announced.ID != run.StopContext.ID:
			if announced = run.StopContext; p.stop == nil {
				p.stop = announced
			}
			if x.config.OnPause != nil {
				x.config.OnPause(*announced)
			}
		}
	}
}

func isRecoverable(stop *StopContext) bool {
	return stop != nil && stop.RecoveryAction != RecoveryActionNewTask && stop.RecoveryAction != RecoveryActionInspect
}

// poll returns how the run stands, or nil if that cannot be known yet. Given time to wait,
// it spends that on getting the credential that the end of a pause brings.
func (x *Executor) poll(ctx context.Context, wait time.Duration) (run *Run, renewed bool, err error) {
	// Attaching ends the current credential, which other processes may share, so that is tried first.
	if wait == 0 {
		if run, err = x.readRun(ctx); run != nil || err != nil {
			return run, false, err
		}
	}
	stale, renew := x.run.Load(), x.config.Renew
	if renew == nil {
		renew = x.api.Attacher(stale.ID, 0)
	}
	lease, err := resend(ctx, x.config.Patience+wait, func() (Lease, error) { return renew(ctx, stale.Credential, wait) })
	if renewed = err == nil && lease.Credential != ""; renewed {
		x.run.Store(&StartedRun{ID: stale.ID, Credential: lease.Credential})
	}
	switch {
	case CodeOf(err) == CodeRunNotActive:
		if ended, _ := x.readRun(ctx); ended != nil && ended.EndedAt != nil {
			return ended, false, nil
		}
		return nil, false, &StoppedError{Cause: err}
	case err != nil || lease.Run != nil:
		return lease.Run, renewed, err
	}
	run, err = x.readRun(ctx)
	return run, renewed, err
}

// readRun returns nil if the credential is out of date.
func (x *Executor) readRun(ctx context.Context) (*Run, error) {
	asRun := x.AsRun()
	if asRun.api.token == "" {
		return nil, nil
	}
	run, err := resend(ctx, x.config.Patience, func() (Run, error) { return asRun.Run(ctx, x.RunID()) })
	switch {
	case CodeOf(err) == CodeUnauthenticated:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &run, nil
}

// readMessages picks the messages that the agent must be told: those that ended the latest pause,
// unless that was an approval, which is answered by proposing again.
func (x *Executor) readMessages(all []RunMessage, stop *StopContext) []RunMessage {
	unread := all[min(*x.config.MessagesRead, len(all)):]
	*x.config.MessagesRead = len(all)
	if stop != nil {
		unread = slices.DeleteFunc(unread, func(m RunMessage) bool { return m.CreatedAt.Before(stop.CreatedAt) })
	}
	first := len(unread) - 1
	if first < 0 || unread[first].Kind == RecoveryApprove {
		return nil
	}
	// Reconciling ends no pause, so it belongs with what follows it.
	for first > 0 && unread[first-1].Kind == RecoveryReconcile {
		first--
	}
	return unread[first:]
}
