package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/view"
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
	revoke := clientCommand(&cobra.Command{
		Use: "revoke ID", Short: "End a token and its subscriptions", Example: "  andon token revoke token_01…",
	}, func(ctx context.Context, c call) error {
		token, err := c.api.RevokeToken(ctx, c.args[0])
		if err != nil {
			return err
		}
		return c.print(token, view.Line("Revoked %s, named %s.", token.ID, token.Name))
	})
	create := tokenCreateCommand()
	cmd := &cobra.Command{Use: "token COMMAND", Short: "Create, list and revoke tokens", Example: create.Example}
	cmd.AddCommand(create, list, revoke)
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
		c.progress(view.Line("Made %s. Its secret cannot be shown again.", made.Token.ID))
		if expiry := made.Token.ExpiresAt; expiry != nil {
			c.progress(view.Line("It expires at %s.", expiry.Local().Format(time.DateTime)))
		}
		return c.print(made, view.Line("%s", made.Secret))
	})
	cmd.Flags().StringVar(&role, "role", "", "its `ROLE`: "+roles)
	completeFlag(cmd, "role", client.TokenRoleValues())
	cmd.Flags().StringSliceVar(&input.Factories, "factory", nil, "limit it to the factories of these `NAMES`")
	cmd.Flags().Var(&lifetime, "expires-in", "how long it works, such as 12h or 90d (default as long as your own token)")
	return cmd
}
