package client

import "context"

// Verdict is what became of an attempt.
type Verdict string

// VerdictStopped means that the attempt paused or ended its run.
const VerdictStopped Verdict = "STOPPED"

// Attempt is the server's answer to one step of an agent.
type Attempt struct {
	ID          string       `json:"attemptId"`
	Verdict     Verdict      `json:"verdict"`
	StopContext *StopContext `json:"stopContext"`
	Reason      string       `json:"reason"`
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
	err := c.api.post(ctx, "api/v1/agent/attempts", map[string]map[string]string{outcome: {"message": message}}, &attempt)
	return attempt, err
}
