package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/engine/move"
)

// Move copies the data folder's SQLite database into the empty PostgreSQL database at DatabaseURL.
// It holds the folder's lock meanwhile, so that no server can write what the copy would miss.
func (c Config) Move(ctx context.Context) (_ move.Report, err error) {
	path := c.store().SQLitePath
	if _, err := os.Stat(path); err != nil {
		return move.Report{}, fmt.Errorf("there is no database to move: %w; name the server's data folder with --data", err)
	}
	lock := flock.New(filepath.Join(c.DataDir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return move.Report{}, fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return move.Report{}, fmt.Errorf("a server or another move is using %s; stop it first", c.DataDir)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	return move.ToPostgres(ctx, path, c.DatabaseURL)
}
