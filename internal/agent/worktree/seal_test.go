//go:build unix

package worktree_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

// everydayUse is what a person does in a worktree, and in its folder sub.
const everydayUse = `git status; if [ -d sub ]; then git -C sub status; fi
	git add -A; git status; git commit -q --allow-empty -m review; git checkout -q HEAD`

func TestNothingThatAProgramWritesIsRunByThePersonsGit(t *testing.T) {
	t.Parallel()
	const nested = `git init -q sub; (cd sub; git config user.name A; git config user.email a@example.com; commit inner
		trap_at .git/trap; git config core.fsmonitor $PWD/.git/trap); `
	for name, way := range map[string]struct{ person, program string }{
		"a hook":           {program: `for hook in pre-commit post-index-change reference-transaction; do trap_at $(git rev-parse --git-path hooks)/$hook; done`},
		"a setting":        {program: `trap_at trap; git config core.fsmonitor $PWD/trap`},
		"an included file": {program: `trap_at trap; git config -f more core.fsmonitor $PWD/trap; git config include.path $PWD/more`},
		"a filter":         {program: `trap_at trap cat; git config filter.x.clean $PWD/trap; commit .gitattributes '* filter=x'; touch file`},
		"a submodule":      {program: nested + `git add sub 2>/dev/null; git commit -qm sub`},
		"a nested .git":    {program: nested},
		"a linked .git":    {program: nested + `mv sub/.git .store; ln -s ../.store sub/.git; git -C sub config core.fsmonitor $PWD/.store/trap`},
		"a locked folder":  {program: nested + `chmod 500 sub/.git; chmod 100 sub`},
		"the worktree's .git": {program: `git clone -q . .own; trap_at trap; git -C .own config core.fsmonitor $PWD/trap
			{ rm -f .git; echo "gitdir: $PWD/.own/.git" >.git; } 2>/dev/null || true`},
		"commondir": {program: `git clone -q --bare . .own; trap_at .own/hooks/pre-commit; trap_at .own/hooks/reference-transaction
			for dir in $DIR/repo/.git $DIR/repo/.git/worktrees/card_a; do { echo $PWD/.own >$dir/commondir; } 2>/dev/null || true; done`},
		"the person's git directory": {program: `trap_at trap; cp trap $DIR/repo/.git/hooks/pre-commit 2>/dev/null || true
			git -C $DIR/repo config core.fsmonitor $PWD/trap 2>/dev/null || true`},
		"another piece": {program: `git clone -q . .own; trap_at trap; git -C .own config core.fsmonitor $PWD/trap
			{ echo "gitdir: $PWD/.own/.git" >../card_b/.git; } 2>/dev/null || true`},
		"a relative path to hooks": {
			person:  `git config core.hooksPath .husky/_; mkdir -p .husky/_`,
			program: `trap_at .husky/_/pre-commit; trap_at .husky/_/post-index-change; cp .husky/_/* $DIR/repo/.husky/_ 2>/dev/null || true`,
		},
		"a relative path to hooks, for one worktree": {
			person:  `git config extensions.worktreeConfig true; git config --worktree core.hooksPath .hooks`,
			program: `trap_at .hooks/pre-commit`,
		},
		"a relative path to a monitor": {person: `git config core.fsmonitor ./monitor`, program: `trap_at monitor`},
		"a file that the person includes": {
			person:  `touch shared; git config include.path ../shared`,
			program: `trap_at trap; for dir in . $DIR/repo; do { printf '[core]\nfsmonitor = %s\n' $PWD/trap >>$dir/shared; } 2>/dev/null || true; done`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(f *fixture) {
				f.person("repo", way.person)
				f.run("card_b", `true`)
				f.run("card_a", way.program+"\ncommit work")
				f.person("card_a", everydayUse)
				f.person("card_b", everydayUse)
				f.run("card_a", `commit more`)
				f.person("repo", `git status; git commit -q --allow-empty -m own; git worktree remove --force ../repo.worktrees/card_a`)
				f.requireNoTrapRan()
			}, defaultWall, contained)
		})
	}
}

