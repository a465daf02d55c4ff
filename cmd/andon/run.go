package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func runCommand() *cobra.Command {
	var (
		stopID string
		all    bool
	)
	show := clientCommand(&cobra.Command{
		Use: "show RUN", Short: "Show a run, its latest attempts, why it stopped and how to recover it", Example: "  andon run show run_01…",
	}, func(ctx context.Context, c call) error {
		run, err := view.ReadRun(ctx, c.api, c.args[0], c.extent(all))
		if err != nil {
			return err
		}
		return c.print(run, run.Text())
	})
	show.Flags().BoolVar(&all, "all", false, "show every attempt, as --json does")
	retry := clientCommand(&cobra.Command{
		Use: "retry RUN", Short: "Resume a paused run whose stop allows a retry", Example: "  andon run retry run_01…",
	}, func(ctx context.Context, c call) error {
		return c.printRunStatus(c.api.RetryRun(ctx, client.RunRetryInput{RunID: c.args[0], StopID: stopID}))
	})
	clarify := clientCommand(&cobra.Command{
		Use: "clarify RUN MESSAGE", Short: "Answer a paused run's question or refusal, and resume it", Example: `  andon run clarify run_01… "Use the second quarter's figures."`,
	}, func(ctx context.Context, c call) error {
		return c.printRunStatus(c.api.ClarifyRun(ctx, client.RunMessageInput{RunID: c.args[0], Message: c.args[1], StopID: stopID}))
	})
	decline := clientCommand(&cobra.Command{
		Use: "decline RUN MESSAGE", Short: "Resume a paused run without approving its held action", Example: `  andon run decline run_01… "We dispute this invoice."`,
	}, func(ctx context.Context, c call) error {
		return c.printRunStatus(c.api.DeclineRun(ctx, client.RunMessageInput{RunID: c.args[0], Message: c.args[1], StopID: stopID}))
	})
	revoke := clientCommand(&cobra.Command{
		Use: "revoke RUN", Short: "End a run, and hand its card to a person", Example: "  andon run revoke run_01…",
	}, func(ctx context.Context, c call) error {
		return c.printRunStatus(c.api.RevokeRun(ctx, c.args[0]))
	})
	for _, recovery := range []*cobra.Command{retry, clarify, decline} {
		stopFlag(recovery, &stopID)
	}

	cmd := &cobra.Command{Use: "run COMMAND", Short: "Inspect and recover runs", Example: show.Example}
	cmd.AddCommand(show, runListCommand(), logsCommand(), retry, clarify, approveCommand(), decline, reconcileCommand(), revoke)
	return cmd
}

func stopFlag(cmd *cobra.Command, stopID *string) {
	cmd.Flags().StringVar(stopID, "stop", "", "fail unless the stop of this `ID` is still the current one")
}

func (c call) printRunStatus(run client.Run, err error) error {
	if err != nil {
		return err
	}
	return c.print(run, view.Waiting(run))
}
