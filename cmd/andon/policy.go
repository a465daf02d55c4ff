package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func policyCommand() *cobra.Command {
	replay := replayCommand()
	cmd := &cobra.Command{Use: "policy COMMAND", Short: "See a policy's totals, or try a draft on recorded proposals", Example: replay.Example}
	cmd.AddCommand(replay, totalsCommand())
	return cmd
}

func replayCommand() *cobra.Command {
	var (
		input client.PolicyReplayInput
		since duration
	)
	replay := clientCommand(&cobra.Command{
		Use:   "replay FILE",
		Short: "List the recorded proposals that a draft would rule on differently",
		Long: `Try the policies of a draft definition on the proposals that its factory has recorded, and list
those that would get another ruling or effect. It changes nothing, and asks no guardian.`,
		Example: "  andon policy replay factory.yaml --policy payments --since 7d",
	}, func(ctx context.Context, c call) (err error) {
		if input.Definition, err = readDefinition(c); err != nil {
			return err
		}
		if since.Duration > 0 {
			input.Since = time.Now().Add(-since.Duration)
		}
		replayed, err := c.api.ReplayPolicy(ctx, input)
		if err != nil {
			return c.refuse(c.args[0], err)
		}
		return c.print(replayed, view.Replay(replayed))
	})
	replay.Flags().StringVar(&input.Policy, "policy", "", "only the proposals made under the policy of this `NAME`")
	replay.Flags().Var(&since, "since", "how far to look back, such as 12h or 7d (default all)")
	return replay
}

func totalsCommand() *cobra.Command {
	var factory, key string
	cmd := clientCommand(&cobra.Command{
		Use: "totals", Short: "Show how much of each total is used", Example: "  andon policy totals --key acme",
	}, func(ctx context.Context, c call) error {
		totals, err := view.ReadTotals(ctx, c.api, factory, key)
		if err != nil {
			return err
		}
		return c.print(totals, view.Totals(totals))
	})
	factoryFlag(cmd, &factory)
	cmd.Flags().StringVar(&key, "key", "", "for totals that have a key, show this `VALUE` of it (default the ten that have used most)")
	return cmd
}
