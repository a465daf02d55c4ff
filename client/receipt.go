package client

import (
	"context"
	"encoding/json"
	"time"
)

// receiptGrace is how long a receipt is still tried after its context has ended.
const receiptGrace = 10 * time.Second

// Claim is a claimed permit, with all that sending its receipt needs. It can be stored as
// JSON for another process. It holds a credential, so keep it private.
type Claim struct {
	PermitID   string `json:"permitId"`
	Credential string `json:"credential"`
	// StartBy is when the permit expires, by this machine's clock. The action must not start later.
	StartBy time.Time `json:"startBy"`
	// Question is set only for [Circumstances.CanPrompt]. The action may then start once a person has said yes to it, however late.
	Question string `json:"question,omitzero"`
}

// CheckExpiry returns a [CodePermitInvalid] once it is too late to start the action. A caller that
// does anything slow before it acts must ask, and then report the error as [NotDone].
func (c Claim) CheckExpiry() error {
	if time.Now().Before(c.StartBy) {
		return nil
	}
	return &Error{Code: CodePermitInvalid, Message: "the permit expired before the action could start; raise the policy's permitLifetime"}
}

// ReceiptFor returns the receipt for what an action returned: SUCCEEDED without an error,
// FAILED for one marked by [NotDone], and otherwise UNKNOWN. With no result, it shows the error's text.
func ReceiptFor(result json.RawMessage, err error) ReceiptInput {
	if err == nil {
		return ReceiptInput{Status: ReceiptStatusSucceeded, Result: result}
	}
	if len(result) == 0 {
		result, _ = json.Marshal(map[string]string{"error": err.Error()}) // Strings always encode.
	}
	if saysNotDone(err) {
		return ReceiptInput{Status: ReceiptStatusFailed, Result: result}
	}
	return ReceiptInput{Status: ReceiptStatusUnknown, Result: result}
}

// Report sends a claim's receipt with the claim's own credential, whatever the client's token.
// It keeps trying for two minutes, and for ten seconds after ctx ends. A result or failure that is too
// large or is not JSON is left out, so that the status still arrives. Its error is a [*ReceiptError].
func (c *Client) Report(ctx context.Context, claim Claim, receipt ReceiptInput) error {
	return c.report(ctx, claim, receipt, defaultPatience)
}

func (c *Client) report(ctx context.Context, claim Claim, receipt ReceiptInput, patience time.Duration) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(receiptGrace, cancel) })()

	send := func() (PermitRef, error) {
		return c.WithToken(claim.Credential).SendReceipt(lingering, claim.PermitID, receipt)
	}
	if !json.Valid(receipt.Result) {
		receipt.Result = nil
	}
	_, err := resend(lingering, patience, send)
	if code := CodeOf(err); (receipt.Result != nil || receipt.Failure != "") && (code == CodeLimitExceeded || code == CodeInvalidInput) {
		receipt.Result, receipt.Failure = nil, ""
		_, err = resend(lingering, patience, send)
	}
	if err != nil {
		return &ReceiptError{Claim: claim, Receipt: receipt, Cause: err}
	}
	return nil
}
