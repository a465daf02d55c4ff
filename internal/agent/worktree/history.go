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

// DirInShell is [Repository.DirOf] for one who does not know the repository: a shell in it works out the path.
func DirInShell(piece string) string {
	return `"$(git rev-parse --show-toplevel)` + homeSuffix + "/" + piece + `"`
}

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

// HoldsCopies reports whether commit is known to have a copy of each commit from base to tip, as a rebase makes them.
func (r *Repository) HoldsCopies(ctx context.Context, commit, base, tip string) bool {
	if !domain.IsCommit(commit) || !domain.IsCommit(base) || !domain.IsCommit(tip) {
		return false
	}
	marked, err := r.git(ctx, "cherry", commit, tip, base)
	return err == nil && marked != "" && !strings.Contains(marked, "+")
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

// ForkPoint returns the latest commit that is in the history of both revisions, or "" if there is none.
func (r *Repository) ForkPoint(ctx context.Context, one, other string) string {
	commit, _ := r.git(ctx, "merge-base", one, other)
	return commit
}

// TreeOf returns the ID of a commit's files.
func (r *Repository) TreeOf(ctx context.Context, commit string) (string, error) {
	return r.git(ctx, "rev-parse", "--verify", commit+"^{tree}")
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
