package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"
)

// Permit is leave to carry out one exact action, once.
type Permit struct {
	ID           string `json:"id"`
	ActionDigest string `json:"actionDigest"`
	// ExpiresAt is when the action must have started.
	ExpiresAt time.Time `json:"expiresAt"`
	Claimed   bool      `json:"claimed"`
	// Outcome is empty until it is definite.
	Outcome    ReceiptStatus `json:"outcome"`
	Unresolved bool          `json:"unresolved"`
	// Proposal is set by [Client.OwedPermits] only.
	Proposal *Proposal `json:"proposal,omitzero"`
}

// Receipt is the executor's word on what came of an action.
type Receipt struct {
	// Status is [ReceiptStatusFailed] only if the action definitely did not happen.
	Status ReceiptStatus   `json:"status"`
	Result json.RawMessage `json:"result,omitzero"`
}

// ServiceReceipt is the word of the service that an action was carried out on.
type ServiceReceipt struct {
	ActionDigest string        `json:"actionDigest"`
	Status       ReceiptStatus `json:"status"`
	Reference    string        `json:"reference"`
}

type permitReply struct {
	Permit Permit `json:"permit"`
}

// ClaimPermit uses a permit up, showing its action again. From then on the action may have
// happened. A second claim is refused, unless it repeats an idempotencyKey that is not empty.
func (c *Client) ClaimPermit(ctx context.Context, permitID string, action Action, idempotencyKey string) (Permit, error) {
	var reply permitReply
	err := c.api.keyed(idempotencyKey).post(ctx, "api/v1/agent/permits/"+url.PathEscape(permitID)+"/claim", action, &reply)
	return reply.Permit, err
}

// SendReceipt says what came of a claimed action. The credential that claimed the permit can
// always send it, and may send it again. [ReceiptStatusUnknown] pauses the run.
func (c *Client) SendReceipt(ctx context.Context, permitID string, receipt Receipt) (Permit, error) {
	var reply permitReply
	err := c.api.post(ctx, "api/v1/agent/permits/"+url.PathEscape(permitID)+"/receipt", receipt, &reply)
	return reply.Permit, err
}

// OwedPermits lists the claimed permits that wait for a receipt from the service whose token the client holds.
func (c *Client) OwedPermits(ctx context.Context) ([]Permit, error) {
	var reply struct {
		Permits []Permit `json:"permits"`
	}
	err := c.api.send(ctx, http.MethodGet, "api/v1/service/permits", nil, &reply)
	return reply.Permits, err
}

// SendServiceReceipt says what came of an action on the service whose token the client holds.
// It overrides the executor's receipt.
func (c *Client) SendServiceReceipt(ctx context.Context, permitID string, receipt ServiceReceipt) (Permit, error) {
	var reply permitReply
	err := c.api.post(ctx, "api/v1/service/permits/"+url.PathEscape(permitID)+"/receipt", receipt, &reply)
	return reply.Permit, err
}
