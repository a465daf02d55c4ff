package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/internal/agent/worker"
)

const defaultListen = "127.0.0.1:7700"

// connection holds the flags that say which server to talk to, and as whom.
type connection struct {
	server, token string
	// personal is set for a person's own commands, which may use what andon login has stored. A worker or an agent may not.
	personal bool
	// hidesOwner is set once such a login has taken the place of the local server's own token.
	hidesOwner bool
}

func newConnection(cmd *cobra.Command) *connection {
	c := &connection{}
	cmd.Flags().StringVar(&c.server, "server", "", "the server's `URL`, if it is not the local one")
	cmd.Flags().StringVar(&c.token, "token", "", "your token's `SECRET`, which the local server does not need")
	return c
}

// endpoint fills in what the flags leave out from a login, or else from the local server or demo. Their
// tokens go to no other address, and to no program that runs under a worker.
func (c *connection) endpoint() (local.Endpoint, error) {
	endpoint, err := c.locate()
	if err != nil {
		return endpoint, err
	}
	if dir, err := local.DefaultDir(); err == nil && c.personal && !underWorker() && strings.TrimSpace(c.token) == "" {
		login, err := local.FindLogin(dir, endpoint.URL)
		if err != nil {
			return endpoint, err
		}
		endpoint.Token, c.hidesOwner = cmp.Or(login, endpoint.Token), login != "" && endpoint.Token != ""
	}
	switch {
	case endpoint.Token != "":
		return endpoint, nil
	case underWorker():
		return endpoint, errors.New("a worker's program is not given a person's token; pass --token")
	case c.server != "" && c.personal:
		return endpoint, errors.New("this server needs a token; run `andon login`, pass --token or set ANDON_TOKEN")
	case c.server != "":
		return endpoint, errors.New("this server needs a token; pass --token or set ANDON_TOKEN")
	default:
		return endpoint, errors.New("no local server is running; start `andon serve` or `andon demo`, or pass --server and --token")
	}
}

// locate returns the server's address, with any token that the flags or the local server give.
func (c *connection) locate() (local.Endpoint, error) {
	token := strings.TrimSpace(c.token)
	if _, err := client.New(c.server, ""); c.server != "" && err != nil {
		return local.Endpoint{}, usagef("--server: %w", err)
	}
	var found local.Endpoint
	if dir, err := local.DefaultDir(); err == nil && !underWorker() && (c.server == "" || token == "") {
		if found, err = local.Find(dir, c.server); err != nil {
			return found, fmt.Errorf("cannot look for a local server: %w", err)
		}
	}
	return local.Endpoint{URL: cmp.Or(c.server, found.URL, "http://"+defaultListen), Token: cmp.Or(token, found.Token)}, nil
}

func underWorker() bool {
	return os.Getenv(worker.EnvRunID) != "" || os.Getenv(worker.EnvRunTokenFile) != ""
}

// call is one use of a command that talks to a server.
type call struct {
	*output
	api  *client.Client
	args []string
}

// clientCommand gives cmd its work and the flags --server, --token and --json. Arguments are
// best checked in cmd.PreRunE, which reports wrong usage even when no server runs.
func clientCommand(cmd *cobra.Command, work func(context.Context, call) error) *cobra.Command {
	conn, out := newConnection(cmd), newOutput(cmd)
	conn.personal = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		endpoint, err := conn.endpoint()
		if err != nil {
			return err
		}
		api, err := client.New(endpoint.URL, endpoint.Token)
		if err != nil {
			return err
		}
		err = work(cmd.Context(), call{output: out, api: api, args: args})
		if conn.hidesOwner && client.CodeOf(err) == client.CodeForbidden {
			return fmt.Errorf("%w; you are signed in as a person, and `andon logout` makes you this machine's owner again", err)
		}
		return err
	}
	return cmd
}
