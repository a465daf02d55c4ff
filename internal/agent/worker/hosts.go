package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/singleflight"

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
	asking  singleflight.Group
	// answers holds an error, or nil, for each destination.
	answers sync.Map
}

func (h *hosts) allow(ctx context.Context, to proxy.Destination) error {
	answer := h.asking.DoChan(to.String(), func() (any, error) {
		if known, ok := h.answers.Load(to); ok {
			err, _ := known.(error)
			return nil, err
		}
		final, err := h.ask(to)
		if err != nil {
			err = fmt.Errorf("Andon's wall does not let this run reach %s: %w", to, err) //nolint:staticcheck // It starts with a name.
		}
		if final {
			h.answers.Store(to, err)
		}
		return nil, err
	})
	select {
	case given := <-answer:
		return given.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ask reports whether the answer holds for the rest of the run.
func (h *hosts) ask(to proxy.Destination) (final bool, err error) {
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
			OnPause: func(client.StopContext) { j.notef("cannot reach %s until a person answers; see `andon inbox`", to) },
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
