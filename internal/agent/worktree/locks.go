package worktree

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/domain"
)

const (
	lockSuffix = ".lock"
	// lockPatience is how long a lock must have stood before it counts as left behind. Editors
	// hold one for a moment with no git process. It is also how long a git that is running gets to finish.
	lockPatience = 2 * time.Second
)

// clearLocks removes the locks that a killed git left. No other run may be in the worktree.
func (t *Worktree) clearLocks(ctx context.Context) {
	// Only the piece's programs use the private repository, and they have ended.
	_ = fs.WalkDir(t.private.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == "objects" && !strings.Contains(name, "refs/"):
			return fs.SkipDir
		case strings.HasSuffix(name, lockSuffix) && !entry.IsDir() && !strings.HasPrefix(name, "hooks/") && t.private.root.Remove(name) == nil:
			t.notef("removed %s, which a killed git left", filepath.Join(t.privateDir(), name))
		}
		return nil //nolint:nilerr // A folder that cannot be read hides no other's locks.
	})

	r := t.repository
	if branch := filepath.Join(r.common, t.branch()) + lockSuffix; exists(branch) {
		t.clearLock(ctx, branch, r.everywhere())
	}
	if t.outer == "" {
		return
	}
	for _, name := range []string{"index", "HEAD", "ORIG_HEAD"} {
		t.clearLock(ctx, filepath.Join(t.outer, name+lockSuffix), []string{t.Dir, t.own(""), t.outer})
	}
}

// clearLock removes a lock in the person's repository, unless a git that works in one of the places may hold it.
// Git need not keep its lock open, so that would tell nothing.
func (t *Worktree) clearLock(ctx context.Context, path string, places []string) {
	seen, err := os.Lstat(path)
	if err != nil {
		return
	}
	// A git that starts from now on cannot hold a lock that is there already.
	suspects, known := gitsIn(places)
	for began := time.Now(); known && time.Since(began) < lockPatience && (len(suspects) > 0 || time.Since(seen.ModTime()) < lockPatience); {
		if domain.Sleep(ctx, lockPollInterval) != nil {
			return
		}
		running, _ := gitsIn(places)
		suspects = slices.DeleteFunc(suspects, func(id string) bool { return !slices.Contains(running, id) })
	}
	now, err := os.Lstat(path)
	switch {
	case err != nil || !os.SameFile(seen, now) || !now.ModTime().Equal(seen.ModTime()):
	case !known:
		t.notef("%s is in the way; delete it if no git is running", path)
	case len(suspects) > 0:
		t.notef("%s is left alone, since git is running as process %s", path, suspects[0])
	case os.Remove(path) == nil:
		t.notef("removed %s, which a killed git left", path)
	}
}

// everywhere lists the folders from which a git can reach the repository's refs.
func (r *Repository) everywhere() []string {
	places := []string{r.checkout, r.home(), filepath.Dir(r.common)}
	pointers, _ := filepath.Glob(filepath.Join(r.common, "worktrees", "*", "gitdir"))
	for _, pointer := range pointers {
		if target, err := os.ReadFile(pointer); err == nil {
			places = append(places, filepath.Dir(resolve(filepath.Dir(pointer), strings.TrimSpace(string(target)))))
		}
	}
	return places
}