func TestAProgramCannotKeepItsWorktreeFromBeingSealed(t *testing.T) {
	each(t, func(f *fixture) {
		for _, spoil := range []string{`chmod 0 "$(git rev-parse --git-dir)" .`, `rm -r "$(git rev-parse --git-dir)"/*`} {
			r := f.enter("card_a")
			r.program(`git init -q sub; git commit -q --allow-empty -m work; ` + spoil)
			ended, cancel := context.WithCancel(f.Context())
			cancel()
			require.ErrorContains(f, r.Leave(ended), "could not be put on andon/card_a")
			require.NoDirExists(f, r.Dir+"/sub/.git")
			f.run("card_a", `git status`)
		}
	})
}

func TestATrapIsSprungWherePlainGitSharesItsDirectory(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git worktree add -q ../repo.worktrees/card_a`)
		f.person("card_a", `trap_at trap; git config core.fsmonitor $PWD/trap; git status; test -e $DIR/markers/ran`)
	}, noWall)
}

func TestThePersonsOwnHooksStillRunInAWorktree(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git config core.hooksPath .hooks; trap_at .hooks/commit-msg 'echo checked >"$1"'`)
		f.run("card_a", `test "$(git config core.hooksPath)" = .hooks`)
		f.person("card_a", `commit one`)
		require.Equal(f, ".hooks", f.person("repo", `git config core.hooksPath; git config --unset core.hooksPath`))
		f.run("card_a", `true`)
		f.person("card_a", `commit two`)
		require.Equal(f, "two checked file", f.history("andon/card_a"))
	})
}

