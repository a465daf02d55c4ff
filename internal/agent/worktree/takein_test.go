//go:build unix

package worktree_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/test/testenv"
)

func TestRefsFollowThePersonsAndKeepWhatAProgramMade(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git branch gone; git tag -am old old; git update-ref refs/remotes/origin/main HEAD
			git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main`)
		f.run("card_a", `commit one; git branch mine; git update-ref refs/remotes/origin/main HEAD; git pack-refs --all`)
		f.person("repo", `git branch -qD gone; commit later; git tag new`)
		require.Equal(f, "andon/card_a=one main=later mine=one origin/HEAD=one origin/main=one new=later old=old\nold",
			f.run("card_a", `echo $(git for-each-ref --format='%(refname:lstrip=2)=%(subject)'); git describe --abbrev=0; git fsck`))

		f.person("repo", `git update-ref refs/remotes/origin/main HEAD`)
		require.Equal(f, "later", f.run("card_a", `git log -1 --format=%s origin`))
	})
}

func TestSettingsFollowThePersonsAndKeepWhatAProgramSet(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git config a.gone 1; git config a.changed 1; git config a.overridden 1
			git config 'b.Odd "name\.x.y' "$(printf ' two\n"lines" \\ #;')"; printf '[c]\nflag\nmany = 1\nmany = 2\n' >>.git/config`)
		f.run("card_a", `git config a.own 2; git config a.overridden 2; git config a.changed 2`)
		f.person("repo", `git config --unset a.gone; git config a.changed 3`)
		require.Equal(f, "a.changed 3\na.overridden 2\na.own 2", f.run("card_a", `git config --local --get-regexp '^a\.' | sort`))
		odd := `git config --get-regexp '^b\.'; git config --bool c.flag; git config --get-all c.many`
		require.Equal(f, f.person("repo", odd), f.run("card_a", odd))
		require.Equal(f, "a.changed 3\na.overridden 1", f.person("card_a", `git config --get-regexp '^a\.' | sort`))
	}, noWall, defaultWall)
}

func TestAProgramPushesAndFetchesAsThePersonWould(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `git init -q --bare ../origin; git remote add origin $DIR/origin; git push -q origin main
			git config --global includeIf.gitdir:$DIR/repo/.path work; printf '[user]\nemail = pat@work.example\n' >$HOME/work`)
		f.run("card_a", `git fetch -q; git rebase -q origin/main; commit one; git push -qu origin HEAD`)
		require.Equal(f, "one pat@work.example", f.person("origin", `git log -1 --format='%s %ae' andon/card_a`))
	}, noWall, defaultWall)
}

func TestAHeaderThatThePersonIncludesIsSentOnce(t *testing.T) {
	each(t, func(f *fixture) {
		sent := make(chan []string, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent <- r.Header.Values("Team")
			w.WriteHeader(http.StatusNotFound)
		}))
		defer server.Close()
		f.person("repo", `git config --global http.extraHeader 'Team: all'; git config --global includeIf.gitdir:$DIR/.path work
			git config -f $HOME/work http.extraHeader 'Team: work'`)
		f.run("card_a", `! git ls-remote `+server.URL)
		require.Equal(f, []string{"all", "work"}, <-sent)
	}, defaultWall)
}

func TestTheRepositorysHooksAndExclusionsHold(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `trap_at .git/hooks/commit-msg 'echo checked >"$1"'; echo '*.log' >.git/info/exclude`)
		require.Empty(f, f.run("card_a", `commit one; touch build.log; git status -s`))
		f.person("repo", `rm .git/hooks/commit-msg; : >.git/info/exclude`)
		require.Equal(f, "?? build.log", f.run("card_a", `commit two; git status -s`))
		require.Equal(f, "two checked file", f.history("andon/card_a"))
	})
}

func TestThePostCheckoutHookReadiesANewWorktreeInsideTheWall(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `trap_at .git/hooks/post-checkout 'echo "$3 $(git branch --show-current)" >>readied'`)
		f.run("card_a", `true`)
		require.Equal(f, "1 andon/card_a", f.run("card_a", `cat readied`))
		f.requireNoTrapRan()
	}, defaultWall)
}

