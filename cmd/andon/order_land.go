package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/landing"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/agent/worktree"
)

// repositoryCommand is a [clientCommand] that takes an order, and keys, and works in the repository around the working folder.
func repositoryCommand(cmd *cobra.Command, work func(context.Context, call, landing.Order) error) *cobra.Command {
	return clientCommand(cmd, func(ctx context.Context, c call) error {
		repository, err := worktree.Find(ctx, ".", os.Environ())
		if err != nil {
			return fmt.Errorf("run this in the repository that the worker was given with --worktree: %w", err)
		}
		return work(ctx, c, landing.Order{ID: c.args[0], Keys: c.args[1:], API: c.api, Repository: repository})
	})
}

func orderDiffCommand() *cobra.Command {
	var stat bool
	cmd := repositoryCommand(&cobra.Command{
		Use:   "diff ORDER [KEY...]",
		Short: "Show what each item changed: those named, or all",
		Long: `Show each item's own change under its key, without the commits of the items that it builds on.
Run it in the repository that the worker was given with --worktree.`,
		Example: "  andon order diff order_01… --stat\n  andon order diff order_01… login",
	}, func(ctx context.Context, c call, order landing.Order) error {
		return order.Diff(ctx, stat, func(change landing.Change) error { return c.print(change, view.Change(change)) })
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "count the changed lines of each file, in place of the patch")
	return cmd
}

func landCommand() *cobra.Command {
	var pullRequests bool
	cmd := repositoryCommand(&cobra.Command{
		Use:   "land ORDER [KEY...]",
		Short: "Merge finished items into the branch that is checked out: those named, or all",
		Long: `Merge finished items into the branch that is checked out, each after the items that it builds on.
An item that conflicts is named and left out, with those that build on it, and the command then
fails. Your uncommitted work is never touched. It is safe to run again, also while the order is open.`,
		Example: "  andon order land order_01…\n  andon order land order_01… login signup --pr",
	}, func(ctx context.Context, c call, order landing.Order) (err error) {
		var report landing.Report
		if pullRequests {
			report, err = order.OpenPullRequests(ctx, func(key string) { c.progress(view.Line("Opened a pull request for %s.", key)) })
		} else {
			report, err = order.Merge(ctx)
		}
		if err != nil && len(report.Items) == 0 {
			return err
		}
		if err := errors.Join(err, c.print(report, view.Landing(report))); err != nil {
			return err
		}
		left := len(slices.DeleteFunc(report.Items, func(outcome landing.Outcome) bool { return !outcome.Stuck() }))
		if len(order.Keys) > 0 {
			left += len(report.Unfinished)
		}
		if left > 0 {
			return fmt.Errorf("%s did not land", view.Count(left, "item"))
		}
		return nil
	})
	cmd.Flags().BoolVar(&pullRequests, "pr", false, "push each item and open a pull request through gh, in place of merging")
	return cmd
}

func dismissCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "dismiss ORDER",
		Short:   "Take an order's merge conflicts out of the inbox, leaving those items unmerged",
		Example: "  andon order dismiss order_01…",
	}, func(ctx context.Context, c call) error {
		if err := c.api.DismissConflicts(ctx, c.args[0]); err != nil {
			return err
		}
		return c.print(map[string]string{"orderId": c.args[0]}, "The conflicts are dismissed. Their branches stay, and can still be landed.\n")
	})
}

func cleanCommand() *cobra.Command {
	return repositoryCommand(&cobra.Command{
		Use:   "clean ORDER",
		Short: "Remove the worktrees and branches of the items that have landed",
		Long: `Remove the worktree and branch of each item that has ended and has nothing left to land. One with
uncommitted work, or with commits that your branch lacks, is kept. Ignored files go with their worktree.`,
		Example: "  andon order clean order_01…",
	}, func(ctx context.Context, c call, order landing.Order) error {
		workspaces, err := order.Clean(ctx)
		if err != nil && len(workspaces) == 0 {
			return err
		}
		return errors.Join(err, c.print(workspaces, view.Cleaned(workspaces)))
	})
}
