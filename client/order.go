package client

import (
	"context"
	"encoding/json"
	"iter"
	"time"
)

// WorkOrderCreateInput is a new work order.
type WorkOrderCreateInput struct {
	Factory string               `json:"factory"`
	Goal    string               `json:"goal"`
	Items   []WorkOrderItemInput `json:"items"`
	Budget  *BudgetInput         `json:"budget,omitzero"`
	// Autonomy is the order's own cap on the planner.
	Autonomy Autonomy `json:"autonomy,omitzero"`
	// IdempotencyKey makes the request safe to send again.
	IdempotencyKey string `json:"idempotencyKey,omitzero"`
	// Labels are names to find it by.
	Labels []string `json:"labels,omitzero"`
}

// WorkOrderItemInput is one part of a new work order.
type WorkOrderItemInput struct {
	// Key is unique within the order.
	Key   string `json:"key"`
	Title string `json:"title"`
	// Intake is where its card starts, as "workflow/station".
	Intake string          `json:"intake"`
	Input  json.RawMessage `json:"input,omitzero"`
	// DependsOn holds the keys of the items that must be met first.
	DependsOn []string `json:"dependsOn,omitzero"`
	// BuildsOn holds the IDs of the met items of earlier orders that it depends on.
	BuildsOn []string `json:"buildsOn,omitzero"`
	// Ticket is its name across the factory's orders. The order fails with [CodeConflict]
	// unless exactly TimesOrdered items have that name already.
	Ticket       string `json:"ticket,omitzero"`
	TimesOrdered int    `json:"timesOrdered,omitzero"`
	// Labels are names to find it by.
	Labels []string `json:"labels,omitzero"`
}

// BudgetInput caps what an order may use. What is unset has no cap.
type BudgetInput struct {
	Runs   *int   `json:"runs,omitzero"`
	Steps  *int   `json:"steps,omitzero"`
	Tokens *int64 `json:"tokens,omitzero"`
	// Cost is a decimal, such as "12.50".
	Cost string `json:"cost,omitzero"`
	// Time is a duration, such as "90m" or "1d".
	Time string `json:"time,omitzero"`
}

// WorkOrderBudgetSetInput is an order's new budget.
type WorkOrderBudgetSetInput struct {
	WorkOrderID string `json:"workOrderId"`
	// Budget is nil to remove it.
	Budget *BudgetInput `json:"budget,omitzero"`
	// ExpectedVersion must be the order's budget version, if it is set.
	ExpectedVersion *int `json:"expectedVersion,omitzero"`
	// Retry also retries the cards that a spent budget has stopped.
	Retry bool `json:"retry,omitzero"`
}

// WorkOrderFilter narrows work orders. Its zero value matches all.
type WorkOrderFilter struct {
	Factory string            `json:"factory,omitzero"`
	Status  []WorkOrderStatus `json:"status,omitzero"`
	Since   time.Time         `json:"since,omitzero"`
	// EndedSince keeps those that completed or were cancelled then or later.
	EndedSince time.Time `json:"endedSince,omitzero"`
	Until      time.Time `json:"until,omitzero"`
	Person     string    `json:"person,omitzero"`
	Label      string    `json:"label,omitzero"`
	// Search holds words, tickets' keys and IDs, all of which must match.
	Search string `json:"search,omitzero"`
}

// WorkOrder returns a work order by its ID. [Client.WorkOrderItems] lists its items.
func (c *Client) WorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := getOrder(ctx, c.api, id)
	return found(reply.WorkOrder, err, "work order", id)
}

// WorkOrders lists work orders, oldest first.
func (c *Client) WorkOrders(ctx context.Context, filter WorkOrderFilter) iter.Seq2[WorkOrder, error] {
	return pages(func(after string) ([]WorkOrder, pagePlace, error) {
		reply, err := listOrders(ctx, c.api, filter, after)
		return reply.WorkOrders.Nodes, reply.WorkOrders.PageInfo, err
	})
}

// WorkOrderItems lists an order's items, each with its root card.
func (c *Client) WorkOrderItems(ctx context.Context, id string) iter.Seq2[WorkOrderItem, error] {
	return pages(func(after string) ([]WorkOrderItem, pagePlace, error) {
		reply, err := listItems(ctx, c.api, id, after)
		owner, err := found(reply.WorkOrder, err, "work order", id)
		return owner.Items.Nodes, owner.Items.PageInfo, err
	})
}

// CreateWorkOrder orders work. A faulty order is refused whole, with [Error.Faults].
func (c *Client) CreateWorkOrder(ctx context.Context, input WorkOrderCreateInput) (WorkOrder, error) {
	reply, err := workOrderCreate(ctx, c.api, input)
	return reply.WorkOrderCreate.WorkOrder, err
}

// PauseWorkOrder stops an order's work for now.
func (c *Client) PauseWorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := workOrderPause(ctx, c.api, id)
	return reply.WorkOrderPause.WorkOrder, err
}

// ResumeWorkOrder ends an order's pause.
func (c *Client) ResumeWorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := workOrderResume(ctx, c.api, id)
	return reply.WorkOrderResume.WorkOrder, err
}

// CancelWorkOrder ends an order for good.
func (c *Client) CancelWorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := workOrderCancel(ctx, c.api, id)
	return reply.WorkOrderCancel.WorkOrder, err
}

// ReplanWorkOrder asks the planner to cover what is unmet in a partially met order.
func (c *Client) ReplanWorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := workOrderReplan(ctx, c.api, id)
	return reply.WorkOrderReplan.WorkOrder, err
}

// SetWorkOrderBudget replaces an order's budget.
func (c *Client) SetWorkOrderBudget(ctx context.Context, input WorkOrderBudgetSetInput) (WorkOrder, error) {
	reply, err := workOrderBudgetSet(ctx, c.api, input)
	return reply.WorkOrderBudgetSet.WorkOrder, err
}

// AcceptItems accepts items that the planner proposed.
func (c *Client) AcceptItems(ctx context.Context, orderID string, itemIDs ...string) (WorkOrder, error) {
	reply, err := itemAccept(ctx, c.api, orderID, itemIDs)
	return reply.ItemAccept.WorkOrder, err
}

// RejectItems rejects items that the planner proposed.
func (c *Client) RejectItems(ctx context.Context, orderID string, itemIDs ...string) (WorkOrder, error) {
	reply, err := itemReject(ctx, c.api, orderID, itemIDs)
	return reply.ItemReject.WorkOrder, err
}
