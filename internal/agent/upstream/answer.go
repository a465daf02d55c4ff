package upstream

import (
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/loop"
)

// receiptBytes is how much of an answer's text a receipt keeps.
const receiptBytes = 4096

// Outcome is what became of a call.
type Outcome string

// The outcomes.
const (
	// NotSent proves that nothing happened: none of the request left this process, or a remote
	// server turned away its credential or its session.
	NotSent Outcome = "NOT_SENT"
	// Succeeded is a result that is not an error.
	Succeeded Outcome = "SUCCEEDED"
	// Failed is the server's word that something went wrong, as a result or as a protocol error.
	// It does not say how far the tool got: its own request to a bank may have timed out.
	Failed Outcome = "FAILED"
	// Lost is a request that may have arrived, and got no answer that can be read.
	Lost Outcome = "LOST"
)

// Answer is the end of a call.
type Answer struct {
	Outcome Outcome
	// Result is the server's, or else an error result that says what happened. It is never nil.
	Result *mcp.CallToolResult

	// environ and arguments may give away secrets that the result repeats.
	environ   []string
	arguments json.RawMessage
}

// Secrets lists those in about the first bytes of the answer's text.
func (a Answer) Secrets(bytes int) []string {
	const straddling = 4096 // A secret that is cut in two may not be recognised.
	return secret.In(plaintext.Head(a.Text(), bytes+straddling), a.environ, a.arguments)
}

// Text returns the result's text parts, or else its structured content.
func (a Answer) Text() string {
	var parts []string
	for _, content := range a.Result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	if structured, ok := a.Result.StructuredContent.(json.RawMessage); ok && len(parts) == 0 {
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

// Receipt returns what the answer proves, with the start of its text. A FAILED receipt lets
// an action be tried again, so where doubtErrors is set, as it should be for an outside
// effect, an error from the server is UNKNOWN.
func (a Answer) Receipt(doubtErrors bool) client.ReceiptInput {
	status := client.ReceiptStatusUnknown
	switch {
	case a.Outcome == Succeeded:
		status = client.ReceiptStatusSucceeded
	case a.Outcome == NotSent, a.Outcome == Failed && !doubtErrors:
		status = client.ReceiptStatusFailed
	}
	text := a.Text()
	result, _ := json.Marshal(struct { // Strings always encode.
		Outcome   Outcome `json:"outcome"`
		Text      string  `json:"text"`
		Truncated bool    `json:"truncated,omitzero"`
	}{a.Outcome, plaintext.Head(text, receiptBytes), len(text) > receiptBytes})
	receipt := client.ReceiptInput{Status: status, Result: result, Secrets: a.Secrets(receiptBytes)}
	if len(text) > receiptBytes { // Progress may show only in the part that is cut off.
		receipt.Fingerprint = loop.Fingerprint(text)
	}
	return receipt
}
