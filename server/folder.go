package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/engine/move"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

const lockFile = "andon.lock"

// LockDataDir refuses a second server on one SQLite database, whose feeds and long polls would
// not learn of the first one's changes. The lock ends with release, or with the process.
func (c Config) LockDataDir() (release func(), err error) {
	if c.DatabaseURL != "" {
		return func() {}, nil
	}
	if err := c.makeDataDir(); err != nil {
		return nil, err
	}
	return c.lock("another server is running from %s; stop it, choose another folder with --data, or run replicas with --database-url")
}

// lock takes the data folder's lock. If that is taken, the error is busy, with the folder for its %s.
func (c Config) lock(busy string) (release func(), err error) {
	lock := flock.New(filepath.Join(c.DataDir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock the data folder: %w", err)
	case !locked:
		return nil, fmt.Errorf(busy, c.DataDir)
	}
	return func() { _ = lock.Close() }, nil
}

func (c Config) makeDataDir() error {
	if err := os.MkdirAll(c.DataDir, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	return nil
}

// RotateSigningKey replaces the key in the data folder, for the server's next start, and returns the new key's ID.
func (c Config) RotateSigningKey() (string, error) {
	return evidence.RotateKey(filepath.Join(c.DataDir, signingKeyFile))
}

// Move copies the data folder's SQLite database into the empty PostgreSQL database at DatabaseURL.
// It holds the folder's lock meanwhile, so that no server can write what the copy would miss.
func (c Config) Move(ctx context.Context) (move.Report, error) {
	path := c.store().SQLitePath
	if _, err := os.Stat(path); err != nil {
		return move.Report{}, fmt.Errorf("there is no database to move: %w; name the server's data folder with --data", err)
	}
	release, err := c.lock("a server or another move is using %s; stop it first")
	if err != nil {
		return move.Report{}, err
	}
	defer release()
	return move.ToPostgres(ctx, path, c.DatabaseURL)
}

// Backup makes a new data folder with the SQLite database as it is at one moment, and the signing
// key. A server may be running. The folder appears whole or not at all.
func (c Config) Backup(ctx context.Context, to string) error {
	if c.DatabaseURL != "" {
		return fmt.Errorf("this backs up SQLite only; use pg_dump for PostgreSQL, and copy %s from each replica's data folder", signingKeyFile)
	}
	if _, err := os.Lstat(to); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists or cannot be reached; name a new folder", to)
	}
	key, err := os.ReadFile(filepath.Join(c.DataDir, signingKeyFile))
	if err != nil {
		return fmt.Errorf("%s is not a server's data folder: %w; name that with --data", c.DataDir, err)
	}
	partial, err := os.MkdirTemp(filepath.Dir(filepath.Clean(to)), ".andon-backup-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }() // It is gone once it has been renamed.

	if err := writeDurably(filepath.Join(partial, signingKeyFile), key); err != nil {
		return err
	}
	copied := Config{DataDir: partial}.store()
	if err := store.CopySQLite(ctx, c.store().SQLitePath, copied.SQLitePath); err != nil {
		return err
	}
	if err := store.AmendSQLite(copied.SQLitePath, func(db *sql.DB) error { return restore.MarkCopy(ctx, db, time.Now()) }); err != nil {
		return fmt.Errorf("mark the copy as a backup: %w", err)
	}
	if _, err := store.Check(ctx, copied); err != nil {
		return fmt.Errorf("the copy is not sound: %w", err)
	}
	return os.Rename(partial, to)
}

func writeDurably(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
