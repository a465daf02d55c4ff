package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const pointerPrefix = "gitdir: "

func (t *Worktree) pointerFile() string  { return filepath.Join(t.Dir, ".git") }
func (t *Worktree) innerPointer() string { return t.own("pointer") }
func (t *Worktree) nestedDir() string    { return t.own("nested") }

func pointerTo(gitDir string) string { return pointerPrefix + filepath.ToSlash(gitDir) + "\n" }

// unseal turns the worktree to the inner side.
func (t *Worktree) unseal(alone bool) error {
	if alone {
		t.restoreNested()
	}
	if !t.repository.wall.Substitutes() {
		return t.point(t.privateDir())
	} else if alone {
		return t.point(t.outer)
	}
	return nil
}

// seal makes the worktree safe for a person's git: it turns it to the outer side, and takes out
// each nested .git. Git would enter one that is a submodule, or that a person's shell is in, and
// run what its settings and hooks name.
func (t *Worktree) seal() error {
	if _, err := os.Lstat(t.Dir); err == nil && t.outer != "" {
		if err := errors.Join(t.point(t.outer), findNested(t.Dir, t.putAway)); err != nil {
			return fmt.Errorf("%s is not safe to run git in: %w", t.Dir, err)
		}
		if t.private.has("modules") {
			// By this folder `git worktree remove` knows to spare what submodules may hold.
			_ = os.Mkdir(t.personsSubmodules(), 0o755)
		}
	}
	t.record.Entered = false
	return nil
}

// point makes the worktree's .git file name a git directory. It writes in place, as replacing the
// file would undo the substitute in another run's wall.
func (t *Worktree) point(gitDir string) error {
	path := t.pointerFile()
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		if err := t.displace(path); err != nil {
			return err
		}
	} else if content, _ := os.ReadFile(path); string(content) == pointerTo(gitDir) {
		return nil
	}
	return os.WriteFile(path, []byte(pointerTo(gitDir)), 0o644)
}

// displace moves what is in the way to a new folder, since it may hold work.
func (t *Worktree) displace(path string) error {
	dir, err := os.MkdirTemp(t.own(""), "displaced-")
	if err != nil {
		return err
	}
	t.notef("%s was in the way, and is now in %s", path, dir)
	return os.Rename(path, filepath.Join(dir, "git"))
}

// findNested calls found with the relative path of each .git below the top of root.
func findNested(root string, found func(name string) error) error {
	var search func(dir string) error
	search = func(dir string) error {
		entries, err := listAsOwner(filepath.Join(root, dir))
		errs := []error{err}
		for _, entry := range entries {
			switch isGit := strings.EqualFold(entry.Name(), ".git"); {
			case isGit && dir != "":
				errs = append(errs, found(filepath.Join(dir, entry.Name())))
			case entry.IsDir() && entry.Name() != ".git":
				errs = append(errs, search(filepath.Join(dir, entry.Name())))
			}
		}
		return errors.Join(errs...)
	}
	return search("")
}

// listAsOwner lists a folder even if a program took away the right to. It passes over one that is
// gone, or is another user's, which git does not trust.
func listAsOwner(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) && reclaim(dir) == nil {
		return os.ReadDir(dir)
	} else if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// reclaim gives a folder's owner every right to it.
func reclaim(dir string) error {
	info, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrPermission) && reclaim(filepath.Dir(dir)) == nil {
		info, err = os.Lstat(dir)
	}
	if err != nil || !info.IsDir() || info.Mode()&0o700 == 0o700 {
		return err
	}
	return os.Chmod(dir, info.Mode()|0o700)
}

// putAway moves a nested .git to the same path in the piece's own folder, until the next run.
func (t *Worktree) putAway(name string) error {
	path, target := filepath.Join(t.Dir, name), filepath.Join(t.nestedDir(), name)
	if t.personsSubmodule(path) != "" {
		return nil
	}
	if _, err := os.Lstat(target); err == nil {
		if err := t.displace(target); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	err := os.Rename(path, target)
	if errors.Is(err, fs.ErrPermission) && errors.Join(reclaim(filepath.Dir(path)), reclaim(path)) == nil {
		err = os.Rename(path, target)
	}
	return err
}

// restoreNested puts back each nested .git whose folder is still there and has no other.
func (t *Worktree) restoreNested() {
	top, err := filepath.EvalSymlinks(t.Dir)
	if err != nil {
		return
	}
	_ = findNested(t.nestedDir(), func(name string) error {
		path := filepath.Join(top, name)
		if dir, _ := filepath.EvalSymlinks(filepath.Dir(path)); dir != filepath.Dir(path) {
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return nil
		}
		return os.Rename(filepath.Join(t.nestedDir(), name), path)
	})
}
