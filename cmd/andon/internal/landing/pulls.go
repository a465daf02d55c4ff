package landing

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worktree"
)

// OpenPullRequests pushes each chosen finished item, and sees that it has one pull request to the
// branch that is checked out. It tells opened of each new one, since that takes a while.
func (o Order) OpenPullRequests(ctx context.Context, opened func(key string)) (Report, error) {
	target, err := o.Repository.Target(ctx)
	if err != nil {
		return Report{}, err
	}
	defer target.Release()
	p := &pulls{target: target, opened: opened, known: map[*item]pullRequest{}}
	if p.remote, err = target.Fetch(ctx); err != nil {
		return Report{}, err
	}
	if p.github, err = findGitHub(o.Repository.Checkout(), p.remote.Address); err != nil {
		return Report{}, err
	}
	if p.walk, err = o.newWalk(ctx, p.remote.Commit); err != nil {
		return Report{}, err
	}
	report, err := p.along(ctx, p, p.remote.Tracking)
	return report, errors.Join(err, o.record(ctx, report))
}

// pulls is the route of one pull request for each item. All go to the person's branch: one that
// went to a dependency's branch could be merged there after that had landed, and so be lost.
type pulls struct {
	*walk
	target *worktree.Target
	remote *worktree.Remote
	github github
	opened func(key string)
	known  map[*item]pullRequest
}

func (p *pulls) find(ctx context.Context, i *item) (outcome Outcome, _ error) {
	pull, err := p.github.find(ctx, worktree.BranchOf(i.piece))
	switch p.known[i] = pull; {
	case err != nil || pull.URL == "":
	case pull.State == stateMerged:
		outcome = landed(pull.MergeCommit.OID, true)
	case pull.State != stateOpen:
		outcome = skipped("its pull request was closed; reopen it to land it")
	case !i.chosen || !p.Repository.Holds(ctx, i.tip, pull.Head): // Somebody has pushed to it, and it is theirs now.
		outcome = outcomeOf(client.LandingStatusPullRequest)
		outcome.Earlier = true
	}
	outcome.URL = pull.URL
	return outcome, err
}

func (p *pulls) send(ctx context.Context, i *item) (Outcome, error) {
	pull := p.known[i]
	if !p.Repository.Holds(ctx, p.remote.Commit, p.Repository.ForkPoint(ctx, p.target.Commit, i.tip)) {
		return skipped("it would publish commits of %[1]s that %[2]s lacks; push %[1]s first", p.target.Branch, p.remote.Name), ctx.Err()
	}
	if _, files, err := p.target.Combine(ctx, p.remote.Commit, i.tip); files != nil || err != nil {
		outcome := conflicting(files)
		outcome.URL = pull.URL
		return outcome, err
	}
	if pull.Head != i.tip {
		if err := p.remote.Push(ctx, i.piece, i.tip); err != nil {
			return skipped("%v", err), ctx.Err()
		}
	}
	outcome := outcomeOf(client.LandingStatusPullRequest)
	if outcome.URL, outcome.Earlier = pull.URL, pull.URL != ""; outcome.Earlier {
		return outcome, nil
	}
	url, err := p.github.open(ctx, worktree.BranchOf(i.piece), p.target.Branch, i.subject(), p.describe(i))
	if outcome.URL = url; err == nil {
		p.opened(i.key)
	}
	return outcome, err
}

func (p *pulls) describe(i *item) string {
	var body strings.Builder
	fmt.Fprintf(&body, "Made for the Andon order `%s`, as `%s`.\n", p.ID, i.piece)
	for _, needed := range i.needs {
		if outcome := p.outcomes[needed]; outcome.Status == client.LandingStatusPullRequest {
			fmt.Fprintf(&body, "\nMerge %s first. This builds on it, and shows its commits until then.\n", outcome.URL)
		}
	}
	return body.String()
}
