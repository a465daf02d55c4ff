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
	release, err := x.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	ended, err := x.waitOut(ctx, nil)
	return ended.messages, err
}

// pause is how a wait went.
type pause struct {
	// stop is the first that was seen, and nil if the run was never seen to be paused.
	stop     *StopContext
	renewed  bool
	messages []RunMessage
}

// waitOut waits until the run is running. The stop is nil unless the caller has just been given one.
func (x *Executor) waitOut(ctx context.Context, stop *StopContext) (pause, error) {
	p := pause{stop: stop}
	var announced *StopContext
	for wait := time.Duration(0); ; wait = renewWait {
		run, renewed, err := x.look(ctx, wait)
		p.renewed = p.renewed || renewed
		switch {
		case err != nil && ctx.Err() != nil && announced != nil:
			return p, &StoppedError{Status: RunStatusPaused, Stop: announced, Cause: ctx.Err()}
		case err != nil:
			return p, err
		case run == nil:
		case run.Status == RunStatusRunning:
			p.messages = x.hear(run.Messages, p.stop)
			return p, nil
		case run.Status != RunStatusPaused || !liftable(run.StopContext):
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

func liftable(stop *StopContext) bool {
	return stop != nil && stop.RecoveryAction != RecoveryActionNewTask && stop.RecoveryAction != RecoveryActionInspect
}

// look returns how the run stands, or nil if that cannot be known yet. Given time to wait,
// it spends that on getting the credential that the end of a pause brings.
func (x *Executor) look(ctx context.Context, wait time.Duration) (run *Run, renewed bool, err error) {
	// Attaching ends the current credential, which other processes may share, so that is tried first.
	if wait == 0 {
		if run, err = x.read(ctx); run != nil || err != nil {
			return run, false, err
		}
	}
	lease, err := resend(ctx, x.config.Patience+wait, func(ctx context.Context) (Lease, error) {
		return x.config.Renew(ctx, *x.credential.Load(), wait)
	})
	if renewed = err == nil && lease.Credential != ""; renewed {
		x.credential.Store(&lease.Credential)
	}
	switch {
	case CodeOf(err) == CodeRunNotActive:
		if ended, _ := x.read(ctx); ended != nil && ended.EndedAt != nil {
			return ended, false, nil
		}
		return nil, false, &StoppedError{Cause: err}
	case err != nil || lease.Run != nil:
		return lease.Run, renewed, err
	}
	run, err = x.read(ctx)
	return run, renewed, err
}

// read returns nil if the credential is out of date.
func (x *Executor) read(ctx context.Context) (*Run, error) {
	asRun := x.AsRun()
	if asRun.api.token == "" {
		return nil, nil
	}
	run, err := resend(ctx, x.config.Patience, func(ctx context.Context) (Run, error) { return asRun.Run(ctx, x.config.RunID) })
	switch {
	case CodeOf(err) == CodeUnauthenticated:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return &run, nil
}

// hear picks the messages that the agent must be told: those that ended the latest pause,
// unless that was an approval, which is answered by proposing again.
func (x *Executor) hear(all []RunMessage, stop *StopContext) []RunMessage {
	unheard := all[min(x.heard, len(all)):]
	x.heard = len(all)
	if stop != nil {
		unheard = slices.DeleteFunc(unheard, func(m RunMessage) bool { return m.CreatedAt.Before(stop.CreatedAt) })
	}
	first := len(unheard) - 1
	if first < 0 || unheard[first].Kind == RecoveryApprove {
		return nil
	}
	// Reconciling ends no pause, so it belongs with what follows it.
	for first > 0 && unheard[first-1].Kind == RecoveryReconcile {
		first--
	}
	return unheard[first:]
}
