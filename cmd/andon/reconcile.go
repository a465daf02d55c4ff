package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func reconcileCommand() *cobra.Command {
	var (
		input        client.RunReconcileInput
		didNotHappen bool
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "reconcile RUN [PERMIT]",
		Short: "State whether an action of unknown outcome happened",
		Long: `State whether an action of unknown outcome happened. Find out first: the statement is signed
into the evidence, and after --did-not-happen the action may be done again. It resumes nothing.

PERMIT may be left out when the run has one unresolved dispatch. To correct a wrong statement, make
another with --corrects; run show --all prints that command. Both stay in the evidence.`,
		Example: `  andon run reconcile run_01… --happened --note "It is on the bank's statement."`,
		PreRunE: func(_ *cobra.Command, args []string) error {
			switch {
			case input.Happened == didNotHappen:
				return errors.New("give either --happened or --did-not-happen")
			case input.Corrects != "" && len(args) < 2:
				return errors.New("name the PERMIT whose statement is corrected")
			case strings.TrimSpace(input.Note) == "":
				return errors.New("say how you know, with --note")
			}
			return nil
		},
	}, func(ctx context.Context, c call) (err error) {
		input.RunID = c.args[0]
		if len(c.args) > 1 {
			input.PermitID = c.args[1]
		} else if input.PermitID, err = onlyDispatch(ctx, c.api, input.RunID); err != nil {
			return err
		}
		run, err := c.api.ReconcileRun(ctx, input)
		if err != nil {
			return err
		}
		return c.print(run, view.Reconciled(run))
	})
	cmd.Flags().BoolVar(&input.Happened, "happened", false, "the action happened")
	cmd.Flags().BoolVar(&didNotHappen, "did-not-happen", false, "the action definitely did not happen")
	cmd.Flags().StringVar(&input.Note, "note", "", "`TEXT` that says how you know")
	cmd.Flags().StringVar(&input.Corrects, "corrects", "", "the `ID` of the earlier statement that this one replaces")
	return cmd
}

// onlyDispatch returns the permit of a run's one unresolved dispatch.
func onlyDispatch(ctx context.Context, api *client.Client, runID string) (string, error) {
	run, err := api.Run(ctx, runID)
	if err != nil {
		return "", err
	}
	if n := len(run.UnresolvedDispatches); n != 1 {
		return "", fmt.Errorf("%s has %s; name a PERMIT from `andon run show %[1]s`", run.ID, view.Count(n, "unresolved action"))
	}
	return run.UnresolvedDispatches[0].ID, nil
}
