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

var errBankSilent = errors.New("the bank did not say whether it has paid")

// payInvoice pays through the gate, and says what came of it. After a payment of unknown outcome
// it simply proposes it again, because the gate knows whether that is safe.
func payInvoice(ctx context.Context, invoice json.RawMessage) (string, error) {
	executor, err := client.WorkerExecutor(client.ExecutorConfig{})
	if err != nil {
		return "", err
	}
	proposal := client.ProposalInput{Action: client.Action{Name: "pay", Arguments: invoice}, Rationale: "The invoice is due."}
	for {
		_, err := executor.Do(ctx, proposal, func(ctx context.Context) (json.RawMessage, error) { return nil, sendToBank(ctx, invoice) })
		_, rejected := errors.AsType[*client.RejectedError](err)
		message, told := errors.AsType[*client.MessageError](err)
		switch {
		case err == nil:
			return "paid, and the receipt is sent", nil
		case rejected:
			return "I proposed it again, and the gate refused a second payment", nil
		case told && message.Declined():
			return "not paid, because it was declined", nil
		case !told && !errors.Is(err, errBankSilent):
			return "", err
		}
	}
}

// sendToBank says that the payment was not done only if the money cannot have moved.
func sendToBank(ctx context.Context, invoice json.RawMessage) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv(envBank)+"/payments", bytes.NewReader(invoice))
	if err != nil {
		return client.NotDone(err)
	}
	response, err := (&http.Client{Timeout: bankTimeout}).Do(request)
	if err != nil {
		return errBankSilent
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusCreated:
		return nil
	case http.StatusBadRequest:
		return client.NotDone(errors.New("the bank refused the payment"))
	default:
		return errBankSilent
	}
}
