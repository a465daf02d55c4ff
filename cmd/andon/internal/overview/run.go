package overview

import (
	"context"

	"github.com/andon/andon/client"
)

// Run is a run with each step that its agent took and each input that a model was given.
type Run struct {
	client.Run
	Attempts       []client.Attempt       `json:"attempts"`
	PreparedInputs []client.PreparedInput `json:"preparedInputs"`
}

// ReadRun returns one run in full. A run credential may not read the steps and inputs, and gets nil for both.
func ReadRun(ctx context.Context, api *client.Client, id string) (run Run, err error) {
	if run.Run, err = api.Run(ctx, id); err != nil {
		return run, err
	}
	switch run.Attempts, err = client.Collect(api.Attempts(ctx, id)); {
	case client.CodeOf(err) == client.CodeForbidden:
		return run, nil
	case err != nil:
		return run, err
	}
	run.PreparedInputs, err = api.PreparedInputs(ctx, id)
	return run, err
}
