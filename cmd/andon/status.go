package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
)

// duration is a flag that reads lengths of time as definitions do, days included.
type duration struct{ time.Duration }

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if d.Duration == 0 {
		return ""
	}
	return document.FormatDuration(d.Duration)
}

func (d *duration) Set(text string) (err error) {
	if d.Duration, err = document.ParseDuration(text); err == nil && d.Duration == 0 {
		return errors.New("must be longer than nothing")
	}
	return err
}

func factoryFlag(cmd *cobra.Command, factory *string) {
	cmd.Flags().StringVar(factory, "factory", "", "only the factory of this `NAME`")
}

// requireFactory keeps a misspelt name from passing for a factory in which nothing happens.
func requireFactory(ctx context.Context, c call, name string) error {
	if name == "" {
		return nil
	}
	_, err := c.api.Factory(ctx, name)
	return err
}

// warnIfHeld keeps a server on which no work can start from passing for a quiet one.
func warnIfHeld(ctx context.Context, c call) {
	warnIfRestored(ctx, c)
	if pause, err := c.api.AllPause(ctx); err == nil && pause != nil {
		c.progress(view.AllPaused(*pause))
	}
}

func warnIfRestored(ctx context.Context, c call) {
	// It is only a hint, and the command's own request says what else is wrong.
	if at, err := c.api.RestoredAt(ctx); err == nil && at != nil {
		c.progress("The database was restored. No work starts until an owner has run `andon resume` on the server's machine.\n")
	}
}

func statusCommand() *cobra.Command {
	var factory string
	since := duration{24 * time.Hour}
	cmd := clientCommand(&cobra.Command{
		Use:   "status",
		Short: "Show what needs a person, what each order has done and cost, and how each station did",
		Long: `Show what needs a person, what each order has done and cost, and how each station did. It covers
the open orders and the last day, or more if the newest order ended before that. Of many orders it shows
the latest, and --json lists them all.`,
		Example: "  andon status --since 12h",
	}, func(ctx context.Context, c call) (err error) {
		warnIfRestored(ctx, c)
		from := time.Now().Add(-since.Duration)
		if !c.cmd.Flags().Changed("since") {
			if from, err = view.BackToLastOrder(ctx, c.api, factory, from); err != nil {
				return err
			}
		}
		status, err := view.ReadStatus(ctx, c.api, factory, from, c.extent(false))
		if err != nil {
			return err
		}
		return c.print(status, status.Text())
	})
	cmd.Flags().Var(&since, "since", "how far to look back, such as 12h or 7d")
	factoryFlag(cmd, &factory)
	return cmd
}

func watchCommand() *cobra.Command {
	var (
		options client.WatchOptions
		feeds   []string
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "watch",
		Short: "Follow work as it happens",
		Long: `Follow feeds until interrupted, reconnecting without a gap if the server goes away. It follows
decisions, stops, alerts, cards and the inbox, unless --feed chooses among those, orders, runs and factories.
With --json each event is one line. Pass any event's cursor to --after to go on from there.`,
		Example: `  andon watch --factory acme
  andon watch --feed order,factory
  andon watch --json --after "$CURSOR"`,
	}, func(ctx context.Context, c call) (err error) {
		if err := requireFactory(ctx, c, options.Factory); err != nil {
			return err
		}
		if options.Feeds, err = feedsNamed(feeds); err != nil {
			return err
		}
		if options.After == "" {
			if options.After, err = c.api.FeedCursor(ctx); err != nil {
				return err
			}
		}
		c.progress(view.Line("Watching %s after cursor %s", c.api.URL(), options.After))
		options.OnDisconnect = c.reconnecting
		for event, err := range c.api.Watch(ctx, options) {
			if err == nil {
				err = c.print(event, view.Event(event, time.Now()))
			}
			if err != nil && ctx.Err() == nil {
				return fmt.Errorf("stopped watching: %w", err)
			}
		}
		return nil
	})
	factoryFlag(cmd, &options.Factory)
	cmd.Flags().StringVar(&options.After, "after", "", "start after this `CURSOR` instead of now")
	cmd.Flags().StringSliceVar(&feeds, "feed", nil, "follow these `FEEDS`: "+strings.Join(feedNames(), ", "))
	return cmd
}

const allFeeds = "all"

func feedNames() (names []string) {
	for _, feed := range client.Feeds() {
		names = append(names, string(feed))
	}
	return append(names, allFeeds)
}

func feedsNamed(names []string) (feeds []client.Feed, _ error) {
	for _, name := range names {
		switch {
		case name == allFeeds:
			feeds = append(feeds, client.Feeds()...)
		case slices.Contains(feedNames(), name):
			feeds = append(feeds, client.Feed(name))
		default:
			return nil, fmt.Errorf("there is no feed %.40q; choose from %s", name, strings.Join(feedNames(), ", "))
		}
	}
	return feeds, nil
}

func (c call) reconnecting(cause error) { c.progress(view.Line("%s; reconnecting", cause)) }
