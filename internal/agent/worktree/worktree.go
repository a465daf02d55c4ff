package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// recoverLimit keeps one piece from holding up a worker's start. Its next run hands over what is left.
const recoverLimit = 30 * time.Second

// Worktree is one run's use of a piece's worktree. Runs of one piece may overlap, in one worker or
// in several: the first to enter takes in the person's changes, and the last to leave seals it.
type Worktree struct {
	// Dir holds the piece's files.
	Dir string

	repository *Repository
	name       string
	notef      func(format string, args ...any)
	// outer is the linked worktree's git directory, in the person's repository.
	outer    string
	settings settings
	// presence is a shared lock that each run holds, and that a worker loses when it is killed.
	presence *flock.Flock

	// These are set only while the piece is locked.
	private private
	record  record
}

// Enter readies the worktree of the piece with this name for a run, which must then call
// [Worktree.Leave]. A new one starts from the piece's branch, or else from its dependencies, or else
// from HEAD. If the dependencies conflict, it is made all the same, and the error is a [*ConflictError].
// What a person should hear of, though nothing failed, goes to notef.
func (r *Repository) Enter(ctx context.Context, name string, notef func(format string, args ...any), dependencies ...Dependency) (*Worktree, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	t := r.worktree(name, notef)
	err := t.locked(ctx, func(alone bool) error {
		err := t.enter(ctx, alone, dependencies)
		if err == nil {
			err = t.presence.RLock()
		}
		if err != nil && alone {
			err = errors.Join(err, t.seal())
		}
		return err
	})
	if err != nil {
		_ = t.presence.Close()
		return nil, err
	}
	return t, nil
}

// Leave ends the run's use of the worktree, once its program has ended, and puts the program's
// commits on the piece's branch. If it fails, no commit is lost, and the error says where they are.
func (t *Worktree) Leave(ctx context.Context) error {
	defer func() { _ = t.presence.Close() }()
	// The worktree is sealed even if ctx has ended.
	return t.locked(context.WithoutCancel(ctx), func(alone bool) error { return t.leave(ctx, alone) })
}

// Recover leaves each worktree that a killed worker had entered, and tells notef of any failure.
func (r *Repository) Recover(ctx context.Context, notef func(format string, args ...any)) {
	pieces, _ := os.ReadDir(r.privateHome())
	for _, piece := range pieces {
		t := r.worktree(piece.Name(), notef)
		if last, err := readRecord(t.recordFile()); err != nil || !last.Entered {
			continue
		}
		err := t.locked(ctx, func(alone bool) (err error) {
			ctx, cancel := context.WithTimeout(ctx, recoverLimit)
			defer cancel()
			if t.outer = r.outerDir(t.Dir); !alone || t.outer == "" {
				return nil
			}
			if t.settings, err = t.readSettings(ctx); err != nil {
				return err
			}
			return t.leave(ctx, true)
		})
		if err != nil {
			notef("%s: %v", t.Dir, err)
		}
	}
}

func checkName(name string) error {
	if name != filepath.Base(name) || strings.HasPrefix(name, ".") {
		return fmt.Errorf("%q cannot name a worktree", name)
	}
	return nil
}

func (r *Repository) worktree(name string, notef func(format string, args ...any)) *Worktree {
	t := &Worktree{Dir: filepath.Join(r.home(), name), repository: r, name: name, notef: notef}
	t.presence = flock.New(t.own("runs.lock"))
	return t
}

// own returns a path in the folder that the worker keeps for the piece. A program may write only
// to privateDir there.
func (t *Worktree) own(name string) string {
	return filepath.Join(t.repository.privateHome(), t.name, name)
}

func (t *Worktree) privateDir() string { return t.own("git") }
func (t *Worktree) emptyDir() string   { return t.own("empty") }
func (t *Worktree) blankFile() string  { return t.own("blank") }
func (t *Worktree) recordFile() string { return t.own("record.json") }
func (t *Worktree) branch() string     { return branchPrefix + t.name }

