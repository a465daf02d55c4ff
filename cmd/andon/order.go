package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func orderCommand() *cobra.Command {
	cmd := placeCommand()
	cmd.AddCommand(
		clientCommand(&cobra.Command{
			Use: "show ORDER", Short: "Show what an order has done and cost, and what needs a person, item by item", Example: "  andon order show order_01…",
		}, func(ctx context.Context, c call) error { return showOrder(ctx, c, c.args[0]) }),
		orderListCommand(),
		orderDiffCommand(), landCommand(), dismissCommand(), cleanCommand(),
		budgetCommand(),
		steerCommand("pause", "Stop an order's work for now", (*client.Client).PauseWorkOrder),
		steerCommand("resume", "End an order's pause", (*client.Client).ResumeWorkOrder),
		steerCommand("cancel", "End an order for good, dropping its cards", (*client.Client).CancelWorkOrder),
		proposalCommand("accept", "Accept the planner's proposed items: those named, or all", (*client.Client).AcceptItems),
		proposalCommand("reject", "Reject the planner's proposed items: those named, or all", (*client.Client).RejectItems),
	)
	return cmd
}

func showOrder(ctx context.Context, c call, id string) error {
	order, err := view.ReadOrder(ctx, c.api, id)
	if err != nil {
		return err
	}
	return c.print(order, order.Text())
}

func steerCommand(name, short string, steer func(*client.Client, context.Context, string) (client.WorkOrder, error)) *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: name + " ORDER", Short: short, Example: "  andon order " + name + " order_01…",
	}, func(ctx context.Context, c call) error {
		order, err := steer(c.api, ctx, c.args[0])
		if err != nil {
			return err
		}
		return c.print(order, view.Line("%s is %s.", order.ID, order.Status))
	})
}

func proposalCommand(name, short string, answer func(*client.Client, context.Context, string, ...string) (client.WorkOrder, error)) *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: name + " ORDER [KEY...]", Short: short, Example: "  andon order " + name + " order_01…",
	}, func(ctx context.Context, c call) error {
		items, err := view.ProposedItems(ctx, c.api, c.args[0], c.args[1:])
		if err != nil {
			return err
		}
		if _, err := answer(c.api, ctx, c.args[0], items...); err != nil {
			return err
		}
		return showOrder(ctx, c, c.args[0])
	})
}

func replanCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "replan ORDER",
		Short:   "Ask the planner to cover what is unmet in an order",
		Long:    "Ask the planner to cover what is unmet in an order that has a finished item, and wait for its answer.",
		Example: "  andon replan order_01…",
	}, func(ctx context.Context, c call) error {
		order, err := c.api.ReplanWorkOrder(ctx, c.args[0])
		if err != nil {
			return err
		}
		c.progress("Waiting for the planner.\n")
		replan, err := view.AwaitReplan(ctx, c.api, order)
		if err != nil {
			return err
		}
		if replan.Status != client.ReplanStatusPlanned {
			return errors.New("the replan added nothing: " + replan.Reason)
		}
		return showOrder(ctx, c, order.ID)
	})
}
