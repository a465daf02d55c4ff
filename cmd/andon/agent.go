package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/browser"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/plaintext"
)

// agentFlags are those of `andon agent`.
type agentFlags struct {
	managed.Config
	task            managed.Task
	queue, chromium string
	pace            *paceFlags
	useBrowser      bool
	servers         []string
}

func agentCommand() *cobra.Command {
	var f agentFlags
	cmd := &cobra.Command{
		Use:   "agent [TASK]",
		Short: "Have a model carry out a task or a queue's work, in a browser or through MCP servers",
		Long: `Carry out TASK under a policy, or else serve a queue.

The server asks the model of the policy's executor for each action, and gates it. This command
observes, acts and sends the receipts. When a run pauses, it waits for a person and goes on.
It needs a worker token, in --token or ANDON_TOKEN.`,
		Example: `  andon agent --factory payables --policy browsing --browser "Pay invoice 1042 at https://billing.example"
  andon agent --factory acme --queue clerk --mcp "mcp-server-filesystem ./ledgers"`,
	}
	conn, out, walls := newConnection(cmd), newOutput(cmd), newWallFlags(cmd)
	cmd.Flag("token").Usage = "a worker token's `SECRET`"
	cmd.PreRunE = func(_ *cobra.Command, args []string) error { return f.check(args, conn) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.complete(cmd, conn); err != nil {
			return err
		}
		raised, lower, err := walls.raise(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		defer lower()
		if f.Wall = raised; f.queue != "" {
			return f.pace.serve(cmd.Context(), f.Log, func(ctx context.Context, pace worker.Pace) error {
				return managed.Serve(ctx, f.Config, f.queue, pace)
			})
		}
		f.task.Text = args[0]
		run, err := managed.Do(cmd.Context(), f.Config, f.task)
		if err != nil {
			return err
		}
		return out.print(run, plaintext.Block(managed.Summary(run))+"\n")
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Factory, "factory", "", "the factory's `NAME`")
	flags.StringVar(&f.task.Policy, "policy", "", "the `NAME` of the policy that TASK runs under")
	flags.StringVar(&f.task.Workspace, "workspace", ".", "the `FOLDER` that TASK's rules know as the workspace")
	flags.StringVar(&f.queue, "queue", "", "serve the queue with this `NAME`, under its stations' policies")
	f.pace = newPaceFlags(cmd)
	flags.BoolVar(&f.useBrowser, "browser", false, "act in a browser")
	flags.StringVar(&f.chromium, "chromium", "", "the browser's `PROGRAM`, if it is not a Chromium on PATH")
	cmd.SetFlagErrorFunc(hintAtCredentialFlags(`--mcp "URL %s"`))
	flags.StringArrayVar(&f.servers, "mcp", nil, "act through the MCP server that this `COMMAND` starts, or at this URL; repeat it for more")
	flags.DurationVar(&f.Timeout, "timeout", time.Minute, "give a page or a tool this `DURATION` to answer")
	flags.IntVar(&f.MaxSteps, "max-steps", 100, "fail a run that has not finished in `N` steps")
	return cmd
}

func (f *agentFlags) check(args []string, conn *connection) error {
	switch {
	case f.Factory == "":
		return errors.New("--factory is needed")
	case (len(args) == 0) == (f.queue == ""):
		return errors.New("give either TASK or --queue")
	case (len(args) == 0) != (f.task.Policy == ""):
		return errors.New("TASK needs --policy; a queue takes none, since its stations name theirs")
	case !f.useBrowser && len(f.servers) == 0:
		return errors.New("the agent has nothing to act through; pass --browser or --mcp")
	case f.MaxSteps < 1 || f.Timeout <= 0:
		return errors.New("--max-steps and --timeout must be more than 0")
	case strings.TrimSpace(conn.token) == "": // Else a person's would be looked up.
		return fmt.Errorf("--token or ANDON_TOKEN must be a worker token; make one with `andon token create NAME --role worker --factory %s`", f.Factory)
	}
	for _, line := range f.servers {
		command, err := shell.Fields(line, nil)
		if err != nil || len(command) == 0 {
			return fmt.Errorf("--mcp %q is not one program with its arguments", line)
		}
		f.Servers = append(f.Servers, command)
	}
	return f.pace.check()
}

// complete fills in what the flags only point to.
func (f *agentFlags) complete(cmd *cobra.Command, conn *connection) error {
	endpoint, err := conn.endpoint()
	if err != nil {
		return err
	}
	if f.useBrowser {
		if f.Browser, err = browser.Find(f.chromium); err != nil {
			return fmt.Errorf("%w; install Chromium, or name its program with --chromium", err)
		}
	}
	if f.task.Workspace, err = filepath.Abs(f.task.Workspace); err != nil {
		return err
	}
	f.Environ, f.Secrets, f.Log = os.Environ(), []string{endpoint.Token}, log.New(cmd.ErrOrStderr(), "", log.Ltime)
	f.API, err = client.New(endpoint.URL, endpoint.Token)
	return err
}
