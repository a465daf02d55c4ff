package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/andon/andon/internal/agent/mcpgate"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/spec/definition"
)

func mcpCommand() *cobra.Command {
	gateway := mcpGatewayCommand()
	gateway.AddCommand(mcpCatalogCommand())
	return gateway
}

func mcpGatewayCommand() *cobra.Command {
	var config mcpgate.Config
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- SERVER [ARG...]",
		Short: "Put the gate in front of an MCP server",
		Long: `Start SERVER, and serve its tools on standard input and output, each call through the gate.
Give this command to an MCP host in place of the server's own.

SERVER may be the URL of a remote server that speaks Streamable HTTP. Its credential comes from
this command's environment: after the URL, give --bearer-env VARIABLE or --header-env HEADER=VARIABLE.

Under "andon worker" it acts in the worker's run. Otherwise it needs --factory, --policy and a
worker's --token, and starts a run that lasts until the host hangs up.`,
		Example: `  andon mcp --factory tools --policy mcp -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  andon mcp --factory tools --policy mcp -- https://mcp.example/mcp --bearer-env ACME_TOKEN`,
	}
	conn := newConnection(cmd)
	cmd.Flag("token").Usage = "a worker token's `SECRET`"
	takeServer(cmd, &config.Prefix)
	walls := newWallFlags(cmd)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		config.RunID, config.CredentialFile = os.Getenv(worker.EnvRunID), os.Getenv(worker.EnvRunTokenFile)
		switch config.Token = strings.TrimSpace(conn.token); {
		case (config.RunID == "") != (config.CredentialFile == ""):
			return fmt.Errorf("only one of %s and %s is set; have the MCP host pass on both", worker.EnvRunID, worker.EnvRunTokenFile)
		case config.RunID == "" && (config.Start.Factory == "" || config.Start.Policy == "" || config.Token == ""):
			return errors.New("--factory, --policy and a worker's --token are all needed, except under `andon worker`")
		default:
			return nil
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Only the address is looked up. A token is given, so that no person's is.
		endpoint, err := (&connection{server: conn.server, token: cmp.Or(config.Token, config.RunID)}).endpoint()
		if err != nil {
			return err
		}
		if config.Start.Workspace, err = filepath.Abs(config.Start.Workspace); err != nil {
			return err
		}
		config.ServerURL, config.Upstream = endpoint.URL, upstreamOf(cmd, args)
		lower, err := walls.raiseAround(cmd, &config.Upstream)
		if err != nil {
			return err
		}
		defer lower()
		config.Log = log.New(cmd.ErrOrStderr(), "andon: ", 0)
		// Writing to a host that has gone must not end the process before its receipts are sent.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return mcpgate.Serve(cmd.Context(), config, &mcp.StdioTransport{})
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Start.Factory, "factory", "", "the factory's `NAME`")
	flags.StringVar(&config.Start.Policy, "policy", "", "the policy's `NAME`")
	flags.StringVar(&config.Start.Task, "task", "", "`TEXT` that tells people what the run is for")
	flags.StringVar(&config.Start.Workspace, "workspace", ".", "the `FOLDER` that rules know as workspace")
	flags.BoolVar(&config.TrustErrors, "trust-errors", false, "take the server's errors as proof that nothing happened")
	return cmd
}

func mcpCatalogCommand() *cobra.Command {
	var draft mcpgate.Draft
	cmd := &cobra.Command{
		Use:   "catalog [flags] -- SERVER [ARG...]",
		Short: "Draft a policy from an MCP server's tools",
		Long: `Start SERVER, list its tools, and print a factory file with a policy for them. In the draft every
call waits for a person. What the server says about its tools is only in the comments.
SERVER may be a URL, as for "andon mcp".`,
		Example: "  andon mcp catalog -- npx -y @modelcontextprotocol/server-filesystem ~/notes > tools.yaml",
		PreRunE: func(*cobra.Command, []string) error {
			return cmp.Or(definition.CheckName(draft.Factory), definition.CheckName(draft.Policy))
		},
	}
	walls := newWallFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server := upstreamOf(cmd, args)
		lower, err := walls.raiseAround(cmd, &server)
		if err != nil {
			return err
		}
		defer lower()
		file, err := draft.From(cmd.Context(), server)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), file)
		}
		return err
	}
	takeServer(cmd, &draft.Prefix)
	cmd.Flags().StringVar(&draft.Factory, "factory", "tools", "the factory's `NAME`")
	cmd.Flags().StringVar(&draft.Policy, "policy", "mcp", "the policy's `NAME`")
	return cmd
}

// takeServer makes a command's arguments those that start an MCP server.
func takeServer(cmd *cobra.Command, prefix *string) {
	cmd.Flags().SetInterspersed(false) // What follows the server's name is the server's.
	cmd.Flags().StringVar(prefix, "prefix", "", "put `TEXT` before each tool's name, to keep servers apart")
	cmd.SetFlagErrorFunc(hintAtCredentialFlags("-- URL %s"))
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			name, _, _ := strings.Cut(args[0], "=")
			if err := misplacedCredentialFlag(name, "-- URL %s"); err != nil {
				return err
			}
		}
		if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
			return errors.New(`missing "-- SERVER", the command that starts the MCP server or its URL`)
		}
		if err := mcpgate.CheckName(*prefix); *prefix != "" && err != nil {
			return fmt.Errorf("--prefix: %w", err)
		}
		return nil
	}
}

// hintAtCredentialFlags explains a remote server's flag that was given as one of the command's own.
func hintAtCredentialFlags(form string) func(*cobra.Command, error) error {
	return func(_ *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
			return cmp.Or(misplacedCredentialFlag("--"+unknown.GetSpecifiedName(), form), err)
		}
		return err
	}
}

// misplacedCredentialFlag returns nil for any other word. The form shows the place of the flag.
func misplacedCredentialFlag(word, form string) error {
	value, isOne := map[string]string{"--bearer-env": "VARIABLE", "--header-env": "HEADER=VARIABLE"}[word]
	if !isOne {
		return nil
	}
	return fmt.Errorf("%s goes after a remote server's URL: "+form, word, word+" "+value)
}

// raiseAround raises the wall for a server that is a program. A remote one starts nothing here.
func (f *wallFlags) raiseAround(cmd *cobra.Command, server *upstream.Config) (lower func(), err error) {
	if upstream.IsRemote(server.Command) {
		return func() {}, nil
	}
	server.Wall, lower, err = f.raise(cmd.Context(), cmd.ErrOrStderr())
	return lower, err
}

func upstreamOf(cmd *cobra.Command, command []string) upstream.Config {
	config := upstream.Config{Command: command, Environ: os.Environ(), Secrets: []string{os.Getenv("ANDON_TOKEN")}, Stderr: cmd.ErrOrStderr()}
	if build, ok := debug.ReadBuildInfo(); ok {
		config.Version = build.Main.Version
	}
	return config
}
