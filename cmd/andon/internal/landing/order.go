// Package landing hands an order's work over to a person: it shows each item's change, merges the
// finished ones or opens pull requests for them, and removes their worktrees.
//
// The server knows which commits each item's worker reported, and the repository has them. What has
// landed is always asked of the repository, so a merge that was made or undone by hand counts.
package landing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/plaintext"
)

// namesLength is how much of a list of files or keys a note has room for.
const namesLength = 200

// Order is a work order, and the repository in which its work was done.
type Order struct {
	ID string
	// Keys choose among its items. None stands for all.
	Keys       []string
	API        *client.Client
	Repository *worktree.Repository
}

// item is one that has started, with its commits as the repository has them.
type item struct {
	// id is empty for a dependency in another order. piece names its worktree and branch.
	id, key, title, piece string
	status                client.WorkOrderItemStatus
	chosen, ended         bool
	needs                 []*item
	// reported is nil if it was not made in a worktree.
	reported *client.Commits
	// tip is its branch's commit, which a person may have added to, or else the reported one. It is empty if that is not here.
	tip string
	// landedAs is the commit that merged it, as the server last heard.
	landedAs string
}

func (i *item) finished() bool { return i.status == client.WorkOrderItemStatusFinished }

// unchanged reports whether it has no commit of its own.
func (i *item) unchanged() bool {
	return i.reported == nil || cmp.Or(i.tip, i.reported.Tip) == i.reported.Base
}

func (i *item) subject() string { return plaintext.Line(i.key + ": " + i.title) }

func (i *item) whereToFind() string {
	return "its commits are not in this repository; fetch " + worktree.BranchOf(i.piece) + " from where it was made"
}

// read returns the items that have started, each after those that it needs, and the keys of the chosen ones that have not.
func (o Order) read(ctx context.Context) (items []*item, unstarted []string, _ error) {
	changes, err := client.Collect(o.API.WorkOrderChanges(ctx, o.ID))
	if err != nil {
		return nil, nil, err
	}
	var keys []string
	byPiece := map[string]*item{}
	for _, change := range changes {
		keys = append(keys, change.Key)
		chosen := len(o.Keys) == 0 || slices.Contains(o.Keys, change.Key)
		if change.Card == nil {
			if chosen {
				unstarted = append(unstarted, change.Key)
			}
			continue
		}
		i := &item{id: change.ID, key: change.Key, title: change.Title, piece: change.Card.ID, status: change.Status, chosen: chosen, reported: change.Card.Commits}
		i.ended = change.Card.Status == client.CardStatusDone || change.Card.Status == client.CardStatusDropped
		if change.Landing != nil {
			i.landedAs = change.Landing.Commit
		}
		items, byPiece[i.piece] = append(items, i), i
	}
	for _, key := range o.Keys {
		if !slices.Contains(keys, key) {
			return nil, nil, fmt.Errorf("no item has the key %q%s", key, document.Suggest(key, keys))
		}
	}
	for _, change := range changes {
		if change.Card != nil {
			link(byPiece, change.Card)
		}
	}
	items = needsFirst(items)
	return items, unstarted, o.findTips(ctx, items)
}

func link(byPiece map[string]*item, card *client.CardChange) {
	for _, d := range card.Dependencies {
		if byPiece[d.CardID] == nil {
			byPiece[d.CardID] = &item{key: d.Key, title: d.Title, piece: d.CardID, status: client.WorkOrderItemStatusFinished, reported: d.Commits, landedAs: d.LandedAs}
		}
		byPiece[card.ID].needs = append(byPiece[card.ID].needs, byPiece[d.CardID])
	}
}

func needsFirst(items []*item) (sorted []*item) {
	seen := map[*item]bool{}
	var add func(items []*item)
	add = func(items []*item) {
		for _, i := range items {
			if !seen[i] {
				seen[i] = true
				add(i.needs)
				sorted = append(sorted, i)
			}
		}
	}
	add(items)
	return sorted
}

// findTips trusts no branch that lacks the reported commit's objects, since it was fetched before the work was finished.
func (o Order) findTips(ctx context.Context, items []*item) error {
	revisions := map[string]bool{}
	for _, i := range items {
		if i.reported != nil {
			revisions[i.reported.Tip], revisions[worktree.BranchOf(i.piece)] = true, true
		}
	}
	found, err := o.Repository.Commits(ctx, slices.Collect(maps.Keys(revisions)))
	for _, i := range items {
		if i.reported != nil && found[i.reported.Tip] != "" {
			i.tip = cmp.Or(found[worktree.BranchOf(i.piece)], i.reported.Tip)
		}
	}
	return err
}

// uncommitted says what is left in an item's worktree, or returns "".
func (o Order) uncommitted(ctx context.Context, i *item) (string, error) {
	files, err := o.Repository.Uncommitted(ctx, i.piece)
	if len(files) == 0 {
		return "", err
	}
	return "not committed in " + o.Repository.DirOf(i.piece) + ": " + few(files), err
}

func few(names []string) string { return plaintext.Clip(strings.Join(names, ", "), namesLength) }
