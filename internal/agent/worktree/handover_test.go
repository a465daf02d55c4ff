//go:build unix

package worktree_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWorkOnAnotherBranchIsHandedOverIfItContinuesThePieces(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one; git checkout -qb fix; commit two`)
		require.Equal(f, "fix", f.run("card_a", `git branch --show-current; git checkout -q --detach; commit three`))
		f.run("card_a", `git checkout -q andon/card_a; git branch -m renamed; commit four`)
		require.Equal(f, "four three two one file", f.history("andon/card_a"))
		require.Equal(f, "andon/card_a\nmain", f.person("card_a", `git status -s; git branch --format='%(refname:short)'`))
	})
}

func TestWorkThatDoesNotContinueThePieceIsSetAside(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one; git checkout -q main`)
		require.Empty(f, f.notes)
		f.run("card_a", `git checkout -qb other; commit two`)
		require.Equal(f, "one file", f.history("andon/card_a"))
		require.Equal(f, "two file", f.aside())
		require.Len(f, f.notes, 1)
		require.Contains(f, f.notes[0], "kept on andon/card_a-aside-")
	})
}

func TestWhatAPersonCommitsAndStagesReachesTheNextRun(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one`)
		f.person("card_a", `commit two`)
		f.run("card_a", `test -z "$(git status -s)"`)
		f.person("card_a", `echo staged >three; git add three`)
		require.Equal(f, "A  three", f.run("card_a", `git status -s; git commit -qm three`))
		require.Equal(f, "three two one file", f.history("andon/card_a"))

		f.person("card_a", `git reset -q --soft HEAD~2`)
		require.Equal(f, "A  three\nA  two", f.run("card_a", `git status -s`))
	})
}

func TestABranchThatIsMovedFromAnotherCheckoutBringsItsFiles(t *testing.T) {
	each(t, func(f *fixture) {
		move := `git checkout -q --detach andon/card_a; commit file $1; git update-ref refs/heads/andon/card_a HEAD`
		f.run("card_a", `commit one; echo unfinished >one`)
		f.person("repo", "set moved; "+move)
		require.Equal(f, "moved\n M one", f.run("card_a", `cat file; git status -s; echo unfinished >file`))
		require.Equal(f, "M file\n M one", f.person("card_a", `git status -s`))

		f.person("repo", "set again; "+move)
		_, err := f.open().Enter(f.Context(), "card_a", f.notef)
		require.ErrorContains(f, err, "andon/card_a was moved from another checkout")
		require.Equal(f, "unfinished", f.person("card_a", `cat file; git reset -q --hard`))
		require.Equal(f, "again", f.run("card_a", `cat file; git status -s`))
	})
}

func TestACommitThatAPersonMakesDuringARunIsNotOverwritten(t *testing.T) {
	each(t, func(f *fixture) {
		r := f.enter("card_a")
		r.program(`commit programs`)
		f.person("repo", `git checkout -q --detach; commit persons; git update-ref refs/heads/andon/card_a HEAD`)
		require.ErrorContains(f, r.Leave(f.Context()), "andon/card_a was moved during the run, and is left as it is; the run's commits are on andon/card_a-aside-")
		require.Equal(f, "programs file", f.aside())

		require.Equal(f, "?? programs", f.run("card_a", `git status -s; git add programs; git commit -qm again`))
		require.Equal(f, "again persons file", f.history("andon/card_a"))
	})
}

func TestAPersonsCommitThatAProgramRewritesIsSetAside(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `true`)
		f.person("card_a", `commit persons`)
		f.run("card_a", `commit one`)
		f.run("card_a", `git reset -q --hard main; commit two`)
		require.Equal(f, "two file", f.history("andon/card_a"))
		require.Equal(f, "persons file", f.aside())
	})
}

func TestCommitsThatCannotBeHandedOverWaitForTheNextRun(t *testing.T) {
	each(t, func(f *fixture) {
		for _, lock := range []string{"refs/heads/andon/card_a.lock", "worktrees/card_a/index.lock"} {
			r := f.enter("card_a")
			r.program(`commit work $(git rev-parse HEAD)`)
			f.person("repo", `touch .git/`+lock)
			err := r.Leave(f.Context())
			require.ErrorContains(f, err, "could not be put on andon/card_a; they stay in "+f.dir+"/repo.worktrees/.private/card_a/git")
			require.ErrorContains(f, err, lock)
			f.person("repo", `rm .git/`+lock)
			require.Empty(f, f.run("card_a", `git status -s`))
			require.Empty(f, f.person("card_a", `git status -s`))
		}
		require.Equal(f, "work work file", f.history("andon/card_a"))
	})
}

func TestACommitThatGitWouldRefuseFromAStrangerIsRefused(t *testing.T) {
	each(t, func(f *fixture) {
		r := f.enter("card_a")
		r.program(`inner=$(printf '100644 blob %s\tconfig\n' $(git rev-parse :file) | git mktree)
			git update-ref HEAD $(git commit-tree -p HEAD -m bad $(printf '040000 tree %s\t.git\n' $inner | git mktree))`)
		require.ErrorContains(f, r.Leave(f.Context()), "hasDotgit")
		require.ErrorContains(f, f.enter("card_a").Leave(f.Context()), "hasDotgit")
		require.Equal(f, "file", f.history("andon/card_a"))

		f.run("card_a", `git reset -q --hard main; commit mended`)
		require.Equal(f, "mended file", f.history("andon/card_a"))
	})
}

func TestAHandoverThatHangsEndsWithItsContext(t *testing.T) {
	each(t, func(f *fixture) {
		r := f.enter("card_a")
		r.program(`commit one; cd "$(git rev-parse --git-dir)"; rm config; mkfifo config`)
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		left := make(chan error)
		go func() { left <- r.Leave(ctx) }()
		// Opening the pipe returns once git is reading it. Git reads it again, and then waits for ever.
		f.person(".", `: >repo.worktrees/.private/card_a/git/config`)
		cancel()
		require.ErrorIs(f, <-left, context.Canceled)
	})
}
