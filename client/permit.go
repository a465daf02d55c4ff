package client

import (
	"context"
	"encoding/json"
	"net/url"
	"time"
)

// PermitRef is a permit as the gate answers with it. It lets an agent carry out one exact action, once.
type PermitRef struct {
	ID           string `json:"id"`
	ActionDigest string `json:"actionDigest"`
	// ExpiresAt is when the action must have started.
	ExpiresAt time.Time `json:"expiresAt"`
	Claimed   bool      `json:"claimed"`
	// Outcome is empty until it is definite.
	Outcome    ReceiptStatus `json:"outcome"`
	Unresolved bool          `json:"unresolved"`
	// PromptAnswer is empty unless the permit came with a question for the agent's own prompt.
	PromptAnswer PromptAnswer `json:"promptAnswer,omitzero"`
	// Proposal is set by [Client.OwedPermits] only.
	Proposal *Proposal `json:"proposal,omitzero"`
}

// PermitClaimInput shows a permit's action again.
type PermitClaimInput struct {
	Action Action
	// IdempotencyKey makes the request safe to send again.
	IdempotencyKey string
}

// ReceiptInput is the executor's word on what came of an action.
type ReceiptInput struct {
	// Status is [ReceiptStatusFailed] only if the action definitely did not happen.
	Status ReceiptStatus   `json:"status"`
	Result json.RawMessage `json:"result,omitzero"`
	// Failure says how an action that happened went wrong, as a command does that exits with 1. Fingerprint is any text
	// that changes when its output does, and is compared in place of Result and Failure. Both only serve to notice a loop.
	Failure     string `json:"failure,omitzero"`
	Fingerprint string `json:"fingerprint,omitzero"`
	// Secrets are masked in the result and the failure, along with those that the server recognises. They are not stored.
	Secrets []string `json:"secrets,omitzero"`
	// PromptAnswer is what the person answered, if the permit came with a question.
	PromptAnswer PromptAnswer `json:"promptAnswer,omitzero"`
}

// ServiceReceiptInput is the word of the service that an action was carried out on.
type ServiceReceiptInput struct {
	ActionDigest string        `json:"actionDigest"`
	Status       ReceiptStatus `json:"status"`
	Reference    string        `json:"reference"`
}

// ClaimPermit uses a permit up, showing its action again. From then on the action may have
// happened. A second claim is refused, unless it repeats an idempotency key.
func (c *Client) ClaimPermit(ctx context.Context, permitID string, input PermitClaimInput) (PermitRef, error) {
	answer, err := c.claimPermit(ctx, permitID, input)
	return *answer.Permit, err
}

// claimPermit answers as an attempt would. The permit has its ID even after an error, so that it can be taken back.
func (c *Client) claimPermit(ctx context.Context, permitID string, input PermitClaimInput) (Answer, error) {
	var reply struct {
		Permit        PermitRef `json:"permit"`
		StartWithinMs *int64    `json:"startWithinMs"`
	}
	err := c.api.keyed(input.IdempotencyKey).post(ctx, "api/v1/agent/permits/"+url.PathEscape(permitID)+"/claim", input.Action, &reply)
	reply.Permit.ID = permitID
	return Answer{Verdict: VerdictPermitted, Permit: &reply.Permit, StartWithinMs: reply.StartWithinMs}, err
}

// SendReceipt says what came of a claimed action. The credential that claimed the permit can
// always send it, and may send it again. [ReceiptStatusUnknown] pauses the run.
func (c *Client) SendReceipt(ctx context.Context, permitID string, receipt ReceiptInput) (PermitRef, error) {
	return postForPermit(ctx, c.api, "api/v1/agent/permits/"+url.PathEscape(permitID)+"/receipt", receipt)
}

// SendReceiptByKey is [Client.SendReceipt] for a proposal or a step whose answer was lost. It takes
// that request's idempotency key, and gives [CodeNotFound] if the request got no permit.
func (c *Client) SendReceiptByKey(ctx context.Context, idempotencyKey string, receipt ReceiptInput) (PermitRef, error) {
	return postForPermit(ctx, c.api.keyed(idempotencyKey), attemptsPath+"/receipt", receipt)
}

// OwedPermits lists the claimed permits that wait for a receipt from the service whose token the client holds.
func (c *Client) OwedPermits(ctx context.Context) ([]PermitRef, error) {
	var reply struct {
		Permits []PermitRef `json:"permits"`
	}
	err := c.api.get(ctx, "api/v1/service/permits", nil, &reply)
	return reply.Permits, err
}

// SendServiceReceipt says what came of an action on the service whose token the client holds.
// It overrides the executor's receipt.
func (c *Client) SendServiceReceipt(ctx context.Context, permitID string, receipt ServiceReceiptInput) (PermitRef, error) {
	return postForPermit(ctx, c.api, "api/v1/service/permits/"+url.PathEscape(permitID)+"/receipt", receipt)
}

func postForPermit(ctx context.Context, api transport, path string, body any) (PermitRef, error) {
	var reply struct {
		Permit PermitRef `json:"permit"`
	}
	err := api.post(ctx, path, body, &reply)
	return reply.Permit, err
}
