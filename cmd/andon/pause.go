package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func pauseCommand() *cobra.Command {
	var all bool
	cmd := clientCommand(&cobra.Command{
		Use:   "pause [FACTORY]",
		Short: "Stop a factory, or everything, at once",
		Long: `Stop a factory, or everything, at once. Once this has returned, no action is permitted and no run is
handed out. An action that was already claimed may still finish. Running cards are superseded,
and start again after ` + "`andon resume`.",
		Example: `  andon pause --all
  andon pause acme`,
		PreRunE: func(_ *cobra.Command, args []string) error { return requireFactoryOrAll(args, all) },
	}, func(ctx context.Context, c call) error {
		if all {
			pause, err := c.api.PauseAll(ctx)
			if err != nil {
				return err
			}
			return c.print(pause, view.AllPaused(pause))
		}
		factory, err := c.api.PauseFactory(ctx, c.args[0])
		if err != nil {
			return err
		}
		return c.print(factory, view.FactoryPaused(factory))
	})
	cmd.Flags().BoolVar(&all, "all", false, "every factory, and those that are made meanwhile")
	return cmd
}

func requireFactoryOrAll(args []string, all bool) error {
	switch {
	case all && len(args) > 0:
		return usagef("give a factory or --all, not both")
	case !all && len(args) == 0:
		return usagef("missing FACTORY, or --all")
	}
	return nil
}

// endPause resumes the factory that the call names or, if it names none, everything.
func endPause(ctx context.Context, c call) error {
	if len(c.args) > 0 {
		factory, err := c.api.ResumeFactory(ctx, c.args[0])
		if err != nil {
			return err
		}
		return c.print(factory, view.FactoryResumed(factory))
	}
	if err := c.api.ResumeAll(ctx); err != nil {
		return err
	}
	factories, err := client.Collect(c.api.Factories(ctx))
	if err != nil {
		return err
	}
	return c.print(factories, view.AllResumed(factories))
}
