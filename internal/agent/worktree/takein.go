package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// underWay names what a git directory holds of work that is not committed: the index, and a merge,
// rebase or the like that has stopped half-way.
var underWay = []string{
	"index", "MERGE_HEAD", "MERGE_MODE", "MERGE_MSG", "MERGE_AUTOSTASH", "SQUASH_MSG",
	"CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "rebase-merge", "rebase-apply", "sequencer",
}

// takeIn brings the inner side up to date with the person's repository. While another run is in
// the worktree, it leaves the refs and the index to that run.
func (t *Worktree) takeIn(ctx context.Context, alone bool) error {
	var (
		outer   position
		listing string
		reads   errgroup.Group
	)
	reads.Go(func() (err error) { t.settings, err = t.readSettings(ctx); return err })
	if alone {
		reads.Go(func() (err error) { outer, err = t.outerPosition(ctx); return err })
		reads.Go(func() (err error) { listing, err = t.repository.listRefs(ctx); return err })
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	if err := t.copySettings(ctx); err != nil || !alone {
		return err
	}
	if err := t.copyFiles(); err != nil {
		return err
	}
	if err := t.follow(ctx, outer); err != nil {
		return err
	}
	return t.copyRefs(listing)
}

// copyFiles copies the hooks and the other files by which git works, each when the person's has changed.
func (t *Worktree) copyFiles() error {
	type file struct {
		content string
		mode    fs.FileMode
	}
	files := map[string]file{"objects/info/alternates": {t.repository.objects() + "\n", 0o644}}
	var add func(dir, name string)
	add = func(dir, name string) {
		path := filepath.Join(dir, name)
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".sample") {
				add(dir, name+"/"+entry.Name())
			}
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if content, err := os.ReadFile(path); err == nil {
				files[name] = file{string(content), info.Mode().Perm()}
			}
		}
	}
	for _, name := range []string{"hooks", "info/exclude", "info/attributes", "info/grafts", "shallow"} {
		add(t.repository.common, name)
	}
	add(t.outer, "info/sparse-checkout")

	var errs []error
	now := make(map[string]string)
	for name, file := range files {
		if now[name] = digest(file.mode.String() + file.content); now[name] != t.record.Files[name] {
			errs = append(errs, t.private.write(name, file.content, file.mode))
		}
	}
	for name := range t.record.Files {
		if now[name] == "" {
			_ = t.private.root.Remove(name)
		}
	}
	if err := errors.Join(append(errs, t.private.mkdir("hooks"), t.private.mkdir("info"))...); err != nil {
		return err
	}
	t.record.Files = now
	return nil
}

// follow gives the inner side what a person has committed, staged or checked out since the last run.
func (t *Worktree) follow(ctx context.Context, outer position) (err error) {
	last := &t.record
	staged := last.Staged
	if stamp(os.Stat(t.outerIndex())) != last.Index {
		staged = t.stagedTree(ctx)
	}
	if outer == last.Outer && staged == last.Staged && last.Made == "" {
		last.Index = stamp(os.Stat(t.outerIndex()))
		return nil
	}

	if last.Inner != (position{}) {
		if last.Made == fromHead {
			last.Persons = ""
		} else if outer.Commit != last.Outer.Commit {
			last.Persons = outer.Commit
		}
		// A killed worker may have left commits, which must be safe before the inner side moves.
		var moved *movedError
		if err := t.handOver(ctx); errors.As(err, &moved) {
			t.notef("%v", moved)
		} else if err != nil {
			return err
		}
		if outer, err = t.outerPosition(ctx); err != nil {
			return err
		}
	} else if err := t.adoptSubmodules(ctx); err != nil {
		return err
	}
	if err := t.placeInner(outer); err != nil {
		return err
	}
	shared, _ := fs.Glob(os.DirFS(t.outer), "sharedindex.*")
	for _, name := range append(shared, underWay...) {
		if err := t.private.replace(name, t.outer); err != nil {
			return err
		}
	}
	if err := t.checkOut(ctx, outer.Commit); err != nil {
		return err
	}
	last.Outer = outer
	last.Staged, last.Index = t.stagedTree(ctx), stamp(os.Stat(t.outerIndex()))
	return nil
}

// checkOut gives the worktree a commit's files, if git has not. It has not when the branch was
// moved from another checkout, and the program's next commit would then undo that change.
func (t *Worktree) checkOut(ctx context.Context, commit string) error {
	if t.record.Made == fromBranch {
		if err := t.innerGit(ctx, "read-tree", "--reset", "-u", commit); err != nil {
			return err
		}
		return t.resetOuterIndex(ctx)
	}
	// The log of HEAD has only the moves that were made in this worktree.
	checkedOut, err := t.outerGit(ctx, "rev-list", "--walk-reflogs", "--max-count=1", "HEAD", "--")
	if err != nil || checkedOut == "" || checkedOut == commit {
		return err
	}
	_ = t.innerGit(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // It fails if a file has changed.
	if err := t.innerGit(ctx, "read-tree", "-m", "-u", checkedOut, commit); err != nil {
		return fmt.Errorf("%s was moved from another checkout, and the changes in %s are in the way; commit or reset them there: %w",
			shortName(t.branch()), t.Dir, err)
	}
	return t.resetOuterIndex(ctx)
}
