package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/proxy"
	"github.com/andon/andon/internal/spec/policy"
)

// connectAction is what the worker proposes for each host that a contained program wants to reach.
const connectAction = "connect"

// hosts asks the gate about each destination once in a run.
type hosts struct {
	job *job
	// running outlasts a connection, so that a person's answer serves the program's next try.
	running context.Context
	// questions holds a *question for each destination.
	questions sync.Map
}

type question struct {
	// answered is closed once err is set.
	answered chan struct{}
	err      error
	// stalled is closed if no person can answer until an action of the run has ended.
	stalled chan struct{}
}

func (h *hosts) allow(ctx context.Context, to proxy.Destination) error {
	stored, asked := h.questions.LoadOrStore(to, &question{answered: make(chan struct{}), stalled: make(chan struct{})})
	q, _ := stored.(*question)
	if !asked {
		go func() {
			defer close(q.answered)
			final, err := h.ask(to, sync.OnceFunc(func() { close(q.stalled) }))
			if q.err = err; !final {
				h.questions.Delete(to)
			}
		}()
	}
	select {
	case <-q.answered:
	case <-q.stalled:
	case <-ctx.Done():
		return ctx.Err()
	}
	// That action may be the one that waits for this connection.
	err := errors.New("a person must first say what came of the run's last action, and can then allow the host")
	select {
	case <-q.answered:
		err = q.err
	default:
	}
	if err != nil {
		return fmt.Errorf("Andon's wall does not let this run reach %s: %w", to, err) //nolint:staticcheck // It starts with a name.
	}
	return nil
}

// ask reports whether the answer holds for the rest of the run.
func (h *hosts) ask(to proxy.Destination, stall func()) (final bool, err error) {
	j := h.job
	if j.run.Policy == "" {
		return true, fmt.Errorf("the station %s has no policy; a person can give it one that allows the action %q", j.run.Station, connectAction)
	}
	arguments, _ := json.Marshal(to)                                // A string and a number always encode.
	where, _ := json.Marshal(map[string]string{"cwd": j.workspace}) // An approval is for one folder, so it must not vary.
	proposal := client.ProposalInput{Action: client.Action{Name: connectAction, Arguments: arguments}, Observation: &client.ObservationInput{Data: where}}
	exact, err := policy.NewProposal(connectAction, arguments)
	if err != nil {
		return true, err
	}
	for {
		executor := j.api.Executor(client.ExecutorConfig{
			RunID: j.run.ID, Credential: j.credential(), Renew: j.credentials.renew,
			OnPause: func(stop client.StopContext) {
				j.notef("cannot reach %s until a person answers; see `andon inbox`. Its next run asks again, unless there is a standing grant", to)
				if stop.DispatchCertainty == client.DispatchCertaintyUnconfirmed {
					stall()
				}
			},
		})
		// What is permitted is to open the destination for this run, which cannot fail.
		_, err := executor.Do(h.running, proposal, func(context.Context) (json.RawMessage, error) { return nil, nil })
		if rejected, ok := errors.AsType[*client.RejectedError](err); ok {
			// Asking again after a denial would only count toward the policy's maxDenials.
			return true, fmt.Errorf("%s (the policy %s decides, by the action %q)", rejected.Reason, j.run.Policy, connectAction)
		}
		told, ok := errors.AsType[*client.MessageError](err)
		if !ok || told.Declined() && told.Messages[len(told.Messages)-1].ActionDigest == exact.Digest {
			return err == nil || ok, err
		}
		// Any other message is for the agent.
	}
}
