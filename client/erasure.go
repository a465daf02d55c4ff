package client

import "context"

// WorkOrderErasurePlan says what [Client.EraseWorkOrder] would erase, or is refused as that would be.
func (c *Client) WorkOrderErasurePlan(ctx context.Context, id string) (ErasurePlan, error) {
	reply, err := getOrderErasurePlan(ctx, c.api, id)
	return reply.WorkOrderErasurePlan, err
}

// RunErasurePlan says what [Client.EraseRun] would erase, or is refused as that would be.
func (c *Client) RunErasurePlan(ctx context.Context, id string) (ErasurePlan, error) {
	reply, err := getRunErasurePlan(ctx, c.api, id)
	return reply.RunErasurePlan, err
}

// EraseWorkOrder removes for good every text of an order that has ended, and of the orders that continue it. It is safe to call again.
func (c *Client) EraseWorkOrder(ctx context.Context, id string) (WorkOrder, error) {
	reply, err := workOrderErase(ctx, c.api, id)
	return reply.WorkOrderErase.WorkOrder, err
}

// EraseRun removes for good every text of a run that has ended, and has no order. It is safe to call again.
func (c *Client) EraseRun(ctx context.Context, id string) (Run, error) {
	reply, err := runErase(ctx, c.api, id)
	return reply.RunErase.Run, err
}
