package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func approveCommand() *cobra.Command {
	var input client.RunApproveInput
	cmd := clientCommand(&cobra.Command{
		Use:   "approve RUN",
		Short: "Let a paused run's held action through, once",
		Long: `Let a paused run's held action through, once.

An approval is of the action that you saw, so name that with --stop or --digest, which inbox and
run show print. With neither, this shows the action, approves nothing and exits 1.`,
		Example: "  andon run approve run_01… --stop stop_01…",
	}, func(ctx context.Context, c call) error {
		run, err := c.api.Run(ctx, c.args[0])
		if err != nil {
			return err
		}
		held := run.HeldProposal
		switch {
		case held == nil:
			return fmt.Errorf("%s is %s and holds no action for approval; see `andon run show %[1]s`", run.ID, run.Status)
		case input.StopID == "" && input.ActionDigest == "":
			return cmp.Or(c.print(run, view.Waiting(run)), errors.New("nothing was approved; read the action, then name it with --stop or --digest"))
		case input.ActionDigest != "" && input.ActionDigest != held.ActionDigest && strings.HasPrefix(held.ActionDigest, input.ActionDigest):
			return fmt.Errorf("nothing was approved, because that is only the start of the digest; `andon run show %s` prints all of it", run.ID)
		case input.ActionDigest != "" && input.ActionDigest != held.ActionDigest:
			return fmt.Errorf("nothing was approved, because the run holds an action with another digest; see `andon run show %s`", run.ID)
		}
		input.RunID, input.ActionDigest = run.ID, held.ActionDigest
		shown := run.StopContext
		if run, err = c.api.ApproveRun(ctx, input); err != nil {
			return err
		}
		if shown != nil && settle.StillWaits(run, shown.ID) {
			return c.print(run, view.ApprovedInPart(run, *held))
		}
		return c.print(run, view.Approved(run, *held))
	})
	stopFlag(cmd, &input.StopID)
	cmd.Flags().StringVar(&input.ActionDigest, "digest", "", "fail unless the held action has this `DIGEST`")
	return cmd
}
