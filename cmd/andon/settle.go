package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/plaintext"
)

func settleCommand() *cobra.Command {
	var (
		request settle.Request
		seen    string
		except  []string
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "settle GROUP [ACTION] [DESTINATION]",
		Short: "Show a group of like inbox entries, or settle them together",
		Long: `With a group alone, as inbox prints it, show its entries and the choices that are open. With an action,
show each entry, ask which to leave out, and settle the rest. An entry that arrives or changes after
it was shown is never settled with them.

Without a terminal, save the entries with --json, keep those that you mean, and pass them to --seen.`,
		Example: `  andon settle group_3f… approve
  andon settle group_3f… retry --guidance "Use the staging database."
  andon settle group_3f… --json > seen.json && andon settle group_3f… approve --seen seen.json`,
		ValidArgsFunction: completeArgument(1, settle.Actions()),
		PreRunE:           func(_ *cobra.Command, args []string) error { return readChoice(&request, args[1:]) },
	}, func(ctx context.Context, c call) error {
		entries, err := c.groupEntries(ctx, seen)
		if err != nil {
			return err
		}
		if entries, err = leaveOut(entries, except); err != nil {
			return err
		}
		if request.Action == "" {
			return c.print(entries, view.Group(entries))
		}
		if err := checkRequest(request, entries); err != nil {
			return err
		}
		if seen == "" {
			if entries, err = c.confirmEntries(ctx, entries, request.Choice); err != nil {
				return err
			}
		}
		results := settle.Each(ctx, c.api, entries, request)
		return cmp.Or(c.print(results, view.Settled(results, request.Action)), unsettled(results))
	})
	cmd.Flags().StringVar(&request.Message, "message", "", "`TEXT` that each run is told, with decline or clarify")
	decisionFlags(cmd, &request.Guidance, &request.Reason)
	cmd.Flags().StringSliceVar(&except, "except", nil, "leave out the entry, run or decision with this `ID`; may be repeated")
	cmd.Flags().StringVar(&seen, "seen", "", "ask nothing, and settle the group's entries as this `FILE` from --json has them; - is standard input")
	return cmd
}

func readChoice(request *settle.Request, args []string) (err error) {
	if len(args) == 0 {
		if *request != (settle.Request{}) {
			return errors.New("--message, --guidance and --reason need an ACTION")
		}
		return nil
	}
	if request.Action, err = keyword("action", args[0], settle.Actions()); err != nil {
		return err
	}
	request.Destination = strings.Join(args[1:], "")
	switch takes := request.Action.TakesMessage(); {
	case takes && strings.TrimSpace(request.Message) == "":
		return fmt.Errorf("%s needs --message, which each run is told", args[0])
	case !takes && request.Message != "":
		return errors.New("--message goes with decline or clarify")
	}
	return nil
}

// groupEntries reads the entries of the call's group from a file, or else from the server.
func (c call) groupEntries(ctx context.Context, path string) (entries []client.InboxEntry, err error) {
	key := c.args[0]
	if !strings.HasPrefix(key, "group_") {
		return nil, usagef("%q is not a group; `andon inbox` prints each group's key", key)
	}
	if path == "" {
		if entries, err = client.Collect(c.api.Inbox(ctx, client.InboxFilter{GroupKey: key})); len(entries) == 0 && err == nil {
			err = fmt.Errorf("nothing waits in %s; see `andon inbox`", key)
		}
		return entries, err
	}
	source, err := readFile(c.cmd, path)
	if err != nil {
		return nil, err
	}
	text, err := plaintext.Decode(source)
	if err = cmp.Or(err, json.Unmarshal([]byte(text), &entries)); err != nil {
		return nil, fmt.Errorf("--seen must be one list of entries, as `andon inbox --json` prints it: %w", err)
	}
	if entries = slices.DeleteFunc(entries, func(entry client.InboxEntry) bool { return entry.GroupKey != key }); len(entries) == 0 {
		return nil, fmt.Errorf("--seen has no entry of %s", key)
	}
	return entries, nil
}

// leaveOut refuses an ID that it does not find, since the entry that was meant would then be settled.
func leaveOut(entries []client.InboxEntry, ids []string) ([]client.InboxEntry, error) {
	kept := slices.Clone(entries)
	for _, id := range ids {
		named := func(entry client.InboxEntry) bool { return entry.ID == id || settle.SubjectID(entry) == id }
		if !slices.ContainsFunc(entries, named) {
			return nil, fmt.Errorf("nothing was settled, because --except names %q, which is not in the group", id)
		}
		kept = slices.DeleteFunc(kept, named)
	}
	if len(kept) == 0 {
		return nil, errors.New("nothing was settled, because every entry is left out")
	}
	return kept, nil
}

func checkRequest(request settle.Request, entries []client.InboxEntry) error {
	if countOffering(entries, request.Choice) == 0 {
		return fmt.Errorf("nothing was settled, because none of these offers you that; see `andon settle %s`", entries[0].GroupKey)
	}
	if decides := entries[0].Decision != nil && request.Action != settle.Refresh; !decides && request.Guidance+request.Reason != "" {
		return usagef("--guidance and --reason go only with a decision's action")
	}
	return nil
}

func countOffering(entries []client.InboxEntry, choice settle.Choice) (count int) {
	for _, entry := range entries {
		if _, offered := choice.For(entry); offered {
			count++
		}
	}
	return count
}

func unsettled(results []settle.Result) error {
	if failed := slices.DeleteFunc(slices.Clone(results), settle.Result.Done); len(failed) > 0 {
		return fmt.Errorf("that did not work for %d of %d", len(failed), len(results))
	}
	return nil
}
