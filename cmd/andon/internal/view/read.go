package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
)

func readFactories(ctx context.Context, api *client.Client, name string) ([]client.Factory, error) {
	if name == "" {
		return client.Collect(api.Factories(ctx))
	}
	factory, err := api.Factory(ctx, name)
	return []client.Factory{{
		ID: factory.ID, Name: factory.Name, Version: factory.Version, Paused: factory.Paused, PausedItself: factory.PausedItself, CreatedAt: factory.CreatedAt,
	}}, err
}

// Extent is how much of a long list a view reads.
type Extent int

const (
	// Brief is as much as a person takes in at a glance.
	Brief Extent = iota
	// Whole is everything.
	Whole
)

// briefSteps is how many of a run's latest attempts, and of its latest inputs, a brief view shows.
const briefSteps = 5

// Run is a run with the steps that its agent took and the inputs that a model was given.
type Run struct {
	client.Run
	Attempts       []client.Attempt       `json:"attempts"`
	PreparedInputs []client.PreparedInput `json:"preparedInputs"`

	// These count what a brief view leaves out.
	earlierAttempts, earlierInputs int
}

// ReadRun returns one run. A run credential may not read the steps and inputs, and gets nil for both.
func ReadRun(ctx context.Context, api *client.Client, id string, extent Extent) (run Run, err error) {
	if run.Run, err = api.Run(ctx, id); err != nil {
		return run, err
	}
	if extent == Whole {
		run.Attempts, err = client.Collect(api.Attempts(ctx, id))
	} else {
		var last client.Tail[client.Attempt]
		last, err = api.LastAttempts(ctx, id, briefSteps)
		run.Attempts, run.earlierAttempts = last.Nodes, last.Earlier
	}
	switch {
	case client.CodeOf(err) == client.CodeForbidden:
		return run, nil
	case err != nil:
		return run, err
	}
	if run.PreparedInputs, err = api.PreparedInputs(ctx, id); extent == Brief {
		run.earlierInputs = max(0, len(run.PreparedInputs)-briefSteps)
		run.PreparedInputs = run.PreparedInputs[run.earlierInputs:]
	}
	return run, err
}

// ProposedItems returns the IDs of an order's proposed items with these keys or, given none, of all.
func ProposedItems(ctx context.Context, api *client.Client, orderID string, keys []string) ([]string, error) {
	var proposed, ids []string
	for item, err := range api.WorkOrderItems(ctx, orderID) {
		if err != nil {
			return nil, err
		}
		if item.Status != client.WorkOrderItemStatusProposed {
			continue
		}
		proposed = append(proposed, item.Key)
		if len(keys) == 0 || slices.Contains(keys, item.Key) {
			ids = append(ids, item.ID)
		}
	}
	if len(proposed) == 0 {
		return nil, fmt.Errorf("%s has no proposed items", orderID)
	}
	for _, key := range keys {
		if !slices.Contains(proposed, key) {
			return nil, fmt.Errorf("no proposed item has the key %q%s", key, document.Suggest(key, proposed))
		}
	}
	return ids, nil
}
