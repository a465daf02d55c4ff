package worktree

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
)

// Questions about commits, which git answers without reading a worktree.

// BranchOf returns the name of a piece's branch.
func BranchOf(piece string) string { return shortName(branchPrefix + piece) }

// DirOf returns where a piece's worktree is, or would be.
func (r *Repository) DirOf(piece string) string { return r.worktree(piece, nil).Dir }

// commit returns the full ID of a revision's commit.
func (r *Repository) commit(ctx context.Context, revision string) (string, error) {
	if revision == "" {
		return "", nil
	}
	id, err := r.git(ctx, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", err
	}
	return id, nil
}

// Holds reports whether ancestor is known to be in the history of commit.
func (r *Repository) Holds(ctx context.Context, commit, ancestor string) bool {
	if !domain.IsCommit(commit) || !domain.IsCommit(ancestor) {
		return false
	}
	holds, err := r.contains(ctx, commit, ancestor)
	return holds && err == nil
}

// Commits returns the commit of each revision that names one here, from one run of git.
func (r *Repository) Commits(ctx context.Context, revisions []string) (map[string]string, error) {
	revisions = slices.DeleteFunc(slices.Clone(revisions), func(revision string) bool { return revision == "" || strings.Contains(revision, "\n") })
	answers, err := r.gitWith(ctx, revisions, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	found := make(map[string]string, len(revisions))
	for i, answer := range answers {
		if id, ok := strings.CutSuffix(answer, " commit"); ok {
			found[revisions[i]] = id
		}
	}
	return found, err
}

// Beyond returns those of the commits, and of their ancestors, that are not in the history of
// others, which are revisions or options of git rev-list.
func (r *Repository) Beyond(ctx context.Context, commits []string, others ...string) (map[string]bool, error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return commit == "" })
	listed, err := r.gitWith(ctx, commits, slices.Concat([]string{"rev-list", "--stdin", "--not"}, others, []string{"--"})...)
	beyond := make(map[string]bool, len(listed))
	for _, commit := range listed {
		beyond[commit] = true
	}
	return beyond, err
}

// MergedBy returns the commit on head's own line that brought in tip, which head holds.
func (r *Repository) MergedBy(ctx context.Context, head, tip string) (string, error) {
	descendants, err := r.git(ctx, "rev-list", "--ancestry-path", "--parents", tip+".."+head, "--")
	firstParent := map[string]string{}
	for line := range strings.Lines(descendants) {
		commits := strings.Fields(line)
		firstParent[commits[0]] = commits[1]
	}
	for head != tip && (firstParent[head] == tip || firstParent[firstParent[head]] != "") {
		head = firstParent[head]
	}
	return head, err
}

// Diff returns a piece's own change from base to tip, as a patch or as a count of lines by file.
// If the person's branch was merged into the piece's since, what came with that is left out.
func (r *Repository) Diff(ctx context.Context, base, tip string, stat bool) (string, error) {
	base, err := r.lastCaughtUp(ctx, base, tip)
	if err != nil {
		return "", err
	}
	form := "--patch"
	if stat {
		form = "--stat=100"
	}
	return r.git(ctx, "diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", form, base, tip, "--")
}

// lastCaughtUp returns the latest commit of HEAD's own line that holds base and was merged on the way to tip, or else base.
func (r *Repository) lastCaughtUp(ctx context.Context, base, tip string) (string, error) {
	merges, err := r.git(ctx, "rev-list", "--first-parent", "--merges", "--parents", base+".."+tip, "--")
	if merges == "" {
		return base, err
	}
	line, err := r.git(ctx, "rev-list", "--first-parent", base+"..HEAD", "--")
	for merge := range strings.Lines(merges) {
		if merged := strings.Fields(merge)[2]; strings.Contains(line, merged) && r.Holds(ctx, merged, base) {
			return merged, err
		}
	}
	return base, err
}

// gitWith gives git lines to read, and returns those that it prints.
func (r *Repository) gitWith(ctx context.Context, lines []string, args ...string) ([]string, error) {
	if len(lines) == 0 {
		return nil, nil
	}
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(fmt.Sprintln(strings.Join(lines, "\n")))
	answer, err := output(args[0], cmd)
	if answer == "" || err != nil {
		return nil, err
	}
	return strings.Split(answer, "\n"), nil
}
