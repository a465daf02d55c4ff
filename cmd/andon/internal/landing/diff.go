package landing

import (
	"context"
	"fmt"

	"github.com/andon/andon/client"
)

// Change is what one item did, without what it started from.
type Change struct {
	Key    string                     `json:"key"`
	Title  string                     `json:"title"`
	Status client.WorkOrderItemStatus `json:"status"`
	Diff   string                     `json:"diff"`
	// Note says why there is no diff, or what it leaves out.
	Note string `json:"note,omitzero"`
}

// Diff shows the change of each chosen item that has started, as a patch or as a count of lines by file.
// It fails at the end if the repository lacks any.
func (o Order) Diff(ctx context.Context, stat bool, show func(Change) error) error {
	items, unstarted, err := o.read(ctx)
	if err != nil {
		return err
	}
	if len(unstarted) > 0 && (len(o.Keys) > 0 || len(items) == 0) {
		return fmt.Errorf("not started yet: %s", few(unstarted))
	}
	merger, err := o.Repository.Merger(ctx)
	if err != nil {
		return err
	}
	var missing []string
	for _, i := range items {
		if !i.chosen {
			continue
		}
		change := Change{Key: i.key, Title: i.title, Status: i.status}
		switch {
		case i.reported == nil:
			change.Note = "no run of it has completed under --worktree"
		case i.tip == "":
			change.Note, missing = i.whereToFind(), append(missing, i.key)
		default:
			if change.Diff, err = merger.Diff(ctx, i.reported.Base, i.tip, stat); err == nil {
				change.Note, err = o.uncommitted(ctx, i)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", i.key, err)
		}
		if err := show(change); err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s does not have the commits of %s", o.Repository.Checkout(), few(missing))
	}
	return nil
}
