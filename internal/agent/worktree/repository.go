// Package worktree gives each piece of work a git worktree, a branch and git state of its own.
//
// One folder of files has two git directories. Seen from outside it is an ordinary linked worktree
// of the person's repository: the outer side. A program sees a private repository, which borrows
// the person's objects and has a copy of their refs and settings: the inner side. Before a run,
// what the person changed is taken in (takein.go). After it, the program's commits are handed over
// (handover.go), and what would make the person's git run the program's code is put away (seal.go).
//
// The program controls the private directory. So git runs there only inside the wall, and this
// package touches it only through [private], which follows no link out of it.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/agent/wall"
)

const (
	branchPrefix     = "refs/heads/andon/"
	homeSuffix       = ".worktrees"
	lockPollInterval = 20 * time.Millisecond
)

// Repository is a person's repository. Any number of workers may share one.
type Repository struct {
	// checkout is the top of the person's own working tree.
	checkout string
	// common is the git directory that all of its worktrees share.
	common string
	// borrowed lists the object folders of other repositories that it relies on.
	borrowed []string
	// program is the git that runs outside the wall.
	program string
	environ []string
	wall    *wall.Wall
}

// Open finds the repository that holds dir. Git gets environ, and runs inside w, which may be nil,
// whenever it works on what a program wrote.
func Open(ctx context.Context, dir string, environ []string, w *wall.Wall) (*Repository, error) {
	r, err := find(ctx, dir, environ)
	if err != nil {
		return nil, fmt.Errorf("cannot make worktrees of %s: %w", dir, err)
	}
	r.wall, r.borrowed = w, alternates(r.objects(), nil)
	if err := os.MkdirAll(r.privateHome(), 0o755); err != nil {
		return nil, err
	}
	return r, nil
}

// Find is [Open] for a person who reads, lands or removes pieces' work, and enters none. From
// inside a piece's worktree it finds their own checkout, and runs no git among the program's files.
func Find(ctx context.Context, dir string, environ []string) (*Repository, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if owner := (Repository{checkout: strings.TrimSuffix(above, homeSuffix)}); owner.home() == above && isDir(owner.privateHome()) {
			dir = owner.checkout
		}
	}
	return find(ctx, dir, environ)
}

func find(ctx context.Context, dir string, environ []string) (*Repository, error) {
	program, err := wall.FindTrusted("git")
	if err != nil {
		return nil, err
	}
	r := &Repository{program: program, checkout: dir, environ: gitEnviron(environ)}
	top, err := r.git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r.checkout = filepath.Clean(top)
	common, err := r.git(ctx, "rev-parse", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	if r.common, err = filepath.EvalSymlinks(resolve(r.checkout, common)); err != nil {
		return nil, err
	}
	if !r.has(ctx, "HEAD") {
		return nil, errors.New("it has no commit yet; make one")
	}
	return r, nil
}

// home lies beside the repository, where its own tools and searches do not stumble on it.
func (r *Repository) home() string { return r.checkout + homeSuffix }

func (r *Repository) privateHome() string { return filepath.Join(r.home(), ".private") }
func (r *Repository) objects() string     { return filepath.Join(r.common, "objects") }

func (r *Repository) has(ctx context.Context, revision string) bool {
	_, err := r.git(ctx, "rev-parse", "--verify", revision)
	return err == nil
}

// lock is held to add a worktree or change a setting, which git fails to do twice at once.
func (r *Repository) lock(ctx context.Context) (unlock func(), err error) {
	return lock(ctx, filepath.Join(r.home(), ".lock"))
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, lockPollInterval); err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

// outerDir returns the git directory of the linked worktree at dir, or "" if there is none. It
// does not ask the worktree's .git file, which a program may have written.
func (r *Repository) outerDir(dir string) string {
	worktree, err := os.Stat(dir)
	if err != nil {
		return ""
	}
	owns := func(outer string) bool {
		pointer, _ := os.ReadFile(filepath.Join(outer, "gitdir"))
		owner, err := os.Stat(filepath.Dir(resolve(outer, strings.TrimSpace(string(pointer)))))
		return err == nil && os.SameFile(owner, worktree)
	}
	all := filepath.Join(r.common, "worktrees")
	if outer := filepath.Join(all, filepath.Base(dir)); owns(outer) {
		return outer
	}
	entries, _ := os.ReadDir(all) // Git numbers a name that is taken.
	for _, entry := range entries {
		if outer := filepath.Join(all, entry.Name()); owns(outer) {
			return outer
		}
	}
	return ""
}

// resolve returns path, which may be relative to dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
