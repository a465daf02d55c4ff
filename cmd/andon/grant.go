package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/engine/grant"
)

func grantCommand() *cobra.Command {
	revoke := clientCommand(&cobra.Command{
		Use: "revoke ID", Short: "End a standing grant at once", Example: "  andon grant revoke grant_01…",
	}, func(ctx context.Context, c call) error {
		revoked, err := c.api.RevokeGrant(ctx, c.args[0])
		if err != nil {
			return err
		}
		return c.print(revoked, view.Line("Revoked %s, which gave %s.", revoked.ID, view.Count(revoked.Uses, "permit")))
	})
	create := grantCreateCommand()
	cmd := &cobra.Command{Use: "grant COMMAND", Short: "Allow calls like a held one, and list and revoke such grants", Example: create.Example}
	cmd.AddCommand(create, grantListCommand(), revoke)
	return cmd
}

func grantCreateCommand() *cobra.Command {
	var (
		input    client.GrantCreateInput
		scope    string
		lifetime duration
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "create RUN",
		Short: "Approve a paused run's held call, and allow like calls",
		Long: `Approve a paused run's held call, and allow like calls.

Without --confirm, this shows which calls the grant would cover and how many recorded ones it would
have matched, prints the command that confirms it, grants nothing and exits 1.`,
		Example: "  andon grant create run_01… --scope factory --expires-in 8h --max-uses 20",
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("max-uses") && (input.MaxUses < 1 || input.MaxUses > grant.MaxUses) {
				return fmt.Errorf("--max-uses must be from 1 to %d; leave it out for any number", grant.MaxUses)
			}
			if lifetime.Duration > grant.MaxLifetime {
				return fmt.Errorf("--expires-in can be %s at most; for longer, add a rule to the policy", document.FormatDuration(grant.MaxLifetime))
			}
			input.Scope, err = keyword("scope", scope, client.GrantScopeValues())
			return err
		},
	}, func(ctx context.Context, c call) error {
		input.RunID = c.args[0]
		limits := view.GrantLimits{Lifetime: cmp.Or(lifetime.Duration, grant.DefaultLifetime), MaxUses: input.MaxUses}
		if input.Code == "" {
			return c.offerGrant(ctx, input, limits)
		}
		var wasShown bool
		if input.Code, wasShown = strings.CutSuffix(input.Code, codeOfLimits(limits)); !wasShown {
			return errors.New("that is not the code of an offer with this --expires-in and --max-uses; leave out --confirm to read the offer again")
		}
		if lifetime.Duration > 0 {
			input.ExpiresAt = time.Now().Add(lifetime.Duration)
		}
		made, err := c.api.CreateGrant(ctx, input)
		if err != nil {
			return err
		}
		return c.print(made, view.NewGrant(made))
	})
	cmd.Flags().StringVar(&scope, "scope", "run", "the `SCOPE` whose calls it covers: run, order or factory")
	completeFlag(cmd, "scope", client.GrantScopeValues())
	cmd.Flags().BoolVar(&input.Narrow, "narrow", false, "cover only the call's own arguments or files")
	cmd.Flags().Var(&lifetime, "expires-in", "how long it lasts, such as 8h or 7d (default 1d)")
	cmd.Flags().IntVar(&input.MaxUses, "max-uses", 0, "allow at most `N` further calls (default any number)")
	cmd.Flags().StringVar(&input.Code, "confirm", "", "make the grant that was shown with this `CODE`")
	return cmd
}

// codeOfLimits ends the code that a person confirms. The server's own code cannot stand for them: it is told them only at the end.
func codeOfLimits(limits view.GrantLimits) string {
	sum := sha256.Sum256(fmt.Append(nil, limits))
	return hex.EncodeToString(sum[:4])
}

// offerGrant shows the held call and the grant that it would make.
func (c call) offerGrant(ctx context.Context, input client.GrantCreateInput, limits view.GrantLimits) error {
	offer, err := c.api.OfferGrant(ctx, client.GrantOfferInput{RunID: input.RunID, Scope: input.Scope, Narrow: input.Narrow})
	if err != nil {
		return err
	}
	run, err := c.api.Run(ctx, input.RunID)
	if err != nil {
		return err
	}
	confirm := fmt.Sprintf("grant create %s --scope %s", run.ID, strings.ToLower(string(input.Scope)))
	if input.Narrow {
		confirm += " --narrow"
	}
	confirm += " --expires-in " + document.FormatDuration(limits.Lifetime)
	if input.MaxUses > 0 {
		confirm += fmt.Sprintf(" --max-uses %d", input.MaxUses)
	}
	offer.Code += codeOfLimits(limits)
	text := view.GrantOffer(run, offer, limits, confirm+" --confirm "+offer.Code)
	return cmp.Or(c.print(offer, text), errors.New("nothing was approved or granted yet; read the grant, then confirm it"))
}

func grantListCommand() *cobra.Command {
	var (
		factory string
		all     bool
	)
	cmd := clientCommand(&cobra.Command{
		Use: "list", Short: "List the grants that still stand", Example: "  andon grant list",
	}, func(ctx context.Context, c call) error {
		if err := requireFactory(ctx, c, factory); err != nil {
			return err
		}
		grants, err := client.Collect(c.api.Grants(ctx, client.GrantFilter{Factory: factory, Standing: !all}))
		if err != nil {
			return err
		}
		return c.print(grants, view.Grants(grants))
	})
	factoryFlag(cmd, &factory)
	cmd.Flags().BoolVar(&all, "all", false, "also those that are revoked, used up, expired or ended")
	return cmd
}
