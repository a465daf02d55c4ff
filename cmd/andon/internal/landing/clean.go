package landing

import (
	"context"
	"fmt"
)

// Workspace is what came of cleaning up after one item.
type Workspace struct {
	Key string `json:"key"`
	Dir string `json:"dir"`
	// Kept says why it was not removed.
	Kept string `json:"kept,omitzero"`
}

// Clean removes the worktree of each item that has ended and has nothing left to land, and its branch if the
// person's has all of its commits. It returns the worktrees that there were, as far as it got.
func (o Order) Clean(ctx context.Context) ([]Workspace, error) {
	workspaces := []Workspace{}
	target, err := o.Repository.Target(ctx)
	if err != nil {
		return workspaces, err
	}
	defer target.Release()
	w, err := o.newWalk(ctx, target.Commit)
	if err != nil {
		return workspaces, err
	}
	merged := map[string]string{}
	for _, i := range w.items {
		if !i.chosen {
			continue
		}
		workspace := Workspace{Key: i.key, Dir: o.Repository.DirOf(i.piece)}
		present := o.Repository.HasWorktree(i.piece)
		if workspace.Kept, err = w.whyKeep(ctx, i, target.Branch); workspace.Kept == "" && err == nil {
			workspace.Kept, err = o.Repository.Remove(ctx, i.piece)
		}
		if err != nil {
			return workspaces, fmt.Errorf("%s: %w", i.key, err)
		}
		if present {
			workspaces = append(workspaces, workspace)
		}
		if workspace.Kept == "" && w.history.holds(i) {
			merged[i.piece] = i.tip
		}
	}
	return workspaces, o.Repository.DeleteBranches(ctx, merged)
}

// whyKeep returns "" if the item's commits need no worktree any more.
func (w *walk) whyKeep(ctx context.Context, i *item, branch string) (string, error) {
	switch {
	case !i.ended:
		return "it is not finished", nil
	case i.reported == nil:
		return "no run has reported its commits", nil
	case i.unchanged() || w.history.holds(i):
		return "", nil
	}
	if commit, err := w.history.landedAs(ctx, i); commit != "" || err != nil {
		return "", err
	}
	return "it has commits that " + branch + " lacks", nil
}
