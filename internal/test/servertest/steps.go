package servertest

import (
	"encoding/json"
	"testing"

	"github.com/andon/andon/client"
)

// These are steps that many tests take, and that must succeed. None of them runs the jobs.

// Holder is a token, and a client that shows it.
type Holder struct {
	*client.Client
	ID, Secret string
}

// MakeToken has maker make a token.
func MakeToken(t *testing.T, maker *client.Client, name string, role client.TokenRole, factories ...string) Holder {
	t.Helper()
	made := Must(maker.CreateToken(t.Context(), client.TokenCreateInput{Name: name, Role: role, Factories: factories}))(t)
	return Holder{Client: maker.WithToken(made.Secret), ID: made.Token.ID, Secret: made.Secret}
}

// Replicas returns an owner's client of each of two replicas. SQLite serves one, which then stands for both.
func (w *World) Replicas() [2]*client.Client {
	w.t.Helper()
	both := [2]*client.Client{w.Client, w.Client}
	if w.Deployment.Redis != nil {
		_, both[1] = w.Replica()
	}
	return both
}

// Order reads an order.
func (w *World) Order(id string) client.WorkOrder {
	w.t.Helper()
	return Must(w.WorkOrder(w.t.Context(), id))(w.t)
}

// Edit gives a card a title, and an input as JSON. Either is kept if it is "".
func (w *World) Edit(cardID, title, input string) client.Card {
	w.t.Helper()
	change := client.CardEditInput{CardID: cardID, Title: title}
	if input != "" {
		change.Input = json.RawMessage(input)
	}
	return Must(w.EditCard(w.t.Context(), change))(w.t)
}

// Remember sets a memory note.
func (w *World) Remember(name, text string) client.Memory {
	w.t.Helper()
	return Must(w.SetMemory(w.t.Context(), client.MemorySetInput{Factory: w.Factory, Name: name, Text: text}))(w.t)
}

// Ask pauses the run with a question, and returns the stop's ID.
func (h *Held) Ask(question string) string {
	h.w.t.Helper()
	return Must(h.As.AskForClarification(h.w.t.Context(), question))(h.w.t).StopContext.ID
}

// Clarify answers the run's question as a person, and attaches.
func (h *Held) Clarify(message string) client.Run {
	h.w.t.Helper()
	Must(h.w.ClarifyRun(h.w.t.Context(), client.RunMessageInput{RunID: h.ID, Message: message}))(h.w.t)
	return h.Attach()
}

// Attach takes a new credential for a run that has been recovered.
func (h *Held) Attach() client.Run {
	h.w.t.Helper()
	lease := Must(h.w.AttachRun(h.w.t.Context(), client.RunAttachInput{RunID: h.ID}))(h.w.t)
	h.As, h.Credential = h.w.WithToken(lease.Credential), lease.Credential
	return *lease.Run
}

// Begin proposes an action, and claims its permit at once if it gets one.
func (h *Held) Begin(action client.Action) client.Answer {
	h.w.t.Helper()
	return Must(h.As.Propose(h.w.t.Context(), action, client.ProposeOptions{Claim: true}))(h.w.t)
}

// Report sends the receipt of an action that was begun.
func (h *Held) Report(begun client.Answer, status client.ReceiptStatus) {
	h.w.t.Helper()
	Must(h.As.SendReceipt(h.w.t.Context(), begun.Permit.ID, client.ReceiptInput{Status: status}))(h.w.t)
}
