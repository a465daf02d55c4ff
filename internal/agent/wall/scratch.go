package wall

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const lockSuffix = ".lock"

// NewScratch makes a folder in parent that is this process's own until it calls remove. It first
// removes those of processes that were killed.
func NewScratch(parent string) (dir string, remove func(), err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", nil, err
	}
	entries, err := os.ReadDir(parent)
	if err != nil {
		return "", nil, err
	}
	for _, left := range entries {
		if name, isLock := strings.CutSuffix(left.Name(), lockSuffix); isLock {
			if remove, err := lockScratch(filepath.Join(parent, name)); err == nil {
				remove()
			}
		}
	}
	for { // Another process may take a new lock for one that was left.
		dir = filepath.Join(parent, strings.ToLower(rand.Text()[:10]))
		if remove, err = lockScratch(dir); err == nil {
			return dir, remove, os.Mkdir(dir, 0o700)
		} else if !errors.Is(err, errInUse) {
			return "", nil, err
		}
	}
}

var errInUse = errors.New("the folder is in use")

func lockScratch(dir string) (remove func(), err error) {
	lock := flock.New(dir + lockSuffix)
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, errInUse
	}
	return func() { _, _, _ = RemoveAll(dir), lock.Close(), os.Remove(lock.Path()) }, nil
}

// RemoveAll removes a folder that a program has written to, even if it made parts read-only, as Go does.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	_ = fs.WalkDir(folder.FS(), ".", func(path string, found fs.DirEntry, err error) error {
		if err == nil && found.IsDir() {
			_ = folder.Chmod(path, 0o700) // The second try reports what is left.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
