package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func decideCommand() *cobra.Command {
	var (
		input   client.DecisionResolveInput
		refresh bool
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "decide DECISION [ACTION] [DESTINATION]",
		Short: "Show a decision's options, or settle it",
		Long: `With an ID alone, show a decision and the options that are open. With an action, settle it.
Letter case does not matter, and DESTINATION may be left out when only one is on offer.
The command settle does the same for a group of like decisions.`,
		Example: `  andon decide decision_01…
  andon decide decision_01… retry --guidance "Use the staging database."
  andon decide decision_01… reroute hotfix/triage --reason "It blocks the release."`,
		ValidArgsFunction: completeArgument(1, client.DecisionActionValues()),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			switch {
			case len(args) > 1 && refresh:
				return errors.New("give an ACTION or --refresh, not both")
			case len(args) > 1:
				input.Action, err = keyword("action", args[1], client.DecisionActionValues())
			case input.Guidance != "" || input.Reason != "":
				return errors.New("--guidance and --reason need an ACTION")
			}
			return err
		},
	}, func(ctx context.Context, c call) error {
		decision, err := c.api.Decision(ctx, c.args[0])
		if err != nil {
			return err
		}
		switch {
		case refresh:
			decision, err = c.api.RefreshDecision(ctx, decision.ID)
		case input.Action != "":
			input.DecisionID = decision.ID
			input.Destination = settle.Destination(decision.Options, input.Action, strings.Join(c.args[2:], ""))
			decision, err = c.api.ResolveDecision(ctx, input)
		}
		if err != nil {
			return err
		}
		return c.print(decision, view.Decision(decision))
	})
	decisionFlags(cmd, &input.Guidance, &input.Reason)
	cmd.Flags().BoolVar(&refresh, "refresh", false, "cancel a stale decision and ask its rung again")
	return cmd
}

func decisionFlags(cmd *cobra.Command, guidance, reason *string) {
	cmd.Flags().StringVar(guidance, "guidance", "", "`TEXT` that the next run is told")
	cmd.Flags().StringVar(reason, "reason", "", "`TEXT` that says why, for the record")
}
