package client

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// DecisionFilter narrows decisions. Its zero value matches all.
type DecisionFilter struct {
	Factory      string           `json:"factory,omitzero"`
	WorkOrderID  string           `json:"workOrderId,omitzero"`
	CardID       string           `json:"cardId,omitzero"`
	RootCardID   string           `json:"rootCardId,omitzero"`
	Supervisor   string           `json:"supervisor,omitzero"`
	FailureClass []FailureClass   `json:"failureClass,omitzero"`
	Action       []DecisionAction `json:"action,omitzero"`
	Tier         []Tier           `json:"tier,omitzero"`
	Status       []DecisionStatus `json:"status,omitzero"`
	Since        time.Time        `json:"since,omitzero"`
	Until        time.Time        `json:"until,omitzero"`
	Person       string           `json:"person,omitzero"`
	// Search holds words, tickets' keys and IDs, all of which must match.
	Search string `json:"search,omitzero"`
}

// CardEscalateInput is a card to raise.
type CardEscalateInput struct {
	CardID string `json:"cardId"`
	Reason string `json:"reason"`
}

// DecisionResolveInput is a person's choice.
type DecisionResolveInput struct {
	DecisionID string         `json:"decisionId"`
	Action     DecisionAction `json:"action"`
	// Destination is "workflow/station", for an action that moves the card.
	Destination string `json:"destination,omitzero"`
	// Guidance is what the next run is told.
	Guidance string `json:"guidance,omitzero"`
	Reason   string `json:"reason,omitzero"`
}

// Decision returns a decision by its ID.
func (c *Client) Decision(ctx context.Context, id string) (Decision, error) {
	reply, err := getDecision(ctx, c.api, id)
	return found(reply.Decision, err, "decision", id)
}

// DecisionBrief returns the facts and options that a decision was made on. It is JSON null if nobody was asked.
func (c *Client) DecisionBrief(ctx context.Context, decisionID string) (json.RawMessage, error) {
	reply, err := getDecisionBrief(ctx, c.api, decisionID)
	decision, err := found(reply.Decision, err, "decision", decisionID)
	return decision.Brief, err
}

// Decisions lists decisions at every rung, oldest first.
func (c *Client) Decisions(ctx context.Context, filter DecisionFilter) iter.Seq2[Decision, error] {
	return largePages(func(first int, after string) ([]Decision, pagePlace, error) {
		reply, err := listDecisions(ctx, c.api, filter, first, after)
		return reply.Decisions.Nodes, reply.Decisions.PageInfo, err
	})
}

// EscalateCard raises a live card by hand, and returns the decision that this opens.
func (c *Client) EscalateCard(ctx context.Context, input CardEscalateInput) (Decision, error) {
	reply, err := cardEscalate(ctx, c.api, input)
	return reply.CardEscalate.Decision, err
}

// ResolveDecision settles an open decision with one of its options.
func (c *Client) ResolveDecision(ctx context.Context, input DecisionResolveInput) (Decision, error) {
	reply, err := decisionResolve(ctx, c.api, input)
	return reply.DecisionResolve.Decision, err
}

// RefreshDecision cancels a stale decision and returns the one that asks again.
func (c *Client) RefreshDecision(ctx context.Context, id string) (Decision, error) {
	reply, err := decisionRefresh(ctx, c.api, id)
	return reply.DecisionRefresh.Decision, err
}

// ScanAlertFilter narrows alerts. Its zero value matches all.
type ScanAlertFilter struct {
	Factory string `json:"factory,omitzero"`
	// Open picks only open alerts, or only resolved ones.
	Open  *bool     `json:"open,omitzero"`
	Since time.Time `json:"since,omitzero"`
}

// ScanAlerts lists what the scans found, oldest first.
func (c *Client) ScanAlerts(ctx context.Context, filter ScanAlertFilter) iter.Seq2[ScanAlert, error] {
	return pages(func(after string) ([]ScanAlert, pagePlace, error) {
		reply, err := listAlerts(ctx, c.api, filter, after)
		return reply.ScanAlerts.Nodes, reply.ScanAlerts.PageInfo, err
	})
}

// ScanFactory scans a factory now, and returns when the scan is done.
func (c *Client) ScanFactory(ctx context.Context, name string) (Factory, error) {
	reply, err := factoryScan(ctx, c.api, name)
	return reply.FactoryScan.Factory, err
}

// InboxFilter narrows the inbox. Its zero value matches all.
type InboxFilter struct {
	Factory string      `json:"factory,omitzero"`
	Kind    []InboxKind `json:"kind,omitzero"`
	// GroupKey is that of a group of like entries.
	GroupKey string `json:"groupKey,omitzero"`
	// Folded lists a group of three or more entries as its oldest alone.
	Folded bool `json:"folded,omitzero"`
	// Settled lists the entries that have been settled, in place of those that wait.
	Settled bool `json:"settled,omitzero"`
}

// Inbox lists everything that waits for a person, oldest first.
func (c *Client) Inbox(ctx context.Context, filter InboxFilter) iter.Seq2[InboxEntry, error] {
	return largePages(func(first int, after string) ([]InboxEntry, pagePlace, error) {
		reply, err := listInbox(ctx, c.api, filter, first, after)
		return reply.Inbox.Nodes, reply.Inbox.PageInfo, err
	})
}
