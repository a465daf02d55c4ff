package landing

import (
	"context"

	"github.com/andon/andon/internal/agent/worktree"
)

// history says which items a commit has.
type history struct {
	repository *worktree.Repository
	head       string
	// lacks has the items' commits that are not in it.
	lacks map[string]bool
}

func (o Order) historyOf(ctx context.Context, head string, items []*item) (history, error) {
	tips := make([]string, len(items))
	for n, i := range items {
		tips[n] = i.tip
	}
	lacks, err := o.Repository.Beyond(ctx, tips, head)
	return history{repository: o.Repository, head: head, lacks: lacks}, err
}

// holds reports whether it has the item's very commits.
func (h history) holds(i *item) bool { return i.tip != "" && !h.lacks[i.tip] }

// landedAs returns the commit that brought in an item's work, or "" if none is known to have.
func (h history) landedAs(ctx context.Context, i *item) (string, error) {
	r := h.repository
	recorded := r.Holds(ctx, h.head, i.landedAs)
	switch {
	case h.holds(i) && recorded && r.Holds(ctx, i.landedAs, i.tip):
		return i.landedAs, nil
	case h.holds(i):
		return r.MergedBy(ctx, h.head, i.tip)
	case recorded && !r.Holds(ctx, i.landedAs, i.reported.Tip): // It was squashed or rebased.
		if more, err := h.hasGrown(ctx, i); more || err != nil {
			return "", err
		}
		return i.landedAs, nil
	case i.landedAs != "" && r.HoldsCopies(ctx, h.head, i.reported.Base, i.tip): // A rebase has flattened its merge.
		return h.head, nil
	}
	return "", ctx.Err()
}

// hasGrown reports whether a person has given an item's branch a change that the copy which landed lacks.
func (h history) hasGrown(ctx context.Context, i *item) (bool, error) {
	if i.tip == "" || i.tip == i.reported.Tip {
		return false, nil
	}
	merger, err := h.repository.Merger(ctx)
	if err != nil {
		return false, err
	}
	both, _, err := merger.Combine(ctx, i.landedAs, i.tip)
	if err != nil {
		return false, err
	}
	copied, err := h.repository.TreeOf(ctx, i.landedAs)
	return both != copied, err
}
