package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func orderCommand() *cobra.Command {
	var wait bool
	cmd := clientCommand(&cobra.Command{
		Use:   "order FILE",
		Short: "Order work from a file, or steer an order",
		Long: `Order work. FILE is YAML or JSON with a factory, a goal and items, each with a key, a title and
an intake, and maybe input and dependsOn. It may also set budget, autonomy and idempotencyKey.`,
		Example: "  andon order order.yaml --wait",
	}, func(ctx context.Context, c call) error {
		if wait {
			return placeAndFollow(ctx, c)
		}
		order, err := place(ctx, c)
		if err != nil {
			return err
		}
		return c.print(order, view.Line("Placed %s. See how it goes with:", order.ID)+view.Line("    andon order show %s", order.ID))
	})
	cmd.Flags().BoolVar(&wait, "wait", false, "follow the order to its end, and fail if it is cancelled")
	cmd.AddCommand(
		clientCommand(&cobra.Command{
			Use: "show ORDER", Short: "Show an order's items, live cards and replans", Example: "  andon order show order_01…",
		}, func(ctx context.Context, c call) error { return showOrder(ctx, c, c.args[0]) }),
		steerCommand("pause", "Stop an order's work for now", (*client.Client).PauseWorkOrder),
		steerCommand("resume", "End an order's pause", (*client.Client).ResumeWorkOrder),
		steerCommand("cancel", "End an order for good, dropping its cards", (*client.Client).CancelWorkOrder),
		proposalCommand("accept", "Accept the planner's proposed items: those named, or all", (*client.Client).AcceptItems),
		proposalCommand("reject", "Reject the planner's proposed items: those named, or all", (*client.Client).RejectItems),
	)
	return cmd
}

func place(ctx context.Context, c call) (client.WorkOrder, error) {
	return parseFile(c.output, c.args[0], func(source []byte) (client.WorkOrder, error) {
		warnIfHeld(ctx, c)
		return orderfile.Place(ctx, c.api, source)
	})
}

func placeAndFollow(ctx context.Context, c call) error {
	cursor, err := c.api.FeedCursor(ctx)
	if err != nil {
		return err
	}
	order, err := place(ctx, c)
	if err != nil {
		return err
	}
	c.progress(view.Line("Placed %s. Following it; an interrupt leaves it running.", order.ID))
	options := client.WatchOptions{Factory: order.Factory.Name, After: cursor, OnDisconnect: c.reconnecting}
	err = view.Follow(ctx, c.api, order.ID, options, func(event client.FeedEvent) {
		c.progress(view.Event(event, time.Now()))
		if event.Entry != nil && event.Change == client.FeedChangeOpened && event.Entry.SettledAt == nil {
			c.progress(view.Commands(*event.Entry))
		}
	})
	if err != nil {
		return err
	}
	ended, err := view.ReadOrder(ctx, c.api, order.ID)
	if err != nil {
		return err
	}
	if err := c.print(ended, ended.Text()); err != nil || ended.Status == client.WorkOrderStatusCompleted {
		return err
	}
	return errors.New("the order was cancelled")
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
