package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
)

const personalRoleNames = "owner, operator, intake or viewer"

func personalRoles() []client.TokenRole {
	return []client.TokenRole{client.TokenRoleOwner, client.TokenRoleOperator, client.TokenRoleIntake, client.TokenRoleViewer}
}

func userCommand() *cobra.Command {
	list := clientCommand(&cobra.Command{
		Use: "list", Short: "List people, with those who were removed", Example: "  andon user list",
	}, func(ctx context.Context, c call) error {
		users, err := client.Collect(c.api.Users(ctx))
		if err != nil {
			return err
		}
		return c.print(users, view.Users(users))
	})
	add := userAddCommand()
	cmd := &cobra.Command{Use: "user COMMAND", Short: "Add, list, change and remove people", Example: add.Example}
	cmd.AddCommand(add, list, userChangeCommand(), userRemoveCommand(), userRestoreCommand(), userTokenCommand())
	return cmd
}

func userAddCommand() *cobra.Command {
	var (
		input client.UserAddInput
		role  string
	)
	cmd := clientCommand(&cobra.Command{
		Use:     "add NAME",
		Short:   "Add a person and print their first token, this once",
		Example: "  andon user add ada --role operator --group finance --email ada@example.com",
		PreRunE: func(*cobra.Command, []string) (err error) {
			if role == "" {
				return errors.New("missing --role: " + personalRoleNames)
			}
			input.Role, err = keyword("role", role, personalRoles())
			return err
		},
	}, func(ctx context.Context, c call) error {
		input.Name = c.args[0]
		added, err := c.api.AddUser(ctx, input)
		if err != nil {
			return err
		}
		c.progress(view.Line("Added %s as %s.", added.User.Name, added.User.ID))
		c.warnOfMissingFactories(ctx, input.Factories)
		// Only the advice is lost if this fails.
		if provider, _ := c.api.SignInProvider(ctx); provider.Name != "" && input.Email == "" {
			c.progress(view.Line("If they also sign in at %s they may count as two people. Link the two with: andon user change %s --email ADDRESS", provider.Name, added.User.ID))
		}
		if added.Token == nil {
			return c.print(added, "")
		}
		return c.printSecret(added, *added.Token, added.Secret)
	})
	cmd.Flags().StringVar(&role, "role", "", "their `ROLE`: "+personalRoleNames)
	completeFlag(cmd, "role", personalRoles())
	cmd.Flags().StringSliceVar(&input.Groups, "group", nil, "put them in the groups of these `NAMES`")
	cmd.Flags().StringSliceVar(&input.Factories, "factory", nil, "limit them to the factories of these `NAMES`")
	cmd.Flags().StringVar(&input.Email, "email", "", "the `ADDRESS` with which they sign in at the OpenID provider")
	cmd.Flags().BoolVar(&input.WithoutToken, "no-token", false, "make no token, so that they can only sign in at the provider")
	return cmd
}

// personCommand is [clientCommand] for work on the person whose name or ID is the first argument.
func personCommand(cmd *cobra.Command, work func(context.Context, call, client.User) error) *cobra.Command {
	return clientCommand(cmd, func(ctx context.Context, c call) error {
		var names []string
		for user, err := range c.api.Users(ctx) {
			if err != nil {
				return err
			}
			if user.ID == c.args[0] || strings.EqualFold(user.Name, c.args[0]) {
				return work(ctx, c, user)
			}
			names = append(names, user.Name)
		}
		return fmt.Errorf("nobody is named %q%s", c.args[0], document.Suggest(c.args[0], names))
	})
}

