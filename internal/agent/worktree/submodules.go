package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxPointerBytes = 4096

// personsSubmodules holds the git directories of submodules that were checked out from outside.
// A program can only read them.
func (t *Worktree) personsSubmodules() string { return filepath.Join(t.outer, "modules") }

// personsSubmodule returns the path in personsSubmodules that a nested .git names, or "".
func (t *Worktree) personsSubmodule(pointer string) string {
	if info, err := os.Lstat(pointer); err != nil || !info.Mode().IsRegular() || info.Size() > maxPointerBytes {
		return ""
	}
	content, _ := os.ReadFile(pointer)
	target, ok := strings.CutPrefix(strings.TrimSuffix(string(content), "\n"), pointerPrefix)
	// Going up from a link leads elsewhere than the text says, so the path must be clean.
	if !ok || filepath.ToSlash(filepath.Clean(target)) != target {
		return ""
	}
	name, err := filepath.Rel(t.personsSubmodules(), resolve(filepath.Dir(pointer), target))
	if err != nil || !filepath.IsLocal(name) {
		return ""
	}
	return name
}

// submoduleSettings lists the configuration files in personsSubmodules.
func (t *Worktree) submoduleSettings() (files []string) {
	_ = filepath.WalkDir(t.personsSubmodules(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "config" && isDir(filepath.Join(filepath.Dir(path), "objects")) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// adoptSubmodules moves the submodules of a worktree that plain git made to the inner side, so
// that a program can go on updating them and committing in them.
func (t *Worktree) adoptSubmodules(ctx context.Context) error {
	adopted := filepath.Join(t.privateDir(), "modules")
	if t.record.Contained || os.Rename(t.personsSubmodules(), adopted) != nil {
		return nil //nolint:nilerr // There are none, or they stay the person's.
	}
	return findNested(t.Dir, func(name string) error {
		pointer := filepath.Join(t.Dir, name)
		module := t.personsSubmodule(pointer)
		if module == "" {
			return nil
		}
		gitDir := filepath.Join(adopted, module)
		_, err := t.repository.git(context.WithoutCancel(ctx), "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", filepath.Dir(pointer))
		return errors.Join(err, os.WriteFile(pointer, []byte(pointerTo(gitDir)), 0o644))
	})
}
