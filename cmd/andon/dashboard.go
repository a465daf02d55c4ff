package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
)

func dashboardCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "dashboard",
		Short:   "Print a link that signs you in to the dashboard",
		Long:    "Print a link that signs one browser in to the dashboard as you. It works once, within 30 minutes.",
		Example: "  andon dashboard",
	}, func(ctx context.Context, c call) error {
		link, err := c.api.SignInLink(ctx)
		if err != nil {
			return err
		}
		return c.print(link, view.Line("%s", link.URL))
	})
}
