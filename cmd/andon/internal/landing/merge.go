package landing

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worktree"
)

// Merge merges the chosen finished items into the branch that is checked out. The merges are made
// apart from the checkout, which then moves once, or not at all.
func (o Order) Merge(ctx context.Context) (Report, error) {
	target, err := o.Repository.Target(ctx)
	if err != nil {
		return Report{}, err
	}
	defer target.Release()
	w, err := o.newWalk(ctx, target.Commit)
	if err != nil {
		return Report{}, err
	}
	m := &merges{walk: w, target: target, head: target.Commit}
	if m.tree, err = o.Repository.TreeOf(ctx, m.head); err != nil {
		return Report{}, err
	}
	report, err := w.along(ctx, m, target.Branch)
	if err == nil {
		err = target.Advance(ctx, m.head)
	}
	if err != nil {
		return Report{}, fmt.Errorf("nothing was landed: %w", err)
	}
	if m.head != target.Commit {
		report.Unfiltered = target.Unfiltered()
	}
	return report, o.record(ctx, report)
}

// merges is the route of one merge commit for each item.
type merges struct {
	*walk
	target *worktree.Target
	// head is the last merge so far, and tree its files.
	head, tree string
}

// find notices a change that a person copied to the branch, by a squash or a cherry-pick.
func (m *merges) find(ctx context.Context, i *item) (Outcome, error) {
	if i.chosen && len(m.obstacles(i)) == 0 {
		return Outcome{}, nil // Sending it will show.
	}
	tree, _, err := m.combine(ctx, i, i.tip)
	if tree == m.tree {
		return landed(m.head, true), err
	}
	return Outcome{}, err
}

func (m *merges) send(ctx context.Context, i *item) (Outcome, error) {
	theirs := i.tip
	tree, conflicts, err := m.combine(ctx, i, theirs)
	for _, resolution := range m.resolutions(i) {
		if tree == "" && err == nil && m.Repository.Holds(ctx, resolution, i.tip) {
			theirs = resolution
			tree, _, err = m.combine(ctx, i, theirs)
		}
	}
	switch {
	case err != nil:
		return Outcome{}, err
	case tree == "":
		return conflicting(conflicts), nil
	case tree == m.tree:
		return landed(m.head, true), nil
	}
	m.tree = tree
	m.head, err = m.target.Record(ctx, tree, fmt.Sprintf("Merge %s\n\nAndon-Order: %s\nAndon-Card: %s", i.subject(), m.ID, i.piece), m.head, theirs)
	return landed(m.head, false), err
}

// resolutions lists the commits from which an item's dependents started, where they hold no other work that is
// still to land. A person who settled its conflict for one of them need not do so again.
func (m *merges) resolutions(i *item) (commits []string) {
	toLand := func(needed *item) bool {
		_, tried := m.outcomes[needed]
		return needed != i && (!tried || len(m.stuck[needed]) > 0)
	}
	for _, dependent := range m.items {
		if dependent.tip != "" && len(dependent.needs) > 1 && slices.Contains(dependent.needs, i) && !slices.ContainsFunc(dependent.needs, toLand) {
			commits = append(commits, dependent.reported.Base)
		}
	}
	return commits
}

// combine merges one of an item's commits with the head, in which a dependency that was copied counts as merged.
func (m *merges) combine(ctx context.Context, i *item, commit string) (tree string, conflicts []string, _ error) {
	ours, err := m.target.Graft(ctx, m.head, m.copied(i))
	if err != nil {
		return "", nil, err
	}
	return m.target.Combine(ctx, ours, commit)
}

// copied lists the tips of the item's dependencies that landed without their own commits.
func (m *merges) copied(i *item) (tips []string) {
	for _, needed := range i.needs {
		switch outcome := m.outcomes[needed]; {
		case outcome.Status == client.LandingStatusUnchanged:
			tips = append(tips, m.copied(needed)...)
		case outcome.Earlier && needed.tip != "" && !m.history.holds(needed):
			tips = append(tips, needed.tip)
		}
	}
	return tips
}