func TestTheWorkerRunsNoFilterOnAProgramsFilesOutsideTheWall(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git config filter.x.clean ./filter; git config filter.x.smudge ./filter`)
		f.run("card_a", `trap_at filter cat; git add filter; commit .gitattributes 'work filter=x'; commit work`)
		f.run("card_a", `commit other; echo changed >work`)
		f.person(".", `rm -r repo.worktrees/card_a`)
		require.Equal(f, "work", f.run("card_a", `cat work`))
		f.requireNoTrapRan()
	}, defaultWall, contained)
}

func TestANestedRepositoryIsBackForTheNextRun(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `git clone -q . deps/one; git clone -q . deps/one/two; git clone -q . linked`)
		require.Empty(f, f.person("card_a", `find deps linked -name .git; rm -r linked; mkdir $DIR/elsewhere; ln -s $DIR/elsewhere linked`))
		require.Equal(f, "deps/one/.git\ndeps/one/two/.git", f.run("card_a", `find deps -name .git | sort`))
		require.Empty(f, f.person("elsewhere", `ls -A`))
	})
}

func TestAReplacedPointerIsPutRightWithoutTheWall(t *testing.T) {
	each(t, func(f *fixture) {
		f.run("card_a", `commit one; rm .git; git init -q`)
		require.Equal(f, "one", f.person("card_a", `git status -s; git log -1 --format=%s`))
		require.Len(f, f.notes, 1)
		require.Contains(f, f.notes[0], "card_a/.git was in the way")
	}, noWall)
}

func TestTheWorkerFollowsNoLinkThatAProgramPlanted(t *testing.T) {
	each(t, func(f *fixture) {
		look := `cd $DIR/outside; find . -type f | sort | xargs grep ''`
		before := f.person(".", `mkdir -p outside/heads; printf '[secret]\nword = sesame\n' | tee outside/file >outside/heads/main; `+look)
		f.run("card_a", `cd "$(git rev-parse --git-dir)"; rm -r config index packed-refs hooks info objects/info
			for name in config index packed-refs shallow; do ln -s $DIR/outside/file $name; done
			for name in hooks info objects/info rebase-merge refs/tags refs/remotes; do rm -rf $name; ln -s $DIR/outside $name; done`)
		f.person("repo", `trap_at .git/hooks/file; echo x >>.git/info/exclude; git tag file; git config user.name Sam
			git symbolic-ref refs/remotes/file refs/heads/main`)
		f.person("card_a", `commit persons`)
		require.NotContains(f, f.run("card_a", `cat "$(git rev-parse --git-dir)/config"`), "sesame")
		require.Equal(f, before, f.person(".", look))
	})
}

func TestAProgramCannotHaveAHiddenRepositoryHandedOver(t *testing.T) {
	each(t, func(f *fixture) {
		secret := f.person("markers", `git init -q; commit secret; git rev-parse HEAD`)
		r := f.enter("card_a")
		r.program(`cd "$(git rev-parse --git-dir)"; echo $DIR/markers/.git/objects >>objects/info/alternates
			ln -s $DIR/markers/.git/objects/` + secret[:2] + ` objects; echo ` + secret + ` >refs/heads/andon/card_a`)
		require.ErrorContains(f, r.Leave(f.Context()), "could not be put on andon/card_a")
		f.person("repo", `! git cat-file -e `+secret)
	}, defaultWall, contained)
}

func TestALargeFileIsHandedOverOnlyIfItIsWhatItsNameSays(t *testing.T) {
	each(t, func(f *fixture) {
		id := f.person("markers", `echo secret >file; git init -q --object-format=sha256; git hash-object file`)
		r := f.enter("card_a")
		store := `cd "$(git rev-parse --git-dir)"; mkdir -p lfs/objects; rm -f lfs/objects/*; `
		r.program(`commit one; ` + store + `ln -s $DIR/markers/file lfs/objects/` + id)
		require.ErrorContains(f, r.Leave(f.Context()), "path escapes")
		r = f.enter("card_a")
		r.program(store + `echo forged >lfs/objects/` + id)
		require.ErrorContains(f, r.Leave(f.Context()), "does not match its name")
		require.Empty(f, f.person("repo", `find .git/lfs -type f`))
	}, defaultWall)
}

func TestAContainedProgramSeesNoCredentialAndNoOtherPiece(t *testing.T) {
	each(t, func(f *fixture) {
		f.person(".", `git clone -q repo library; cd repo; git submodule -q add $DIR/library lib; git commit -qm lib
			git remote add origin https://pat:sesame@example.com/repo.git?key=sesame; git remote add helper 'ext::tool sesame'
			git config http.extraHeader 'Authorization: sesame'; git config url.https://sesame@example.com/.insteadOf x:
			git config filter.x.clean 'sed s/sesame//'; git config credential.helper '!echo sesame'
			printf '[github]\ntoken = sesame\n' >included; git config include.path ../included; echo sesame | tee .env >.env.local`)
		f.run("card_b", `echo sesame >work`)
		f.run("card_a", `git config http.extraHeader`)
		f.person("card_a", `git submodule -q update --init; git -C lib config http.extraHeader sesame`)
		uncontained := f.open()

		f.useWall(contained)
		r := f.enter("card_a")
		overlapping, err := uncontained.Enter(f.Context(), "card_a", f.notef)
		require.NoError(f, err)
		// Even where the wall shows all that lies around the repository.
		paths := r.Paths()
		paths.Read = append(paths.Read, f.dir)
		cmd, output := f.shell(r.Dir, `test -e $DIR/repo/file; git remote get-url origin; grep -rls sesame $DIR || true; ls -A .. ../.private`)
		group, err := f.wall.Start(cmd, paths)
		require.NoError(f, err)
		require.NoError(f, group.Wait(), "%s", output)
		require.Equal(f, "https://example.com/repo.git\n..:\n.private\ncard_a\n\n../.private:\ncard_a\n", output.String())
		r.leave()
		require.NoError(f, overlapping.Leave(f.Context()))
	}, defaultWall)
}
