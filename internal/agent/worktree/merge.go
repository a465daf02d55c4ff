package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/domain"
)

// Git's exit codes.
const (
	exitConflict = 1
	exitUsage    = 129
)

// Merger makes merge commits without a checkout, so a conflict or an interrupt leaves nothing to clean up.
type Merger struct {
	repository *Repository
	settings   settings
	// unattended is set in a worker, where nobody can unlock a key.
	unattended bool
}

// Merger returns one that commits as the person, and signs if they do.
func (r *Repository) Merger(ctx context.Context) (*Merger, error) {
	listing, err := r.git(ctx, listSettings...)
	return &Merger{repository: r, settings: parseSettings(listing)}, err
}

// Merge returns a new commit that merges theirs into ours, or else the files that conflict. It moves no branch.
func (m *Merger) Merge(ctx context.Context, ours, theirs, message string) (commit string, conflicts []string, err error) {
	tree, conflicts, err := m.mergeTrees(ctx, ours, theirs)
	if err != nil || conflicts != nil {
		return "", conflicts, err
	}
	var args []string
	for _, s := range m.settings.missingIdentity() {
		args = append(args, "-c", s.key+"="+s.value)
	}
	args = append(args, "commit-tree", tree, "-p", ours, "-p", theirs)
	if signs := strings.ToLower(m.settings.last("commit.gpgsign").value); !m.unattended && slices.Contains([]string{"true", "yes", "on", "1"}, signs) {
		args = append(args, "--gpg-sign")
	}
	cmd := m.repository.command(ctx, args...)
	cmd.Stdin = strings.NewReader(message + "\n")
	commit, err = output("commit-tree", cmd)
	return commit, nil, err
}

func (m *Merger) mergeTrees(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	answer, err := output("merge-tree", m.repository.disarmed(ctx, m.settings,
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs))
	tree, files, _ := strings.Cut(answer, "\x00")
	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case exit != nil && exit.ExitCode() == exitUsage:
		return "", nil, fmt.Errorf("merging needs git 2.38 or later: %w", err)
	case exit == nil || exit.ExitCode() != exitConflict || !domain.IsCommit(tree):
		return tree, nil, err
	case files == "":
		return "", []string{"."}, nil // Both sides renamed folders, and no one file is at fault.
	}
	return "", strings.Split(strings.TrimSuffix(files, "\x00"), "\x00"), nil
}
