package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/server"
)

func resumeCommand() *cobra.Command {
	cmd := clientCommand(&cobra.Command{
		Use:   "resume [FACTORY]",
		Short: "End a pause, or review a restored database and put it back in service",
		Long: `With a factory, end its own pause. With --all, end the pause of everything; a factory or an order
that has a pause of its own stays paused.

With neither, review a restored database, and put it back in service. Until then it gives no permit and
starts no work. Run that on the server's machine, with the --data and --database-url that you give serve. The
server may be running. Without --confirm, it shows what may be missing and which tokens are live, and exits 1.`,
		Example: `  andon resume --all
  andon resume acme
  andon resume --data monday
  andon resume --data monday --confirm 3f9a1c07 --revoke token_01… --pause`,
	}, endPause)
	all := cmd.Flags().Bool("all", false, "end the pause of everything")
	afterPause, afterRestore := cmd.RunE, restoreFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 && !*all {
			if flag := firstGiven(cmd, "server", "token"); flag != "" {
				return usagef("%s goes with a FACTORY or --all", flag)
			}
			return afterRestore()
		}
		if flag := firstGiven(cmd, "data", "database-url", "confirm", "revoke", "pause", "restored"); flag != "" {
			return usagef("%s is for a restored database, and does not go with a FACTORY or --all", flag)
		}
		if err := requireFactoryOrAll(args, *all); err != nil {
			return err
		}
		return afterPause(cmd, args)
	}
	return cmd
}

// firstGiven returns the first of some flags that is on the command line, or "". Variables are set for many commands, and do not count.
func firstGiven(cmd *cobra.Command, names ...string) string {
	for _, name := range names {
		if flag, isVariable := origin(cmd, name); cmd.Flags().Changed(name) && !isVariable {
			return flag
		}
	}
	return ""
}

// restoreFlags gives cmd the flags for a restored database, and returns the work that they are for.
func restoreFlags(cmd *cobra.Command) func() error {
	var answer server.Resumption
	deployment := newStorageFlags(cmd)
	cmd.Flags().StringVar(&answer.Code, "confirm", "", "resume a restored database, with the `CODE` that the review ends with")
	cmd.Flags().StringArrayVar(&answer.Revoke, "revoke", nil, "first revoke the token with this `ID`, and those that it made; may be repeated")
	cmd.Flags().BoolVar(&answer.Pause, "pause", false, "first pause every factory")
	restored := cmd.Flags().Bool("restored", false, "first hold the database, if it was restored in a way that Andon cannot notice")
	return func() error {
		asJSON, _ := cmd.Flags().GetBool("json") // The flag exists.
		out := &output{cmd: cmd, json: asJSON}
		config, err := deployment.config()
		if err != nil {
			return err
		}
		if answer.Code == "" {
			if *restored {
				if err := config.DeclareRestore(cmd.Context()); err != nil {
					return err
				}
			}
			review, err := config.ReviewRestore(cmd.Context())
			if err != nil {
				return fmt.Errorf("%w. To end a pause, run `andon resume FACTORY` or `andon resume --all`", err)
			}
			return cmp.Or(out.print(review, describeRestore(review)), errors.New("nothing was resumed; read the review first"))
		}
		if err := config.Resume(cmd.Context(), answer); err != nil {
			return err
		}
		text := "The database is in service again. Everyone must sign in to the dashboard anew, standing grants are revoked, and approvals that were not used come back to the inbox.\n"
		if answer.Pause {
			text += "Every factory is paused. Resume each with `andon resume FACTORY`.\n"
		}
		return out.print(map[string]bool{"resumed": true}, text)
	}
}

func describeRestore(review restore.Review) string {
	stamp := func(t time.Time) string { return t.Local().Format(time.DateTime) }
	var text strings.Builder
	page := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(page, "This database was restored. Its record ends at %s, and the restore was noticed at %s.\n", stamp(review.RecordEnds), stamp(review.HeldSince))
	if review.SeenUntil != nil {
		fmt.Fprintf(page, "A server saw the record go on until %s.\n", stamp(*review.SeenUntil))
	}
	fmt.Fprint(page, `
Whatever happened in between is missing:
  - Actions that were carried out can be carried out again, even with a once key. Check the outside systems.
  - Work that was finished, dropped or cancelled is open again, and orders that were placed are gone.
  - Tokens that were revoked work again, and edits of definitions and policies are undone.

Work that will go on, unless you add --pause:
`)
	for _, factory := range review.Factories {
		state := ""
		if factory.Paused {
			state = " (paused)"
		}
		fmt.Fprintf(page, "  %s%s\t%s\t%s\n", factory.Name, state, view.Count(factory.OpenOrders, "open order"), view.Count(factory.LiveRuns, "live run"))
	}
	if len(review.Actions) > 0 {
		fmt.Fprint(page, "\nActions that may have been carried out since. A person will be asked about each again:\n")
	}
	for _, action := range review.Actions {
		state := "held"
		if action.Approved {
			state = "approved"
		}
		fmt.Fprintf(page, "  %s\t%s\t%s\t%s\n", action.RunID, state, plaintext.Line(action.Name), plaintext.Line(action.Task))
	}
	fmt.Fprint(page, "\nTokens that will work, unless you name them with --revoke:\n")
	for _, token := range review.Tokens {
		fmt.Fprintf(page, "  %s\t%s\t%s\tmade %s\n", token.ID, strings.ToLower(string(token.Role)), plaintext.Line(token.Name), stamp(token.CreatedAt))
	}
	fmt.Fprintf(page, "\nTo resume, run this command again with --confirm %s\n", review.Code)
	_ = page.Flush() // A Builder cannot fail.
	return text.String()
}
