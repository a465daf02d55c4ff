package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"

	"github.com/andon/andon/client"
)

// payInvoice pays through the gate, and says what came of it. After each pause it simply
// proposes the payment again, because the gate knows whether that is safe.
func payInvoice(ctx context.Context, invoice json.RawMessage) (string, error) {
	for {
		api, err := currentSession()
		if err != nil {
			return "", err
		}
		attempt, err := api.Propose(ctx, client.Action{Name: "pay", Arguments: invoice}, client.ProposeOptions{Rationale: "The invoice is due.", Claim: true})
		if err != nil {
			return "", err
		}
		switch attempt.Verdict {
		case client.VerdictRejected:
			return "I proposed it again, and the gate refused a second payment", nil
		case client.VerdictPermitted:
			status := sendToBank(ctx, invoice)
			if _, err := api.SendReceipt(ctx, attempt.Permit.ID, client.ReceiptInput{Status: status}); err != nil {
				return "", err
			}
			if status == client.ReceiptStatusSucceeded {
				return "paid, and the receipt is sent", nil
			}
			if status == client.ReceiptStatusFailed {
				return "", errors.New("the bank refused the payment")
			}
		case client.VerdictStopped:
		}
		answer, err := api.awaitPerson(ctx)
		if err != nil {
			return "", err
		}
		if answer.Kind == client.RecoveryDecline {
			return "not paid, because it was declined", nil
		}
	}
}

// sendToBank reports a failure only if the money cannot have moved.
func sendToBank(ctx context.Context, invoice json.RawMessage) client.ReceiptStatus {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv(envBank)+"/payments", bytes.NewReader(invoice))
	if err != nil {
		return client.ReceiptStatusFailed
	}
	response, err := (&http.Client{Timeout: bankTimeout}).Do(request)
	if err != nil {
		return client.ReceiptStatusUnknown
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusCreated:
		return client.ReceiptStatusSucceeded
	case http.StatusBadRequest:
		return client.ReceiptStatusFailed
	default:
		return client.ReceiptStatusUnknown
	}
}
