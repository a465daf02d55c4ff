package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func tokenCommand() *cobra.Command {
	list := clientCommand(&cobra.Command{
		Use: "list", Short: "List tokens, without their secrets", Example: "  andon token list",
	}, func(ctx context.Context, c call) error {
		tokens, err := client.Collect(c.api.Tokens(ctx))
		if err != nil {
			return err
		}
		return c.print(tokens, view.Tokens(tokens, time.Now()))
	})
	create := tokenCreateCommand()
	cmd := &cobra.Command{Use: "token COMMAND", Short: "Create, list and revoke tokens", Example: create.Example}
	cmd.AddCommand(create, list, tokenRevokeCommand())
	return cmd
}

func tokenCreateCommand() *cobra.Command {
	var (
		input    client.TokenCreateInput
		role     string
		lifetime duration
	)
	const roles = "owner, operator, viewer, intake, worker or service"
	cmd := clientCommand(&cobra.Command{
		Use:     "create NAME",
		Short:   "Make a token and print its secret, this once",
		Long:    "Make a token and print its secret, this once. If your own token is a person's, so is this one: it\nnever reaches further than they do, and ends with them.",
		Example: "  andon token create build-box --role worker --factory acme --expires-in 90d",
		PreRunE: func(*cobra.Command, []string) (err error) {
			if role == "" {
				return errors.New("missing --role: " + roles)
			}
			input.Role, err = keyword("role", role, client.TokenRoleValues())
			return err
		},
	}, func(ctx context.Context, c call) error {
		input.Name = c.args[0]
		if lifetime.Duration > 0 {
			input.ExpiresAt = time.Now().Add(lifetime.Duration)
		}
		made, err := c.api.CreateToken(ctx, input)
		if err != nil {
			return err
		}
		c.warnOfMissingFactories(ctx, input.Factories)
		return c.printSecret(made, made.Token, made.Secret)
	})
	cmd.Flags().StringVar(&role, "role", "", "its `ROLE`: "+roles)
	completeFlag(cmd, "role", client.TokenRoleValues())
	cmd.Flags().StringSliceVar(&input.Factories, "factory", nil, "limit it to the factories of these `NAMES`")
	cmd.Flags().Var(&lifetime, "expires-in", "how long it works, such as 12h or 90d (default as long as your own token)")
	return cmd
}

// printSecret prints a new token's secret alone, for a script to take, or with --json the whole result.
func (c call) printSecret(result any, token client.Token, secret string) error {
	c.progress(view.Line("Made %s. Its secret cannot be shown again.", token.ID))
	if token.ExpiresAt != nil {
		c.progress(view.Line("It expires at %s.", token.ExpiresAt.Local().Format(time.DateTime)))
	}
	return c.print(result, view.Line("%s", secret))
}

func tokenRevokeCommand() *cobra.Command {
	var options client.RevokeOptions
	cmd := clientCommand(&cobra.Command{
		Use:   "revoke ID",
		Short: "End a token, and the tokens that it made",
		Long: `End a token and its descendants: the tokens that it made, theirs, and so on. If your own token is
among them, it is kept, with all that it made. Given a token that was revoked before, this ends the
descendants that were kept then.`,
		Example: "  andon token revoke token_01…",
	}, func(ctx context.Context, c call) error {
		done, err := c.api.RevokeTokenWith(ctx, c.args[0], options)
		if err != nil {
			return err
		}
		return c.print(struct {
			client.Token
			Revoked []client.Token `json:"revoked"`
			Kept    []client.Token `json:"kept"`
		}{done.Token, done.Revoked, done.Kept}, view.Revocation(done))
	})
	cmd.Flags().BoolVar(&options.KeepDescendants, "keep-descendants", false, "leave working the tokens that it made, and theirs")
	return cmd
}
