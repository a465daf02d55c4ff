//go:build unix

package worktree_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestEachPieceHasItsOwnStash(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `echo person >file; git stash -q`)
		a, b := f.enter("card_a"), f.enter("card_b")
		a.program(`echo a >file; git stash -q`)
		b.program(`echo b >file; git stash -q; git gc -q`)
		require.Equal(f, "a", a.program(`git stash pop -q; cat file; git stash list`))
		a.leave()
		b.leave()

		f.person("repo", `git tag later`)
		require.Equal(f, "b", f.run("card_b", `git stash pop -q; cat file; git stash list`))
		require.Equal(f, "person", f.person("repo", `git stash pop -q; cat file; git stash list`))
	})
}

func TestAProgramCannotMoveAPersonsRefs(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `true`)
		refs := `git for-each-ref refs/heads/main refs/heads/topic refs/tags`
		before := f.person("repo", `commit later; git tag v1; git branch topic; `+refs)
		f.run("card_a", `git checkout -qB main; commit work; git tag -f v1; git tag v2; git branch -D topic; git pack-refs --all`)

		require.Equal(f, before, f.person("repo", refs))
		require.Equal(f, "work file", f.history("andon/card_a"))
		require.Equal(f, "andon/card_a\nlater\nwork\ntopic", f.run("card_a",
			`git branch --show-current; git diff --no-renames --name-only main; git branch --list topic --format='%(refname:short)'`))
	})
}

func TestAPersonMergesTheBranchAndRemovesTheWorktree(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one`)
		f.run("card_a", `commit two; git commit -q --amend -m second`)
		require.Equal(f, "## andon/card_a", f.person("card_a", `git status -sb`))
		f.person("repo", `git merge -q andon/card_a; git worktree remove ../repo.worktrees/card_a; git branch -d andon/card_a; git fsck --strict`)
		require.Equal(f, "second one file", f.history("main"))

		f.person("repo", `commit later`)
		require.Equal(f, "later", f.run("card_a", `git status -s; git log -1 --format=%s`))
		require.Empty(f, f.notes)
	})
}

func TestWhatIsNotCommittedStaysAndKeepsTheWorktreeFromBeingRemoved(t *testing.T) {
	each(t, func(f *fixture) {
		// The change keeps the file's size, and comes within a second of its checkout.
		f.run("card_a", `commit one; echo START >file; echo new >new; git add new`)
		require.Equal(f, "M file\n?? new", f.person("card_a", `git status -s`))
		f.person("repo", `! git worktree remove ../repo.worktrees/card_a`)
		require.Equal(f, "M file\nA  new", f.run("card_a", `git status -s`))
	})
}

func TestAWorktreeOfPlainGitIsTakenUpAsItIs(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git worktree add -qb andon/card_a ../repo.worktrees/card_a; commit both main; git config core.splitIndex true`)
		status := f.person("card_a", `commit both piece; git merge -q main >/dev/null || true
			echo staged >file; git add file; echo unstaged >file; echo new >new; git status -s`)
		require.Equal(f, "AA both\nMM file\n?? new", status)

		require.Equal(f, status, f.run("card_a", `git status -s`))
		f.run("card_a", `git add both; git commit -qm merged`)
		require.Equal(f, "staged", f.person("repo", `git merge-base --is-ancestor main andon/card_a; git show andon/card_a:file`))
		require.Equal(f, "M file\n?? new", f.person("card_a", `git status -s; test ! -e "$(git rev-parse --git-path MERGE_HEAD)"`))
	})
}

func TestAWorktreeOfPlainGitMayBeOnAnotherBranch(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git worktree add -qb andon/card_a ../repo.worktrees/card_a`)
		f.person("card_a", `git branch -m fix; commit one`)
		require.Equal(f, "fix", f.run("card_a", `git branch --show-current; commit two`))
		require.Equal(f, "two one file", f.history("andon/card_a"))
		require.Equal(f, "## andon/card_a", f.person("card_a", `git status -sb`))
	})
}

func TestADeletedWorktreeIsMadeAgainFromItsBranch(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one; echo kept >file; git stash -q; echo lost >two; git add two`)
		f.person(".", `rm -r repo.worktrees/card_a`)
		require.Equal(f, "one\nkept", f.run("card_a", `git status -s; cat one; git show stash:file`))
		require.Empty(f, f.person("card_a", `git status -s`))

		f.person(".", `rm -r repo.worktrees/.private/card_a`)
		require.Equal(f, "one", f.run("card_a", `git status -s; git log -1 --format=%s`))
	})
}

