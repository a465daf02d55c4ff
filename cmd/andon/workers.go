package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
)

func workersCommand() *cobra.Command {
	var factory string
	cmd := clientCommand(&cobra.Command{
		Use:     "workers",
		Short:   "List the workers and their queues, with when each was last seen",
		Example: "  andon workers --factory acme",
	}, func(ctx context.Context, c call) error {
		workers, err := view.ReadWorkers(ctx, c.api, factory)
		if err != nil {
			return err
		}
		return c.print(workers, view.Workers(workers, time.Now()))
	})
	cmd.Flags().StringVar(&factory, "factory", "", "only those of the factory with this `NAME`")
	return cmd
}
