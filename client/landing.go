package client

import (
	"context"
	"iter"
)

// CommitsInput is a change in a git repository, by full commit IDs.
type CommitsInput struct {
	// Base is the commit that the work started from, and Tip its last.
	Base string `json:"base"`
	Tip  string `json:"tip"`
}

// LandingInput is what came of merging one finished item.
type LandingInput struct {
	ItemID string        `json:"itemId"`
	Status LandingStatus `json:"status"`
	// Branch is the one that it was to be merged into.
	Branch string `json:"branch,omitzero"`
	// Commit is the full ID of the commit that merged it.
	Commit string `json:"commit,omitzero"`
	// URL is the address of its pull request.
	URL string `json:"url,omitzero"`
	// Files are those that conflict.
	Files []string `json:"files,omitzero"`
	// BlockedBy has the keys of the conflicting items that it waits for.
	BlockedBy []string `json:"blockedBy,omitzero"`
}

// LandingRecordInput is what came of merging items of one order.
type LandingRecordInput struct {
	WorkOrderID string         `json:"workOrderId"`
	Landings    []LandingInput `json:"landings"`
}

// Dependencies returns the finished items that a run's piece of work builds on, with their artifacts.
// The run's credential may read them.
func (c *Client) Dependencies(ctx context.Context, runID string) ([]Dependency, error) {
	reply, err := getDependencies(ctx, c.api, runID)
	run, err := found(reply.Run, err, "run", runID)
	card, err := found(run.Card, err, "card for run", runID)
	return card.Dependencies, err
}

// WorkOrderChanges lists an order's items, each with its commits and its landing.
func (c *Client) WorkOrderChanges(ctx context.Context, id string) iter.Seq2[ItemChange, error] {
	return pages(func(after string) ([]ItemChange, pagePlace, error) {
		reply, err := listChanges(ctx, c.api, id, after)
		owner, err := found(reply.WorkOrder, err, "work order", id)
		return owner.Items.Nodes, owner.Items.PageInfo, err
	})
}

// RecordLandings tells the server what came of merging finished items. It is safe to send again.
func (c *Client) RecordLandings(ctx context.Context, input LandingRecordInput) error {
	_, err := landingRecord(ctx, c.api, input)
	return err
}

// DismissConflicts takes an order's merge conflicts out of the inbox.
func (c *Client) DismissConflicts(ctx context.Context, orderID string) error {
	_, err := landingDismiss(ctx, c.api, orderID)
	return err
}
