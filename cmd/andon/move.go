package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/andon/andon/internal/base/plaintext"
)

// afterMove leaves out the database's URL, which may hold a password.
const afterMove = `Moved %d rows to PostgreSQL (orders: %d, runs: %d, signed events: %d). All were read back, and every chain verifies.

Next:
  1. Start the server as before, with this --database-url. Tokens, feed cursors and work under way carry on.
  2. Keep %s as its data folder: the signing key stays there, and never enters a database.
     Each further replica makes a key of its own, so save ` + "`andon evidence keys`" + ` again when you add one.
  3. Give every replica the same --redis-url. Redis only wakes them, so there is nothing to move into it.
  4. Keep andon.db as an archive, or delete it. No server will start from it again.
`

func moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move",
		Short: "Copy a stopped server's data and evidence from SQLite to PostgreSQL",
		Long: `Copy a stopped server's data and evidence from SQLite to the empty PostgreSQL database at --database-url.

All of it is copied or none. It commits only once every row has been read back and every chain of
evidence verifies. The SQLite database keeps its data, and refuses to be served from then on.`,
		Example: "  andon move --database-url postgres://andon@db/andon",
	}
	deployment, out := newStorageFlags(cmd), newOutput(cmd)
	cmd.Flag("database-url").Usage = "the `URL` of an empty PostgreSQL database"
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := deployment.config()
		if err != nil {
			return err
		}
		if config.DatabaseURL == "" {
			return usagef("missing --database-url")
		}
		moved, err := config.Move(cmd.Context())
		if err != nil {
			return err
		}
		return out.print(moved, fmt.Sprintf(afterMove, moved.Rows, moved.Orders, moved.Runs, moved.Events, plaintext.Line(config.DataDir)))
	}
	return cmd
}
