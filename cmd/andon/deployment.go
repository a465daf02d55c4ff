package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/server"
)

// deployment is the flags that say where a server keeps its data and which models it may ask.
type deployment struct {
	cmd        *cobra.Command
	flags      server.Config
	configFile string
}

func newDeployment(cmd *cobra.Command) *deployment {
	d := newModelFlags(cmd)
	d.addStorageFlags()
	cmd.Flags().IntVar(&d.flags.DatabaseConnections, "database-connections", 0, "open at most `N` connections to PostgreSQL (default 32, and fewer behind a pooler)")
	cmd.Flags().StringVar(&d.flags.RedisURL, "redis-url", "", "a Redis `URL`, which speeds the feeds between replicas")
	return d
}

// newStorageFlags is for a command that only reads a server's data.
func newStorageFlags(cmd *cobra.Command) *deployment {
	d := &deployment{cmd: cmd}
	d.addStorageFlags()
	return d
}

func (d *deployment) addStorageFlags() {
	d.cmd.Flags().StringVar(&d.flags.DataDir, "data", "", "the data `FOLDER` (default ~/.andon)")
	d.cmd.Flags().StringVar(&d.flags.DatabaseURL, "database-url", "", "a PostgreSQL `URL`, instead of SQLite")
}

// newModelFlags is for a server whose storage is not the user's to choose.
func newModelFlags(cmd *cobra.Command) *deployment {
	d := &deployment{cmd: cmd}
	cmd.Flags().StringVar(&d.configFile, "config", "", "a `FILE` of the operator's settings")
	cmd.Flags().StringVar(&d.flags.Model, "model", "", "the organization's default `PROVIDER/MODEL` (default rules)")
	return d
}

// models returns the configuration without its data folder.
func (d *deployment) models() (server.Config, error) {
	config := d.flags
	config.Getenv = os.Getenv
	config.Logger = slog.New(slog.NewTextHandler(d.cmd.ErrOrStderr(), nil))
	if d.configFile == "" {
		return config, nil
	}
	source, err := readFile(d.cmd, d.configFile)
	if err != nil {
		return config, err
	}
	if config.Settings, err = server.ReadSettings(source); err != nil {
		return config, inFile(d.configFile, err)
	}
	return config, nil
}

func (d *deployment) config() (server.Config, error) {
	config, err := d.models()
	if err != nil {
		return config, err
	}
	defaultDir, noHome := local.DefaultDir()
	if config.DataDir = cmp.Or(config.DataDir, defaultDir); config.DataDir == "" {
		return config, fmt.Errorf("%w; pass --data", noHome)
	}
	return config, nil
}
