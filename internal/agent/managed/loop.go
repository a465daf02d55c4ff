package managed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/policy"
)

func (j *job) loop(ctx context.Context) (client.Run, error) {
	for {
		result, err := j.step(ctx)
		if result != nil {
			if ended, err := j.complete(ctx, *result); err != nil || ended.Status != client.RunStatusPaused {
				return ended, err
			}
			err = errStopped // It has left out an approved action, so a person is asked.
		}
		if err != nil {
			if err := j.waitAfter(ctx, err); err != nil {
				return client.Run{}, err
			}
		}
	}
}

// errStopped is a step that may have stopped the run.
var errStopped = errors.New("the run may have stopped")

// waitAfter returns nil once the run can go on after cause, or else why it cannot.
func (j *job) waitAfter(ctx context.Context, cause error) error {
	switch code := client.CodeOf(cause); {
	case errors.Is(cause, errStopped), code == client.CodeUnauthenticated, code == client.CodePermitInvalid:
	case code == client.CodeRunNotActive, code == client.CodeConflict, code == client.CodeUnresolvedDispatch:
		// The run may seem to be running: its lease has lapsed, its factory is paused, or a service owes a receipt.
		if err := domain.Sleep(ctx, retryDelay); err != nil {
			return err
		}
	default:
		return cause
	}
	_, err := j.executor.Wait(ctx)
	return err
}

// step gets one permit and acts on it. It returns the run's result if the action was to finish.
func (j *job) step(ctx context.Context) (*client.RunCompleteInput, error) {
	var step client.StepAnswer
	claim, err := j.executor.ClaimNextStep(ctx, j.observe, func(answer client.StepAnswer) {
		step = answer
		j.steps++
		j.tools.remember(answer.Secrets)
	})
	rejection, rejected := errors.AsType[*client.RejectedError](err)
	_, told := errors.AsType[*client.MessageError](err)
	switch {
	case err == nil:
		return j.carryOut(ctx, step, claim)
	case told:
		return nil, nil // The server tells the model what people have said.
	case rejected:
		j.notef("was refused an action: %s", plaintext.Clip(rejection.Reason, loggedLength))
		return nil, nil
	case client.CodeOf(err) == client.CodeUnresolvedDispatch:
		j.steps++
	}
	return nil, err
}

func (j *job) observe(ctx context.Context) (client.StepInput, error) {
	input, err := j.tools.observe(ctx)
	if err == nil && j.steps >= j.MaxSteps && input.Blocked == "" {
		err = failure{codeStepLimit, fmt.Errorf("the task was not finished in %d steps", j.steps)}
	}
	return input, err
}

func (j *job) carryOut(ctx context.Context, step client.StepAnswer, claim client.Claim) (result *client.RunCompleteInput, err error) {
	// A model takes its time. If the page has left its origins meanwhile, the next step stops the run.
	if err := cmp.Or(j.tools.check(ctx), claim.CheckExpiry()); err != nil || j.tools.blocked() != "" {
		return nil, errors.Join(err, j.API.Report(ctx, claim, client.ReceiptInput{Status: client.ReceiptStatusFailed}))
	}
	var receipt client.ReceiptInput
	if step.Proposal.Action == policy.Finish {
		result, err = resultOf(j.run.ID, step.Proposal.Arguments)
		receipt = client.ReceiptFor(nil, client.NotDone(err))
	} else {
		receipt = j.tools.act(ctx, step, claim.StartBy)
	}
	j.tools.remember(secret.In(string(receipt.Result), nil, nil))
	receipt.Secrets = j.tools.secrets
	j.notef("%s %s: %s", step.Proposal.Action, strings.ToLower(string(receipt.Status)), plaintext.Clip(step.Message, loggedLength))
	if err := j.API.Report(ctx, claim, receipt); err != nil {
		return nil, failure{domain.CodeRuntimeError, err}
	}
	if receipt.Status == client.ReceiptStatusUnknown {
		return nil, errStopped // If the effect is no outside one, the wait ends at once.
	}
	return result, nil
}

func (j *job) complete(ctx context.Context, result client.RunCompleteInput) (client.Run, error) {
	for {
		run, err := j.executor.AsRun().CompleteRun(ctx, result)
		if err == nil {
			return run, nil
		}
		if client.Temporary(err) {
			err = errors.Join(errStopped, domain.Sleep(ctx, retryDelay))
		}
		// A request whose answer was lost may have completed the run.
		err = j.waitAfter(ctx, err)
		if stopped, ok := errors.AsType[*client.StoppedError](err); ok && stopped.Status == client.RunStatusCompleted {
			return j.executor.AsRun().Run(ctx, j.run.ID)
		} else if err != nil {
			return run, err
		}
	}
}
