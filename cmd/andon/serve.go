package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/garbage"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/server"
)

func serveCommand() *cobra.Command {
	var listen, logFormat string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Run the server. It keeps its data in SQLite and its feeds in process unless URLs are given,
and migrates the database on start.

The first start shows an owner token once, unless ANDON_OWNER_TOKEN gives one of 32 or more
characters. A start with a new value revokes the token that the last value gave. While the server
runs from the default data folder, your own commands need no token.

It sends OpenTelemetry traces if OTEL_EXPORTER_OTLP_ENDPOINT names a collector.`,
		Example: `  andon serve
  andon serve --listen :7700 --database-url postgres://andon@db/andon --redis-url redis://cache`,
	}
	cmd.Flags().StringVar(&listen, "listen", defaultListen, "the `ADDRESS` to listen on; port 0 picks a free one")
	cmd.Flags().StringVar(&logFormat, "log-format", "text", "the `FORMAT` of the log on standard error: text or json")
	logFormats := []string{"text", "json"}
	completeFlag(cmd, "log-format", logFormats)
	deployment := newDeployment(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := deployment.config()
		if err != nil {
			return err
		}
		format, err := keyword("log format", logFormat, logFormats)
		if err != nil {
			return err
		}
		if format == "json" {
			config.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
		}
		config.OwnerToken = os.Getenv("ANDON_OWNER_TOKEN")
		return serve(cmd, listen, config)
	}
	return cmd
}

func serve(cmd *cobra.Command, address string, config server.Config) (err error) {
	ctx := cmd.Context()
	release, err := config.LockDataDir()
	if err != nil {
		return err
	}
	defer release()
	defaultDir, noHome := local.DefaultDir()
	listener, err := listen(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	url := local.URL(listener)

	if dir, _ := filepath.Abs(config.DataDir); noHome == nil && dir == defaultDir {
		switch published, err := local.Publish(ctx, defaultDir, local.Server, url); {
		case errors.Is(err, local.ErrTaken):
			config.Logger.Warn("another server runs from the default data folder, so commands reach this one only with --server and --token")
		case err != nil:
			return err
		default:
			defer func() { _ = published.Close() }()
			config.LocalToken = published.Token
		}
	}

	andon, err := server.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, andon.Close()) }()
	if err := local.NoteDataFolder(config.SigningKeyPath()); err != nil && noHome == nil {
		config.Logger.Warn("workers of this user will not know to hide the data folder, unless they get --hide", "error", err)
	}
	if token := andon.FirstOwnerToken(); token != "" {
		fmt.Fprintf(cmd.OutOrStdout(), "Owner token, shown this once: %s\n", token)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Andon is listening on %s\n", url)
	garbage.Pace()
	return andon.Serve(ctx, listener)
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, usagef("--listen must be HOST:PORT, such as %s", defaultListen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}
