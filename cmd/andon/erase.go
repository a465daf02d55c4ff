package main

import (
	"bufio"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func eraseCommand() *cobra.Command {
	var (
		orderID, runID string
		yes            bool
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "erase",
		Short: "Remove every text of a finished order or run, for good",
		Long: `Remove every text of a finished order or run, for good. It shows what will go, and asks first.

Names, figures, digests and signed events stay, so evidence still verifies. A run that is part of
an order is erased only with that order. It is safe to run again.`,
		Example: "  andon erase --order order_01…\n  andon erase --run run_01… --yes",
		PreRunE: func(*cobra.Command, []string) error {
			if (orderID == "") == (runID == "") {
				return errors.New("give one of --order and --run")
			}
			return nil
		},
	}, func(ctx context.Context, c call) error {
		work, err := view.ReadErasable(ctx, c.api, orderID, runID)
		if err != nil {
			return err
		}
		if !yes && !work.Done() {
			c.progress(work.Question())
			if err := c.confirmErasure(ctx); err != nil {
				return err
			}
		}
		if work.Erasure, err = eraseWork(ctx, c.api, orderID, runID); err != nil {
			return err
		}
		return c.print(work, work.Answer())
	})
	cmd.Flags().StringVar(&orderID, "order", "", "the order with this `ID`, with its items, cards, runs and decisions")
	cmd.Flags().StringVar(&runID, "run", "", "the run with this `ID`, if it has no order")
	cmd.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return cmd
}

func eraseWork(ctx context.Context, api *client.Client, orderID, runID string) (*client.Erasure, error) {
	if runID != "" {
		run, err := api.EraseRun(ctx, runID)
		return run.Erasure, err
	}
	order, err := api.EraseWorkOrder(ctx, orderID)
	return order.Erasure, err
}

// confirmErasure fails unless the next line of standard input is a yes.
func (c call) confirmErasure(ctx context.Context) error {
	answer, err := readLine(ctx, bufio.NewScanner(c.cmd.InOrStdin()))
	switch {
	case err != nil || isYes(answer):
		return err
	case answer == "":
		c.progress("\n")
		return errors.New("nothing was erased, since there was no answer; a script must pass --yes")
	default:
		return errors.New("nothing was erased")
	}
}
