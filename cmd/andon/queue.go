package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func queueCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "queue COMMAND", Short: "List queues, and resume one that is held", Example: "  andon queue list"}
	cmd.AddCommand(queueListCommand(), queueResumeCommand())
	return cmd
}

func queueListCommand() *cobra.Command {
	var factory string
	cmd := clientCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the queues, with the cause of each that is held",
		Example: "  andon queue list --factory acme",
	}, func(ctx context.Context, c call) error {
		queues, err := view.ReadQueues(ctx, c.api, factory)
		if err != nil {
			return err
		}
		return c.print(queues, view.Queues(queues))
	})
	cmd.Flags().StringVar(&factory, "factory", "", "only those of the factory with this `NAME`")
	return cmd
}

func queueResumeCommand() *cobra.Command {
	var factory string
	cmd := clientCommand(&cobra.Command{
		Use:     "resume QUEUE",
		Short:   "End a queue's hold now",
		Long:    "End a queue's hold now, without waiting for its next try. If the cause is still there, the queue is held again.",
		Example: "  andon queue resume coder",
	}, func(ctx context.Context, c call) (err error) {
		if factory == "" {
			if factory, err = factoryOfQueue(ctx, c.api, c.args[0]); err != nil {
				return err
			}
		}
		queue, err := c.api.ResumeQueue(ctx, factory, c.args[0])
		if err != nil {
			return err
		}
		return c.print(queue, view.Queues([]view.Queue{{Factory: factory, Queue: queue}}))
	})
	cmd.Flags().StringVar(&factory, "factory", "", "the `NAME` of its factory, if several hold a queue of that name")
	return cmd
}

// factoryOfQueue finds the one factory in which a queue is held.
func factoryOfQueue(ctx context.Context, api *client.Client, name string) (string, error) {
	queues, err := view.ReadQueues(ctx, api, "")
	if err != nil {
		return "", err
	}
	var holding []string
	for _, queue := range queues {
		if queue.Name == name && (queue.Hold != nil || queue.CapHold != nil) {
			holding = append(holding, queue.Factory)
		}
	}
	switch {
	case len(holding) == 1:
		return holding[0], nil
	case len(holding) > 1:
		return "", fmt.Errorf("the queue %s is held in %s; choose one with --factory", name, strings.Join(holding, " and "))
	case slices.ContainsFunc(queues, func(queue view.Queue) bool { return queue.Name == name }):
		return "", fmt.Errorf("the queue %s is not held", name)
	default:
		return "", fmt.Errorf("no factory has the queue %.80q; `andon queue list` shows them all", name)
	}
}