func userChangeCommand() *cobra.Command {
	var (
		flags       client.UserChangeInput
		change      client.UserChangeInput
		role, email string
	)
	cmd := personCommand(&cobra.Command{
		Use:   "change NAME",
		Short: "Change a person's name, role, groups, factories or address",
		Long: `Change a person. Their tokens follow at once, and one that is left with no role or no factory is
revoked. Only a flag that you give changes anything: a variable such as ANDON_FACTORY does not.`,
		Example: `  andon user change ada --role viewer --group ""`,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			var given int
			for name, take := range map[string]func(){
				"name":          func() { change.Name = flags.Name },
				"role":          func() { change.Role, err = keyword("role", role, personalRoles()) },
				"group":         func() { change.Groups = append([]string{}, flags.Groups...) },
				"factory":       func() { change.Factories = append([]string{}, flags.Factories...) },
				"all-factories": func() { change.AllFactories = flags.AllFactories },
				"email":         func() { change.Email = &email },
			} {
				if _, isVariable := origin(cmd, name); cmd.Flag(name).Changed && !isVariable {
					take()
					given++
				}
			}
			if given == 0 {
				return errors.New("nothing to change; give --name, --role, --group, --factory, --all-factories or --email")
			}
			return err
		},
	}, func(ctx context.Context, c call, user client.User) error {
		change.UserID = user.ID
		user, err := c.api.ChangeUser(ctx, change)
		if err != nil {
			return err
		}
		c.warnOfMissingFactories(ctx, change.Factories)
		if user.FromProvider {
			c.progress("Their next sign-in sets their role, groups and factories from the provider again.\n")
		} else if email != "" {
			c.progress("If the provider's groups admit them, each sign-in will replace their role, groups and factories.\n")
		}
		return c.print(user, view.Users([]client.User{user}))
	})
	cmd.Flags().StringVar(&flags.Name, "name", "", "their new `NAME`")
	cmd.Flags().StringVar(&role, "role", "", "their new `ROLE`: "+personalRoleNames)
	completeFlag(cmd, "role", personalRoles())
	cmd.Flags().StringSliceVar(&flags.Groups, "group", nil, "the `NAMES` of all their groups, or \"\" for none")
	cmd.Flags().StringSliceVar(&flags.Factories, "factory", nil, "limit them to the factories of these `NAMES`")
	cmd.Flags().BoolVar(&flags.AllFactories, "all-factories", false, "lift their limit to some factories")
	cmd.Flags().StringVar(&email, "email", "", "end their sign-ins, and link them to the next with this `ADDRESS`, or \"\" for none")
	return cmd
}

func userRemoveCommand() *cobra.Command {
	var yes bool
	cmd := personCommand(&cobra.Command{
		Use:   "remove NAME",
		Short: "End a person's sign-ins, tokens, feeds, grants and unused approvals",
		Long: `Show what would end with a person, and ask. That includes the workers' and services' tokens that
they made. They cannot sign in again until an owner restores them.`,
		Example: "  andon user remove ada",
	}, func(ctx context.Context, c call, user client.User) error {
		if !yes && user.RemovedAt == nil {
			if err := confirmRemoval(ctx, c, user); err != nil {
				return err
			}
		}
		done, err := c.api.RemoveUser(ctx, user.ID)
		if err != nil {
			return err
		}
		return c.print(done, view.Removal(done))
	})
	cmd.Flags().BoolVar(&yes, "yes", false, "remove them without asking")
	return cmd
}

func confirmRemoval(ctx context.Context, c call, user client.User) error {
	tokens, err := client.Collect(c.api.Tokens(ctx))
	if err != nil {
		return err
	}
	c.progress(view.RemovalPlan(user, slices.DeleteFunc(tokens, func(token client.Token) bool {
		return token.UserID != user.ID || token.RevokedAt != nil || (token.ExpiresAt != nil && token.ExpiresAt.Before(time.Now()))
	})))
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nobody was removed; to go ahead, run this again with --yes")
	}
	c.progress("Remove them? [y/N] ")
	answer, err := readLine(ctx, bufio.NewScanner(os.Stdin))
	if err == nil && !isYes(answer) {
		return errors.New("nobody was removed")
	}
	return err
}

func userRestoreCommand() *cobra.Command {
	return personCommand(&cobra.Command{
		Use: "restore NAME", Short: "Let a removed person in again", Example: "  andon user restore ada",
	}, func(ctx context.Context, c call, user client.User) error {
		user, err := c.api.RestoreUser(ctx, user.ID)
		if err != nil {
			return err
		}
		return c.print(user, view.Line("Restored %s. Their old tokens stay revoked; for a new one, run: andon user token %s", user.Name, user.ID))
	})
}

func userTokenCommand() *cobra.Command {
	return personCommand(&cobra.Command{
		Use: "token NAME", Short: "Make a token for a person who has none, and print it this once", Example: "  andon user token ada",
	}, func(ctx context.Context, c call, user client.User) error {
		made, err := c.api.CreateUserToken(ctx, user.ID)
		if err != nil {
			return err
		}
		return c.printSecret(made, made.Token, made.Secret)
	})
}