func TestAnyShapeOfRepositoryWorks(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"shallow":  `git clone -q --depth 1 file://$DIR/repo other`,
		"borrowed": `git clone -q --shared repo between; git clone -q --shared between other`,
		"linked":   `git -C repo worktree add -q ../other`,
		"sparse":   `git clone -q repo other; git -C other sparse-checkout set --sparse-index in`,
		"partial": `git -C repo config uploadpack.allowFilter true
			git clone -q --filter=blob:none --sparse file://$DIR/repo other; git -C other sparse-checkout set in`,
		"bare":   `git clone -q --bare repo bare; git -C bare worktree add -q ../other main`,
		"sha256": `git init -qb main --object-format=sha256 other; git -C repo fast-export main | git -C other fast-import --quiet; git -C other reset -q --hard`,
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(f *fixture) {
				f.person("repo", `mkdir in out; commit in/a; commit out/b`)
				f.person(".", script)
				f.checkout = "other"
				look := `git status -s; ls; git log --format=%s`
				require.Equal(f, f.person("other", look), f.run("card_a", look))
				f.run("card_a", `commit in/c`)
				require.Equal(f, f.run("card_a", look), f.person("card_a", look))
				f.person(".", `rm -r other.worktrees/card_a`)
				again := f.run("card_a", look)
				require.Equal(f, again, f.person("card_a", look))
				require.Equal(f, again, f.person("other", `git merge -q andon/card_a; git fsck --no-dangling; `+look))
			}, defaultWall, contained)
		})
	}
}

func TestAProgramsSubmodulesLastFromRunToRun(t *testing.T) {
	each(t, func(f *fixture) {
		f.person(".", `git clone -q repo library; cd repo; git submodule -q add $DIR/library lib; git commit -qm lib`)
		f.run("card_a", `git submodule -q update --init; cd lib; commit patch; echo unfinished >file`)
		require.Empty(f, f.person("card_a", `git status -s`))
		f.person("repo", `! git worktree remove ../repo.worktrees/card_a`)
		require.Equal(f, "M file\npatch", f.run("card_a", `git -C lib status -s; git -C lib log -1 --format=%s`))
	}, noWall, defaultWall)
}

func TestSubmodulesThatAPersonCheckedOutCanBeRead(t *testing.T) {
	each(t, func(f *fixture) {
		f.person(".", `git clone -q repo library; cd repo; git submodule -q add $DIR/library lib; git commit -qm lib`)
		f.run("card_a", `true`)
		f.person("card_a", `git submodule -q update --init`)
		look := `git status -s; git -C lib log --format=%s`
		require.Equal(f, "file", f.run("card_a", look))
		require.Equal(f, "file", f.person("card_a", look))
	})
}

func TestSubmodulesInAWorktreeOfPlainGitBecomeThePrograms(t *testing.T) {
	each(t, func(f *fixture) {
		f.person(".", `git clone -q repo library; cd repo; git submodule -q add $DIR/library lib; git commit -qm lib
			git worktree add -qb andon/card_a ../repo.worktrees/card_a`)
		f.person("card_a", `git submodule -q update --init; echo unfinished >lib/file`)
		require.Equal(f, "M file", f.run("card_a", `git submodule -q update --init; git -C lib status -s; git -C lib commit -qam patch`))
		require.Equal(f, "patch", f.run("card_a", `git -C lib log -1 --format=%s`))
	}, noWall, defaultWall)
}

func TestLargeFilesGoBothWays(t *testing.T) {
	testenv.Program(t, "git-lfs")
	each(t, func(f *fixture) {
		f.person("repo", `git lfs install; git lfs track '*.bin'; git add .gitattributes; commit old.bin`)
		require.Equal(f, "old.bin", f.run("card_a", `rm old.bin; git checkout -q old.bin; cat old.bin; commit new.bin`))
		require.Equal(f, "new.bin\n1", f.person("repo", `git merge -q andon/card_a; cat new.bin; git show :new.bin | grep -c ^oid`))
	})
}

func TestAContainedProgramCommitsWhateverThePersonHasSet(t *testing.T) {
	each(t, func(f *fixture) {
		f.person("repo", `rm $HOME/.gitconfig; git config commit.gpgSign true; git config user.signingKey missing`)
		f.run("card_a", `commit one`)
		f.person("repo", `git config user.name Sam; git config user.email sam@example.com`)
		f.run("card_a", `commit two`)
		require.Equal(f, "Sam sam@example.com\nAndon andon@localhost", f.person("repo", `git log --format='%an %ae' main..andon/card_a`))
	}, contained)
}
