package client

import (
	"context"
	"encoding/json"
)

// Action is something to carry out.
type Action struct {
	// Name is the action's name in the policy's catalog.
	Name string `json:"action"`
	// Arguments is a JSON object.
	Arguments json.RawMessage `json:"arguments"`
}

// Observation is what an agent saw.
type Observation struct {
	URL   string          `json:"url,omitzero"`
	Text  string          `json:"text,omitzero"`
	Data  json.RawMessage `json:"data,omitzero"`
	Image string          `json:"image,omitzero"`
}

// ProposeOptions are what may go with a proposal.
type ProposeOptions struct {
	// Rationale is shown to people, and decides nothing.
	Rationale string
	// Observation becomes the run's current one.
	Observation *Observation
	// Claim has the permit claimed at once, which saves a call of [Client.ClaimPermit].
	Claim bool
	// IdempotencyKey makes a repeat return the first answer.
	IdempotencyKey string
}

// Attempt is the server's answer to one step of an agent.
type Attempt struct {
	ID      string  `json:"attemptId"`
	Verdict Verdict `json:"verdict"`
	// Permit is set for [VerdictPermitted], StopContext for [VerdictStopped] and Reason for [VerdictRejected].
	Permit      *Permit      `json:"permit"`
	StopContext *StopContext `json:"stopContext"`
	Reason      string       `json:"reason"`
}

const attemptsPath = "api/v1/agent/attempts"

// Propose asks leave for an action, in the run whose credential the client holds.
// A denial is a verdict, not an error. Act only on a permit that has been claimed.
func (c *Client) Propose(ctx context.Context, action Action, options ProposeOptions) (Attempt, error) {
	type proposal struct {
		Action
		Rationale string `json:"rationale,omitzero"`
	}
	body := struct {
		Proposal    proposal     `json:"proposal"`
		Observation *Observation `json:"observation,omitzero"`
		Claim       bool         `json:"claim,omitzero"`
	}{proposal{action, options.Rationale}, options.Observation, options.Claim}
	var attempt Attempt
	err := c.api.keyed(options.IdempotencyKey).post(ctx, attemptsPath, body, &attempt)
	return attempt, err
}

// AskForClarification pauses the run whose credential the client holds, until a person
// answers the question with [Client.ClarifyRun].
func (c *Client) AskForClarification(ctx context.Context, question string) (Attempt, error) {
	return c.attempt(ctx, "clarification", question)
}

// AskForAuthorization pauses the run whose credential the client holds, until a person
// answers. No answer widens what the run may do.
func (c *Client) AskForAuthorization(ctx context.Context, request string) (Attempt, error) {
	return c.attempt(ctx, "authorizationRequest", request)
}

// Refuse pauses the run whose credential the client holds, because its agent declines the task.
func (c *Client) Refuse(ctx context.Context, reason string) (Attempt, error) {
	return c.attempt(ctx, "refusal", reason)
}

func (c *Client) attempt(ctx context.Context, outcome, message string) (Attempt, error) {
	var attempt Attempt
	err := c.api.post(ctx, attemptsPath, map[string]map[string]string{outcome: {"message": message}}, &attempt)
	return attempt, err
}
