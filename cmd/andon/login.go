package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/cmd/andon/internal/login"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// maxTokenBytes is far more than any token has.
const maxTokenBytes = 4096

// loginsCommand is [clientCommand] for work that needs no token, on the logins in a folder.
func loginsCommand(cmd *cobra.Command, work func(ctx context.Context, c call, dir string) error) *cobra.Command {
	conn, out := &connection{}, newOutput(cmd)
	cmd.Flags().StringVar(&conn.server, "server", "", "the server's `URL`, if it is not the local one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if underWorker() {
			return errors.New("a worker's program has no part in a person's login")
		}
		dir, err := local.DefaultDir()
		if err != nil {
			return err
		}
		endpoint, err := conn.locate()
		if err != nil {
			return err
		}
		api, err := client.New(endpoint.URL, "")
		if err != nil {
			return err
		}
		return work(cmd.Context(), call{output: out, api: api}, dir)
	}
	return cmd
}

func loginCommand() *cobra.Command {
	var withToken, noBrowser bool
	cmd := loginsCommand(&cobra.Command{
		Use:   "login",
		Short: "Sign in to a server through the browser, and keep the token",
		Long: `Sign in at the server's OpenID provider, in a browser on this machine. The token is kept in a
private file, and your commands send it to that server and no other. Workers and agents never use it.`,
		Example: `  andon login --server https://andon.example.com
  andon login --server https://andon.example.com --with-token < token.txt`,
	}, func(ctx context.Context, c call, dir string) (err error) {
		var issued client.Login
		if withToken {
			issued.Token, err = readToken(c.cmd.InOrStdin())
		} else {
			issued, err = login.ThroughBrowser(ctx, c.api, func(address string) {
				c.progress(view.Line("Sign in at %s", address))
				if !noBrowser {
					openBrowser(address)
				}
			})
		}
		if err != nil {
			return err
		}
		return keepLogin(ctx, c, dir, issued)
	})
	cmd.Flags().BoolVar(&withToken, "with-token", false, "keep the token on standard input, and use no browser")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address to open")
	return cmd
}

func readToken(input io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(input, maxTokenBytes))
	if words := strings.Fields(string(text)); err == nil && len(words) == 1 {
		return words[0], nil
	}
	return "", cmp.Or(err, errors.New("standard input must hold one token, and nothing else"))
}

func keepLogin(ctx context.Context, c call, dir string, issued client.Login) error {
	me, err := c.api.WithToken(issued.Token).Me(ctx)
	if err != nil {
		return err
	}
	earlier, _ := local.FindLogin(dir, c.api.URL()) // A damaged one is replaced all the same.
	if err := local.SaveLogin(dir, local.Endpoint{URL: c.api.URL(), Token: issued.Token}); err != nil {
		return fmt.Errorf("keep the token: %w", err)
	}
	if earlier != "" && earlier != issued.Token {
		_ = c.api.WithToken(earlier).Logout(ctx) // Most have ended already, and the rest soon do.
	}
	if !issued.ExpiresAt.IsZero() {
		c.progress(view.Line("The sign-in lasts until %s.", issued.ExpiresAt.Local().Format(time.DateTime)))
	}
	if _, isVariable := origin(c.cmd, "server"); !isVariable && c.cmd.Flag("server").Changed {
		c.progress(view.Line("To leave out --server from now on, set ANDON_SERVER=%s", c.api.URL()))
	}
	if os.Getenv("ANDON_TOKEN") != "" {
		c.progress("ANDON_TOKEN is set, and commands will use that until you unset it.\n")
	}
	return c.print(me, view.Line("Signed in to %s as %s (%s).", c.api.URL(), me.Name, strings.ToLower(string(me.Role))))
}

// openBrowser says nothing if it fails, since the address has been printed.
func openBrowser(address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), address) //nolint:noctx // The browser outlasts this command.
	if browser.Start() == nil {
		go func() { _ = browser.Wait() }()
	}
}

func logoutCommand() *cobra.Command {
	return loginsCommand(&cobra.Command{
		Use:     "logout",
		Short:   "End your sign-in to a server, and forget its token",
		Long:    "End the sign-in that `andon login` made. A token that you gave it with --with-token is only forgotten.",
		Example: "  andon logout --server https://andon.example.com",
	}, func(ctx context.Context, c call, dir string) error {
		token, _ := local.FindLogin(dir, c.api.URL()) // A damaged one is forgotten all the same.
		if err := local.ForgetLogin(dir, c.api.URL()); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("you are not signed in to %s; name the server with --server", c.api.URL())
		} else if err != nil {
			return err
		}
		if err := c.api.WithToken(token).Logout(ctx); err != nil && client.CodeOf(err) != client.CodeUnauthenticated {
			return fmt.Errorf("the token is forgotten here, but works until it expires or is revoked: %w", err)
		}
		return c.print(map[string]string{"server": c.api.URL()}, view.Line("Signed out of %s.", c.api.URL()))
	})
}
