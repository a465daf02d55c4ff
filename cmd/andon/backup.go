package main

import (
	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FOLDER",
		Short: "Copy a server's SQLite database and signing key to a new folder",
		Long: `Copy a server's SQLite database and signing key to a new folder. The server may be running.

The copy is a data folder: to restore it, give it to resume and then to serve, with --data.
It holds the private key.`,
		Example: "  andon backup /backups/andon-monday",
	}
	deployment, out := newStorageFlags(cmd), newOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		config, err := deployment.config()
		if err != nil {
			return err
		}
		if err := config.Backup(cmd.Context(), args[0]); err != nil {
			return err
		}
		return out.print(map[string]string{"folder": args[0]}, view.Line("Backed up %s to %s. To restore it: andon resume --data %[2]s", config.DataDir, args[0]))
	}
	return cmd
}
