package client

import (
	"context"
	"encoding/json"
	"slices"
)

// Action is something to carry out.
type Action struct {
	// Name is the action's name in the policy's catalog.
	Name string `json:"action"`
	// Arguments is a JSON object.
	Arguments json.RawMessage `json:"arguments"`
}

// ObservationInput is what an agent saw.
type ObservationInput struct {
	URL   string          `json:"url,omitzero"`
	Text  string          `json:"text,omitzero"`
	Data  json.RawMessage `json:"data,omitzero"`
	Image string          `json:"image,omitzero"`
}

// Circumstances are what an agent says of itself with a proposal. Each needs the permit to be claimed at once.
type Circumstances struct {
	// CanPrompt says that a person is there to be asked. Under a policy with `askIn: conversation`, the
	// permit may then come with a question, and the action must wait for that person's consent.
	CanPrompt bool `json:"canPrompt,omitzero"`
	// ReceiptOptional says that the agent may never learn what came of the action. A plain write then
	// blocks nothing if no receipt comes, and only a person can let it be repeated. An UNKNOWN one still pauses the run.
	ReceiptOptional bool `json:"receiptOptional,omitzero"`
	// MovedOn says that nothing waits any more for the approval over which a run with no card may be
	// paused. A harmless action then passes that request, and another withdraws it.
	MovedOn bool `json:"movedOn,omitzero"`
	// Conversation says that a run with no card is a person's own conversation. A loop then has its call rejected, and pauses nothing.
	Conversation bool `json:"conversation,omitzero"`
	// Turn is any text that is the same for the calls that a model asked for at once. Equal ones count once toward a loop.
	Turn string `json:"turn,omitzero"`
	// Resumable is as in [ExecutorConfig].
	Resumable bool `json:"resumable,omitzero"`
}

// ProposeOptions are what may go with a proposal.
type ProposeOptions struct {
	// Rationale is shown to people, and decides nothing.
	Rationale string
	// Observation becomes the run's current one.
	Observation *ObservationInput
	// Claim has the permit claimed at once, which saves a call of [Client.ClaimPermit].
	Claim bool
	// IdempotencyKey makes a repeat return the first answer.
	IdempotencyKey string
	Circumstances  Circumstances
}

// Answer is what the gate says to one attempt.
type Answer struct {
	AttemptID string  `json:"attemptId"`
	Verdict   Verdict `json:"verdict"`
	// Permit is set for [VerdictPermitted], StopContext for [VerdictStopped] and Reason for [VerdictRejected].
	// Beside a permit, Reason is the question for the agent's own prompt.
	Permit      *PermitRef   `json:"permit"`
	StopContext *StopContext `json:"stopContext"`
	Reason      string       `json:"reason"`
	// EndTurn is set if the agent of a conversation has gone on with a loop, and should hand back to its user.
	EndTurn bool `json:"endTurn,omitzero"`
	// Tell is what a model is told of a rejection.
	Tell string `json:"tell,omitzero"`
	// StartWithinMs is how long after the request was sent the permit's action may still start.
	StartWithinMs *int64 `json:"startWithinMs,omitzero"`
}

const attemptsPath = "api/v1/agent/attempts"

// Propose asks for a permit for an action, in the run whose credential the client holds.
// A denial is a verdict, not an error. Act only on a permit that has been claimed.
func (c *Client) Propose(ctx context.Context, action Action, options ProposeOptions) (Answer, error) {
	type proposal struct {
		Action
		Rationale string `json:"rationale,omitzero"`
	}
	body := struct {
		Proposal    proposal          `json:"proposal"`
		Observation *ObservationInput `json:"observation,omitzero"`
		Claim       bool              `json:"claim,omitzero"`
		Circumstances
	}{proposal{action, options.Rationale}, options.Observation, options.Claim, options.Circumstances}
	var answer Answer
	api := c.api.keyed(options.IdempotencyKey)
	if api.http.Timeout == requestTimeout { // One that the caller chose stands.
		api = api.waiting(proposalTimeout)
	}
	err := api.post(ctx, attemptsPath, body, &answer)
	return answer, err
}

// AskForClarification pauses the run whose credential the client holds, until a person
// answers the question with [Client.ClarifyRun].
func (c *Client) AskForClarification(ctx context.Context, question string) (Answer, error) {
	return c.attempt(ctx, "clarification", question)
}

// AskForAuthorization pauses the run whose credential the client holds, until a person
// answers. No answer widens what the run may do.
func (c *Client) AskForAuthorization(ctx context.Context, request string) (Answer, error) {
	return c.attempt(ctx, "authorizationRequest", request)
}

// Refuse pauses the run whose credential the client holds, because its agent declines the task.
func (c *Client) Refuse(ctx context.Context, reason string) (Answer, error) {
	return c.attempt(ctx, "refusal", reason)
}

func (c *Client) attempt(ctx context.Context, outcome, message string) (Answer, error) {
	var answer Answer
	err := c.api.post(ctx, attemptsPath, map[string]map[string]string{outcome: {"message": message}}, &answer)
	return answer, err
}

// Catalog is the actions that a run may propose, by name.
type Catalog []CatalogAction

// Lists reports whether the catalog has the action, by name or through "*".
func (c Catalog) Lists(action string) bool {
	return slices.ContainsFunc(c, func(listed CatalogAction) bool { return listed.Name == action || listed.Name == "*" })
}

// Catalog returns the actions that a run may propose. The run's credential may read it.
func (c *Client) Catalog(ctx context.Context, runID string) (Catalog, error) {
	reply, err := getCatalog(ctx, c.api, runID)
	run, err := found(reply.Run, err, "run", runID)
	return run.Catalog, err
}