// locked calls change with the piece to itself, and tells it whether no other run is in the worktree.
func (t *Worktree) locked(ctx context.Context, change func(alone bool) error) error {
	if err := errors.Join(os.MkdirAll(t.privateDir(), 0o700), os.MkdirAll(t.emptyDir(), 0o700)); err != nil {
		return err
	}
	unlock, err := lock(ctx, t.own("lock"))
	if err != nil {
		return err
	}
	defer unlock()

	if err := t.presence.Unlock(); err != nil {
		return err
	}
	alone, err := t.presence.TryLock()
	if err = errors.Join(err, t.presence.Unlock()); err != nil {
		return err
	}
	if t.record, err = readRecord(t.recordFile()); err != nil {
		return err
	}
	_, _ = reclaim(t.Dir), reclaim(t.privateDir()) // If one stays shut, its use fails and says so.
	if t.private.root, err = os.OpenRoot(t.privateDir()); err != nil {
		return err
	}
	defer func() { _ = t.private.root.Close() }()
	return errors.Join(change(alone), t.save())
}

func (t *Worktree) enter(ctx context.Context, alone bool, dependencies []Dependency) (err error) {
	if t.outer = t.repository.outerDir(t.Dir); t.outer == "" {
		alone = true // Whoever is left is in a folder that was deleted.
	}
	if alone {
		t.clearLocks(ctx)
	}
	if t.outer == "" && !t.repository.has(ctx, t.branch()) && ctx.Err() == nil {
		t.record.Base, t.record.Joining = "", true
		if err := t.save(); err != nil {
			return err
		}
	}
	var conflict *ConflictError
	if t.record.Joining && len(dependencies) > 0 {
		if conflict, err = t.join(ctx, dependencies); err != nil {
			return err
		}
	}
	if err := t.ready(ctx, alone); err != nil {
		return err
	}
	if conflict != nil {
		return conflict
	}
	t.settleBase(ctx)
	return nil
}

// ready makes the worktree if there is none, and turns it to the program.
func (t *Worktree) ready(ctx context.Context, alone bool) error {
	if t.outer == "" {
		if err := t.add(ctx); err != nil {
			return err
		}
	}
	if alone && !t.private.has("HEAD") {
		t.record = record{Made: t.record.Made, Base: t.record.Base, Joining: t.record.Joining}
	}
	// A run that is not contained must not bring credentials in while a contained one is there.
	t.record.Contained = t.repository.wall.Contains() || !alone && t.record.Contained
	t.record.Entered, t.record.Shared = true, !alone
	if err := errors.Join(t.save(), writeIfChanged(t.innerPointer(), pointerTo(t.privateDir())), writeIfChanged(t.blankFile(), "")); err != nil {
		return err
	}
	if err := t.takeIn(ctx, alone); err != nil {
		return err
	}
	if err := errors.Join(t.pinHooks(ctx), t.unseal(alone)); err != nil {
		return err
	}
	return t.welcome(ctx)
}

func (t *Worktree) leave(ctx context.Context, alone bool) error {
	var unsealed error
	if alone {
		unsealed = t.seal()
	}
	return errors.Join(t.handOver(ctx), unsealed)
}

// add makes the linked worktree.
func (t *Worktree) add(ctx context.Context) error {
	r := t.repository
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	branch := shortName(t.branch())
	t.record.Made = fromHead
	add := []string{"worktree", "add", "--quiet", "-b", branch, t.Dir, "HEAD"}
	if r.has(ctx, t.branch()) {
		if _, err := os.Lstat(t.Dir); errors.Is(err, fs.ErrNotExist) {
			_, _ = r.git(ctx, "worktree", "remove", t.Dir) // Git remembers a folder that was only deleted.
		}
		// A checkout runs filters, so a program's commits are checked out inside the wall.
		t.record.Made = fromBranch
		add = []string{"worktree", "add", "--quiet", "--no-checkout", t.Dir, branch}
	}
	if _, err := r.git(ctx, add...); err != nil {
		t.record.Made = ""
		return err
	}
	if t.outer = r.outerDir(t.Dir); t.outer == "" {
		return fmt.Errorf("git does not list the worktree that it made at %s", t.Dir)
	}
	return nil
}
