package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func inboxCommand() *cobra.Command {
	var (
		filter client.InboxFilter
		all    bool
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "inbox",
		Short: "List what waits for a person, with the commands that settle it",
		Long: `List what waits for a person, with the commands that settle it. Of three or more like entries it
shows the oldest, and the command that shows and settles them together. --json lists every entry.`,
		Example: "  andon inbox --factory acme",
	}, func(ctx context.Context, c call) error {
		if err := requireFactory(ctx, c, filter.Factory); err != nil {
			return err
		}
		warnIfHeld(ctx, c)
		filter.Folded = !all && !c.json
		entries, err := client.Collect(c.api.Inbox(ctx, filter))
		if err != nil {
			return err
		}
		return c.print(entries, view.Inbox(entries))
	})
	factoryFlag(cmd, &filter.Factory)
	cmd.Flags().BoolVar(&all, "all", false, "show each of a group's entries, and not only its oldest")
	return cmd
}
