package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/cmd/andon/internal/tickets"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// placing holds the flags of `andon order FILE`.
type placing struct {
	tickets.Options
	caps capFlags
	wait bool
}

// placed is an order, which is nil if there was nothing to order, with how it is reported.
type placed struct {
	order *client.WorkOrder
	value any
	text  string
}

func placeCommand() *cobra.Command {
	var p placing
	cmd := clientCommand(&cobra.Command{
		Use:   "order FILE",
		Short: "Order work from a file, or steer an order",
		Long: `Order work. FILE, or standard input for -, holds tickets or an order.

Tickets are CSV from a spreadsheet or a tracker, or the output of gh issue list --json. The plainest
file has the columns key,title,description,depends on, of which only the title is needed. Tickets
that are closed or were ordered before are left out, so a backlog can be sent again as it grows.

An order is YAML or JSON with a factory, a goal and items, each with a key, a title and an intake,
and maybe input and dependsOn. It may also set budget, autonomy and idempotencyKey. Of the flags
for what is ordered, it takes none.`,
		Example: `  andon order tickets.csv --factory coding --max-cost 50
  gh issue list --limit 500 --json number,title,body | andon order - --factory coding
  andon order order.yaml --wait`,
	}, p.run)
	flags := cmd.Flags()
	flags.StringVar(&p.Factory, "factory", "", "order tickets from the factory of this `NAME`, if there are several")
	flags.StringVar(&p.Intake, "intake", "", "start tickets at this `WORKFLOW/STATION`, and not at the factory's first intake")
	flags.StringVar(&p.Goal, "goal", "", "say in a `TEXT` what the tickets are for")
	flags.StringSliceVar(&p.Again, "again", nil, "order the tickets with these `KEYS`, or all, although they were ordered before")
	flags.StringSliceVar(&p.Done, "done", nil, "take the tickets with these `KEYS` as closed, whether or not the file has them")
	flags.StringVar(&p.Backlog, "backlog", "", "keep the tickets under this `NAME`, apart from others with the same keys")
	flags.BoolVar(&p.wait, "wait", false, "follow the order to its end, and fail if it is cancelled")
	p.caps.add(cmd)
	return cmd
}

func (p *placing) run(ctx context.Context, c call) (err error) {
	var cursor string
	if p.wait {
		if cursor, err = c.api.FeedCursor(ctx); err != nil {
			return err
		}
	}
	result, err := parseFile(c.output, c.args[0], func(source []byte) (placed, error) {
		warnIfHeld(ctx, c)
		if tickets.Holds(c.args[0], source) {
			return p.placeTickets(ctx, c, source)
		}
		return placeOrderFile(ctx, c, source)
	})
	switch {
	case err != nil:
		return err
	case result.order == nil:
		return c.print(result.value, result.text)
	case p.wait:
		c.progress(result.text + view.Line("Placed %s. Following it; an interrupt leaves it running.", result.order.ID))
		return follow(ctx, c, *result.order, cursor)
	default:
		id := result.order.ID
		return c.print(result.value, view.Line("Placed %s. See how it goes with:", id)+view.Line("    andon order show %s", id)+result.text)
	}
}

func placeOrderFile(ctx context.Context, c call, source []byte) (placed, error) {
	// A variable such as ANDON_FACTORY is there for other commands, but a flag that did nothing would mislead.
	for _, name := range append([]string{"factory", "intake", "goal", "again", "done", "backlog"}, capFlagNames()...) {
		if _, isVariable := origin(c.cmd, name); c.cmd.Flags().Changed(name) && !isVariable {
			return placed{}, usagef("--%s is for tickets; an order in YAML or JSON says all of that itself", name)
		}
	}
	order, err := orderfile.Place(ctx, c.api, source)
	return placed{order: &order, value: order}, err
}

func (p *placing) placeTickets(ctx context.Context, c call, source []byte) (placed, error) {
	file, err := tickets.Read(source)
	if err != nil {
		return placed{}, err
	}
	if p.Factory == "" {
		if p.Factory, err = onlyFactory(ctx, c.api); err != nil {
			return placed{}, err
		}
	}
	from := filepath.Base(c.args[0])
	if from == "-" {
		from = "standard input"
	}
	p.Goal, p.Budget = cmp.Or(p.Goal, "Tickets from "+from), p.caps.over(nil)
	result, err := tickets.Order(ctx, c.api, file, p.Options)
	return placed{order: result.WorkOrder, value: result, text: view.Tickets(result)}, err
}

func onlyFactory(ctx context.Context, api *client.Client) (string, error) {
	var names []string
	for factory, err := range api.Factories(ctx) {
		if err != nil {
			return "", err
		}
		names = append(names, factory.Name)
	}
	switch len(names) {
	case 0:
		return "", errors.New("there is no factory yet; write one with `andon init`, then run `andon apply factory.yaml`")
	case 1:
		return names[0], nil
	default:
		return "", usagef("missing --factory: %s", strings.Join(names, ", "))
	}
}

// follow reports an order's events from a cursor on, and then how it ended.
func follow(ctx context.Context, c call, order client.WorkOrder, cursor string) error {
	options := client.WatchOptions{Factory: order.Factory.Name, After: cursor, OnDisconnect: c.reconnecting}
	err := view.Follow(ctx, c.api, order.ID, options, func(event client.FeedEvent) {
		c.progress(view.Event(event, time.Now()))
		if event.Entry != nil && event.Change == client.FeedChangeOpened && event.Entry.SettledAt == nil {
			c.progress(view.Commands(*event.Entry))
		}
	})
	if err != nil {
		return err
	}
	ended, err := view.ReadOrder(ctx, c.api, order.ID)
	if err != nil {
		return err
	}
	if err := c.print(ended, ended.Text()); err != nil || ended.Status == client.WorkOrderStatusCompleted {
		return err
	}
	return errors.New("the order was cancelled")
}
