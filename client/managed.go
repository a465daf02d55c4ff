package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"
)

// stepTimeout outlasts the server's wait for an executor and then a guardian.
const stepTimeout = 21 * time.Minute

// Tool is an action that the caller of [Client.Step] can carry out.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	// Arguments is a JSON Schema, which guides the model.
	Arguments json.RawMessage `json:"arguments,omitzero"`
	// Targets says that the argument "element" is an ID in the observation's data.elements.
	// The server then adds the argument "target", which describes that element.
	Targets bool `json:"targets,omitzero"`
}

// StepInput is what a managed run sees, and what it can do.
type StepInput struct {
	// Observation becomes the run's current one.
	Observation *ObservationInput `json:"observation,omitzero"`
	// Tools, if empty, are the actions that the run's policy names.
	Tools []Tool `json:"tools,omitzero"`
	// Blocked is an address outside the policy's origins that the page tried to go to. It stops the run.
	Blocked string `json:"blocked,omitzero"`
	// Claim has the permit claimed at once, which saves a call of [Client.ClaimPermit].
	Claim bool `json:"claim,omitzero"`
	// Secrets are masked in the observation, and put in place of their masks in the model's action.
	// Send those of the task, and those of earlier answers: the server stores none.
	Secrets []string `json:"secrets,omitzero"`
	// IdempotencyKey makes a repeat return the first answer.
	IdempotencyKey string `json:"-"`
}

// StepAnswer is what the executor's model came up with, and the server's answer to that.
type StepAnswer struct {
	Answer
	Outcome AttemptOutcome `json:"outcome"`
	// Message is the model's own words.
	Message  string    `json:"message"`
	Proposal *Proposal `json:"proposal"`
	Effect   Effect    `json:"effect"`
	// Origins are the only ones that the run's browser may reach.
	Origins []string `json:"origins"`
	// Secrets are those in the proposal, which everyone else sees masked.
	Secrets []string `json:"secrets"`
}

// Step has the server ask the executor that the policy names for the next action, in the run
// whose credential the client holds. It waits for the model. Act only on a permit that has been claimed.
func (c *Client) Step(ctx context.Context, input StepInput) (StepAnswer, error) {
	var step StepAnswer
	err := c.api.keyed(input.IdempotencyKey).waiting(stepTimeout).post(ctx, "api/v1/agent/steps", input, &step)
	return step, err
}

// ClaimNextStep is [Executor.Claim] for a managed run, whose model proposes. It calls observe before
// each step, since a pause may change what there is to see, and passes each answer to onStep.
// The permit is for the last of those.
func (x *Executor) ClaimNextStep(ctx context.Context, observe func(context.Context) (StepInput, error), onStep func(StepAnswer)) (Claim, error) {
	return x.permitLoop(ctx, func() (Answer, Claim, error) {
		input, err := observe(ctx)
		if err != nil {
			return Answer{}, Claim{}, err
		}
		return x.try(ctx, func(asRun *Client, key string) (Answer, error) {
			input.Claim, input.IdempotencyKey = true, key
			step, err := asRun.Step(ctx, input)
			if err == nil && step.Permit != nil && step.Proposal == nil {
				err = errors.New("the step has a permit, but no action")
			} else if err == nil {
				onStep(step)
			}
			return step.Answer, err
		})
	})
}

// Step is [Client.Step] in the executor's run, sent again while the server does not answer.
// If it stops the run or finds it stopped, [Executor.Wait] gets the credential for the next.
func (x *Executor) Step(ctx context.Context, input StepInput) (StepAnswer, error) {
	input.IdempotencyKey = rand.Text()
	return resend(ctx, x.config.Patience, func() (StepAnswer, error) { return x.AsRun().Step(ctx, input) })
}

// ClaimStep claims the permit of a step that has one. The caller must then start the action
// at once, and say what came of it with [Client.Report]. After an error it must not.
func (x *Executor) ClaimStep(ctx context.Context, step StepAnswer) (Claim, error) {
	if step.Permit == nil || step.Proposal == nil {
		return Claim{}, &RejectedError{Reason: "the step has no permit"}
	}
	action := Action{Name: step.Proposal.Action, Arguments: step.Proposal.Arguments}
	_, claim, err := x.try(ctx, func(asRun *Client, key string) (Answer, error) {
		return asRun.claimPermit(ctx, step.Permit.ID, PermitClaimInput{Action: action, IdempotencyKey: key})
	})
	return claim, err
}
