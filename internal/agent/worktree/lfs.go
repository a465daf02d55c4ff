package worktree

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
)

// largeFiles is where Git LFS keeps the person's files. From the private repository it finds them
// beside the borrowed objects.
func (t *Worktree) largeFiles() string { return t.settings.largeFiles(t.repository) }

func (all settings) largeFiles(r *Repository) string {
	return filepath.Join(resolve(r.common, cmp.Or(all.last("lfs.storage").value, "lfs")), "objects")
}

// fetchLargeFiles copies what Git LFS stored for the program, without which its commits hold only pointers.
func (t *Worktree) fetchLargeFiles() error {
	for _, name := range t.private.files("lfs/objects") {
		id := path.Base(name)
		if len(id) != 2*sha256.Size || !objectID().MatchString(id) {
			continue
		}
		target := filepath.Join(t.largeFiles(), id[:2], id[2:4], id)
		if _, err := os.Stat(target); err == nil {
			continue
		}
		if err := t.private.copyLargeFile(name, target); err != nil {
			return err
		}
	}
	return nil
}

// copyLargeFile copies a file only if its name is the digest of its content.
func (p private) copyLargeFile(name, target string) error {
	source, err := p.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(target), ".next-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(next.Name()) }()

	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(next, sum), source)
	if err = errors.Join(err, next.Chmod(0o644), next.Close()); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != path.Base(name) {
		return fmt.Errorf("the Git LFS file %s does not match its name", name)
	}
	return os.Rename(next.Name(), target)
}
