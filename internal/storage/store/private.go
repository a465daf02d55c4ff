package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const ownerOnly = 0o600

// keepPrivate lets only its owner read an SQLite database, which it creates if there is none.
// SQLite gives the files that it makes beside a database the same mode.
func keepPrivate(path string) error {
	// Closing a file drops all of this process's locks on it, so one that exists is not opened.
	switch file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnly); {
	case err == nil:
		return file.Close()
	case !errors.Is(err, fs.ErrExist):
		return err
	}
	for _, name := range []string{path, path + "-wal", path + "-shm"} {
		if err := os.Chmod(name, ownerOnly); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("keep the database from other users: %w; run Andon as the file's owner", err)
		}
	}
	return nil
}