func TestRunsOfOnePieceMayOverlap(t *testing.T) {
	each(t, func(f *fixture) {
		first := f.enter("card_a")
		first.program(`commit one; echo stashed >file; git stash -q; git init -q nested`)
		second := f.enter("card_a")
		first.leave()
		require.Equal(f, "one file", f.history("andon/card_a"))
		require.Equal(f, "stashed", second.program(`git stash pop -q; cat file; test -d nested/.git; commit two`))
		second.leave()
		require.Equal(f, "two one file", f.history("andon/card_a"))
		require.Equal(f, "M file", f.person("card_a", `git status -s`))
	})
}

func TestRunsThatRaceLoseNoCommit(t *testing.T) {
	each(t, func(f *fixture) {
		const runs = 8
		repository := f.open()
		var race errgroup.Group
		for i := range runs {
			race.Go(func() error {
				entered, err := repository.Enter(f.Context(), fmt.Sprint("card_", i%2), f.Logf)
				if err != nil {
					return err
				}
				cmd, output := f.shell(entered.Dir, `until old=$(git rev-parse HEAD) &&
					git update-ref HEAD $(git commit-tree -p $old -m work HEAD^{tree}) $old; do :; done`)
				group, err := f.wall.Start(cmd, entered.Paths())
				if err != nil {
					return err
				}
				if err := group.Wait(); err != nil {
					return fmt.Errorf("%w: %s", err, output)
				}
				return entered.Leave(f.Context())
			})
		}
		require.NoError(f, race.Wait())
		for _, piece := range []string{"card_0", "card_1"} {
			require.Equal(f, "work work work work file", f.person(piece, `git status -s; echo $(git log --format=%s)`))
		}
	})
}

func TestTheNextWorkerLeavesForOneThatWasKilled(t *testing.T) {
	each(t, func(f *fixture) {
		killed, live := f.enter("card_a"), f.enter("card_b")
		killed.program(`commit one; git init -q nested`)
		live.program(`commit two; git init -q nested`)
		killed.Abandon()

		f.open().Recover(f.Context(), f.notef)
		require.Equal(f, "one file", f.history("andon/card_a"))
		require.NoDirExists(f, filepath.Join(killed.Dir, "nested", ".git"))
		f.person("repo", `git worktree remove ../repo.worktrees/card_a`)
		live.program(`test -d nested/.git; commit three`)
		live.leave()
		require.Equal(f, "three two file", f.history("andon/card_b"))
		require.Empty(f, f.notes)
	})
}

func TestTheNextRunGoesOnFromOneWhoseWorkerWasKilled(t *testing.T) {
	each(t, func(f *fixture) {
		killed := f.enter("card_a")
		killed.program(`commit one`)
		killed.Abandon()
		require.Equal(f, "one", f.run("card_a", `git status -s; git log -1 --format=%s`))
		require.Equal(f, "one file", f.history("andon/card_a"))
	})
}

func TestANameThatLeadsElsewhereIsRefused(t *testing.T) {
	each(t, func(f *fixture) {
		for _, name := range []string{"", "..", "../repo", ".private"} {
			_, err := f.open().Enter(f.Context(), name, f.notef)
			require.ErrorContains(f, err, "cannot name a worktree")
		}
	}, noWall)
}

// BenchmarkRun measures what a worktree that exists adds before and after a program.
func BenchmarkRun(b *testing.B) {
	for _, size := range []struct{ files, refs int }{{10, 10}, {50_000, 10_000}} {
		f := setUp(b, contained)
		f.person("repo", fmt.Sprintf(`blob=$(git rev-parse :file)
			seq %d | awk -v blob=$blob '{ print "100644 " blob "\t" int($1/1000) "/" int($1/10) "/" $1 }' | git update-index --index-info
			git commit -qm many
			seq %d | sed "s|.*|$(git rev-parse HEAD) refs/tags/v&|" >.git/packed-refs; git pack-refs --all`, size.files, size.refs))
		f.run("card_a", `git status`)
		for _, script := range []string{"true", "git commit -q --allow-empty -m work"} {
			b.Run(fmt.Sprintf("files=%d/refs=%d/commits=%t", size.files, size.refs, script != "true"), func(b *testing.B) {
				var entering, leaving float64
				timed := func(total *float64, step func()) {
					start := b.Elapsed()
					step()
					*total += (b.Elapsed() - start).Seconds() * 1000
				}
				for b.Loop() {
					var r run
					timed(&entering, func() { r = f.enter("card_a") })
					r.program(script)
					timed(&leaving, r.leave)
				}
				b.ReportMetric(entering/float64(b.N), "ms/enter")
				b.ReportMetric(leaving/float64(b.N), "ms/leave")
			})
		}
	}
}
