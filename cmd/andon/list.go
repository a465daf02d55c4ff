package main

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// listFlags are those that every list has.
type listFlags struct {
	factory, person string
	statuses        []string
	since, until    moment
	limit           int
}

func (f *listFlags) addTo(cmd *cobra.Command, person string) {
	factoryFlag(cmd, &f.factory)
	cmd.Flags().StringVar(&f.person, "person", "", person)
	cmd.Flags().StringSliceVar(&f.statuses, "status", nil, "only those in this `STATUS`; repeat it for several")
	cmd.Flags().Var(&f.since, "since", "only those made since then: "+momentForms)
	cmd.Flags().Var(&f.until, "until", "only those made before then, written like --since")
	cmd.Flags().IntVar(&f.limit, "limit", 20, "list at most `N`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if endsTooSoon(f.since, f.until) {
			return errEmptyPeriod
		}
		return nil
	}
}

func orderListCommand() *cobra.Command {
	var flags listFlags
	var label string
	cmd := clientCommand(&cobra.Command{
		Use: "list [WORD...]", Short: "List the latest orders, or those with some words, a ticket's key or an ID",
		Example: "  andon order list refund northwind --since 7d",
	}, func(ctx context.Context, c call) error {
		statuses, err := statusesOf(flags.statuses, client.WorkOrderStatusValues())
		if err != nil {
			return err
		}
		return printLatest(ctx, c, flags, view.OrderList, c.api.LatestWorkOrders(ctx, client.WorkOrderFilter{
			Factory: flags.factory, Status: statuses, Since: flags.since.Time, Until: flags.until.Time,
			Person: flags.person, Label: label, Search: strings.Join(c.args, " "),
		}))
	})
	flags.addTo(cmd, "only those placed by the person or token of this `NAME`")
	cmd.Flags().StringVar(&label, "label", "", "only those with this `LABEL` on them or on an item")
	return cmd
}

func runListCommand() *cobra.Command {
	var flags listFlags
	cmd := clientCommand(&cobra.Command{
		Use: "list [WORD...]", Short: "List the latest runs, or those with some words, a ticket's key or the ID of an order or card",
		Example: "  andon run list ACME-12 --status failed",
	}, func(ctx context.Context, c call) error {
		statuses, err := statusesOf(flags.statuses, client.RunStatusValues())
		if err != nil {
			return err
		}
		return printLatest(ctx, c, flags, view.RunList, c.api.LatestRuns(ctx, client.RunFilter{
			Factory: flags.factory, Status: statuses, Since: flags.since.Time, Until: flags.until.Time,
			Person: flags.person, Search: strings.Join(c.args, " "),
		}))
	})
	flags.addTo(cmd, "only those ordered or started by the person of this `NAME`")
	return cmd
}

func statusesOf[T ~string](given []string, valid []T) (statuses []T, err error) {
	for _, text := range given {
		status := T(strings.ToUpper(text))
		if !slices.Contains(valid, status) {
			return nil, usagef("there is no status %q; use one of %s", text, strings.ToLower(strings.Trim(fmt.Sprint(valid), "[]")))
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func printLatest[T any](ctx context.Context, c call, flags listFlags, text func([]T) string, list iter.Seq2[T, error]) error {
	if flags.limit < 1 {
		return usagef("--limit must be at least 1")
	}
	if err := requireFactory(ctx, c, flags.factory); err != nil {
		return err
	}
	shown := []T{}
	for node, err := range list {
		if err != nil {
			return err
		}
		if len(shown) == flags.limit {
			err := c.print(shown, text(shown))
			c.progress("There are older ones. Raise --limit, or narrow the list.\n")
			return err
		}
		shown = append(shown, node)
	}
	return c.print(shown, text(shown))
}
