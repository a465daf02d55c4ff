//go:build linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

const emptyInbox = "Nothing waits for a person.\n"

// diamond lists its last item first.
var diamond = []job{
	{"both", `put both "$(cat left right)"`, "left right"},
	{"left", `put left "$(cat root) left"`, "root"},
	{"right", `put right "$(cat root) right"`, "root"},
	{"root", `put root root`, ""},
}

// rivals has two items that change one line differently, and two that build on the second.
var rivals = []job{
	{"red", `put colour red`, ""},
	{"blue", `put colour blue`, ""},
	{"sky", `put sky "$(cat colour)"`, "blue"},
	{"cloud", `put cloud white`, "sky"},
	{"apart", `put apart apart`, ""},
}

func TestAnItemStartsFromItsDependenciesCommitsAndHasTheirArtifacts(t *testing.T) {
	w := newWorkshop(t)
	w.finish(
		job{"a", `put a one; echo '{"artifacts": {"port": 8080}}' >"$ANDON_RESULT"`, ""},
		job{"b", `put b two`, ""},
		job{"c", `test "$ANDON_BASE" = "$(git rev-parse HEAD)"; put seen "$(cat a b) $needs"`, "a b"},
	)
	require.Regexp(t, `^one\ntwo .*"artifacts":\{"port":8080\}.*"key":"a".*"key":"b"`, w.git("show", w.branch("c")+":seen"))
	require.NoFileExists(t, filepath.Join(w.dir, "a"), "nothing lands by itself")
}

func TestDependenciesThatConflictGoToAPersonWhoResolvesThemOnce(t *testing.T) {
	w := newWorkshop(t)
	w.place(rivals[0], rivals[1], job{"mix", `put mix "$(cat colour)"`, "red blue"})
	inbox := w.await(`MERGE_CONFLICT`, "inbox")
	require.Contains(t, inbox, "red and blue conflict in colour")

	_, cause, _ := strings.Cut(inbox, "in full")
	w.shell("! " + w.suggested(cause, "git -C") + "\ncd " + w.worktree("mix") + "; echo purple >colour; git commit -qam Resolve")
	w.shell(w.suggested(inbox, `andon decide \w+ retry`))
	w.awaitOrder(`COMPLETED`)
	require.NotContains(t, w.run("order", "diff", w.id, "mix"), "colour")
	require.Contains(t, w.run("order", "land", w.id), "3 landed")
	require.Equal(t, "purple\npurple\n", w.read("colour")+w.read("mix"))
}

func TestDiffShowsEachItemsOwnChangeByItsKey(t *testing.T) {
	w := newWorkshop(t)
	w.finish(append([]job{{"idle", `true`, ""}, {"sly", `put sly "$(printf 'a\033[2K\r=== b')"`, ""}}, diamond...)...)
	requireOwnChanges := func() {
		t.Helper()
		shown := regexp.MustCompile(`(?m)^=== \w+|^\+\+\+ .*`).FindAllString(w.run("order", "diff", w.id, "both", "left", "root"), -1)
		require.Equal(t, []string{"=== root", "+++ b/root", "=== left", "+++ b/left", "=== both", "+++ b/both"}, shown)
	}
	requireOwnChanges()
	require.Equal(t, "=== left: Job left\n left | 1 +\n 1 file changed, 1 insertion(+)\n\n", w.run("order", "diff", w.id, "left", "--stat"))
	w.writeFiles(w.worktree("idle"), map[string]string{"notes": "draft"})
	all := w.run("order", "diff", w.id)
	require.Regexp(t, `=== idle: Job idle\nNote: not committed in \S+: notes\nNo change.`, all)
	require.Contains(t, all, "+a␛[2K␍=== b\n")
	require.Contains(t, w.fail("order", "diff", w.id, "lefr"), `did you mean "left"?`)

	w.shell("echo mine >mine; git add mine; git commit -qm Mine; git -C " + w.worktree("both") + " merge -q --no-edit main; git -C " + w.worktree("root") + " rebase -q main")
	requireOwnChanges()
	w.run("order", "land", w.id, "root", "left", "right", "both")
	requireOwnChanges()

	w.dir = t.TempDir()
	require.Contains(t, w.fail("order", "diff", w.id), "run this in the repository")
	w.git("init")
	w.git("commit", "--allow-empty", "-m", "Another project")
	require.Contains(t, w.fail("order", "diff", w.id, "root"), "fetch "+w.branch("root"))
	require.Contains(t, w.fail("order", "land", w.id, "root"), "fetch "+w.branch("root"))
}

func TestLandingMergesInDependencyOrderAndOnlyOnce(t *testing.T) {
	w := newWorkshop(t)
	w.finish(append([]job{{"idle", `true`, ""}}, diamond...)...)
	shown := w.run("order", "show", w.id)
	w.shell(w.suggested(shown, "andon order diff"))

	var racers []process
	for range 4 {
		racers = append(racers, w.start(strings.Fields(w.suggested(shown, "andon order land"))[1:]...))
	}
	var said string
	for _, racer := range racers {
		require.NoError(t, racer.Wait(), racer.log)
		said += racer.log.String()
	}
	require.Equal(t, 1, strings.Count(said, "On main: 1 unchanged, 4 landed."), said)
	require.Equal(t, 3, strings.Count(said, "On main: 1 unchanged, 4 already landed."), said)
	require.Equal(t, "Merge root: Job root\nMerge left: Job left\nMerge right: Job right\nMerge both: Job both\n", w.merges())
	require.Equal(t, "root left\nroot right\n", w.read("both"))
	require.Empty(t, w.git("status", "--porcelain"))
	require.NotContains(t, w.run("order", "show", w.id), "order land")

	w.git("reset", "--hard", "main~2")
	require.Contains(t, w.run("order", "land", w.id), "2 already landed, 2 landed", "a landing that was undone is made again")
}

func TestFinishedItemsLandWhileTheOrderIsOpen(t *testing.T) {
	w := newWorkshop(t)
	w.place(job{"first", `put file first`, ""}, job{"slow", `test -e "$HOME/go"; put slow slow`, ""}, job{"last", `put last "$(cat file slow)"`, "first slow"})
	w.awaitOrder(`1 needs you.*1 done`)
	require.Contains(t, w.run("order", "land", w.id), "1 landed, 2 not finished")
	require.Regexp(t, `(?s)1 not finished \(slow\).*1 item did not land`, w.fail("order", "land", w.id, "slow"))

	w.shell(`echo amended >file; git commit -qam Amend; touch "$HOME/go"; ` + w.suggested(w.run("inbox"), `andon decide \w+ retry`))
	w.awaitOrder(`COMPLETED`)
	w.run("order", "land", w.id)
	require.Equal(t, "amended\nslow\n", w.read("last"), "it started from what had landed")
}

func TestANamedItemBringsNoOtherAlong(t *testing.T) {
	w := newWorkshop(t)
	w.finish(diamond...)
	require.Contains(t, w.fail("order", "land", w.id, "left"), "it builds on root; name that too")
	require.Empty(t, w.merges())
	w.run("order", "land", w.id, "left", "root")
	require.Equal(t, "Merge root: Job root\nMerge left: Job left\n", w.merges())
	require.Nil(t, w.item("right").Landing)
}

func TestAConflictIsNamedAndWaitsInTheInboxUntilItLands(t *testing.T) {
	w := newWorkshop(t)
	w.finish(rivals...)
	said := w.fail("order", "land", w.id)
	require.Regexp(t, `blue +in conflict +colour\n +sky +blocked +it builds on blue\n +cloud +blocked +it builds on blue\n`, said)
	require.Contains(t, said, "3 items did not land")
	require.Equal(t, "Merge red: Job red\nMerge apart: Job apart\n", w.merges())
	require.Empty(t, w.git("status", "--porcelain"))
	require.NoFileExists(t, filepath.Join(w.dir, ".git", "MERGE_HEAD"))

	inbox := w.run("inbox")
	require.Contains(t, inbox, "blue conflicts in colour. That holds up sky, cloud.")
	w.fail("order", "land", w.id)
	require.Equal(t, inbox, w.run("inbox"))

	w.shell("! " + w.suggested(inbox, "git merge") + "\necho purple >colour; git commit -qam Resolve")
	resolved := strings.TrimSpace(w.git("rev-parse", "main"))
	w.shell(w.suggested(inbox, "andon order land"))
	require.Equal(t, emptyInbox, w.run("inbox"))
	require.Equal(t, resolved, w.item("blue").Landing.Commit)
	require.Equal(t, "purple\nwhite\n", w.read("colour")+w.read("cloud"))
}

func TestADismissedConflictStaysOutOfTheInboxAndCanStillLand(t *testing.T) {
	w := newWorkshop(t)
	w.finish(rivals...)
	w.fail("order", "land", w.id)
	w.shell(w.suggested(w.run("inbox"), "andon order dismiss"))
	w.fail("order", "land", w.id)
	require.Equal(t, emptyInbox, w.run("inbox"))
	require.Contains(t, w.fail("order", "dismiss", w.id), "no conflict")

	w.shell("cd " + w.worktree("blue") + "; ! git merge main; echo purple >colour; git commit -qam Resolve")
	w.run("order", "land", w.id)
	require.Equal(t, "purple\n", w.read("colour"))
}

func TestLandingNoticesASquashAndBuildsOnIt(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"first", `put file one`, ""}, job{"second", `put file two`, "first"})
	w.shell("git merge -q --squash " + w.branch("first") + "; git commit -qm Squash")
	require.Contains(t, w.run("order", "land", w.id), "1 already landed, 1 landed")
	require.Equal(t, "Merge second: Job second\n", w.merges())
	require.Equal(t, "two\n", w.read("file"))
	require.Equal(t, client.LandingStatusLanded, w.item("first").Landing.Status)
}

func TestACommitThatIsAddedAfterASquashStillLands(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"a", `put file one`, ""})
	w.shell("cd " + w.worktree("a") + "; touch before; git add before; git commit -qm Before")
	w.shell("git merge -q --squash " + w.branch("a") + "; git commit -qm Squash")
	require.Contains(t, w.run("order", "land", w.id), "1 already landed")
	w.shell("echo two >file; git commit -qam Later")
	require.Contains(t, w.run("order", "land", w.id), "1 already landed")

	w.shell("git revert --no-edit HEAD; cd " + w.worktree("a") + "; echo more >after; git add after; git commit -qm After")
	require.Regexp(t, `a +kept .*commits that main lacks`, w.run("order", "clean", w.id))
	require.Contains(t, w.run("order", "land", w.id), "1 landed")
	require.Equal(t, "more\n", w.read("after"))
}

func TestDependenciesWhoseConflictWasSettledOnTheBranchAreTakenFromThere(t *testing.T) {
	w := newWorkshop(t)
	w.place(rivals[0], rivals[1], job{"mix", `put mix "$(cat colour)"`, "red blue"})
	inbox := w.await(`MERGE_CONFLICT`, "inbox")
	w.fail("order", "land", w.id)
	w.shell("! git merge " + w.branch("blue") + "; echo purple >colour; git commit -qam Resolve; " + w.suggested(inbox, `andon decide \w+ retry`))
	w.awaitOrder(`COMPLETED`)
	w.run("order", "land", w.id)
	require.Equal(t, "purple\npurple\n", w.read("colour")+w.read("mix"))
}

func TestWhatHasLandedStaysLandedAfterARebase(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"first", `put file one`, ""}, job{"second", `put file two`, "first"})
	w.shell("git switch -qc upstream; git commit -q --allow-empty -m Theirs; git switch -q main")
	w.run("order", "land", w.id)
	w.git("rebase", "upstream")
	require.Contains(t, w.run("order", "land", w.id), "On main: 2 already landed.")
	require.Empty(t, w.merges())
	require.Contains(t, w.run("order", "clean", w.id), "Removed 2 worktrees")
}

func TestLandingNeverTouchesUncommittedWork(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"a", `put README theirs; put new theirs; put kept.log theirs`, ""})
	w.git("config", "merge.autoStash", "true")
	for _, name := range []string{"README", "new", "kept.log"} {
		w.writeFiles(w.dir, map[string]string{name: "mine"})
		require.Regexp(t, `nothing was landed: .*`+name, w.fail("order", "land", w.id))
		require.Equal(t, "mine", w.read(name))
		require.Empty(t, w.merges())
		require.Nil(t, w.item("a").Landing)
		require.NoError(t, os.Remove(filepath.Join(w.dir, name)))
		w.git("checkout", "--", ".")
	}

	w.git("checkout", "--detach")
	require.Contains(t, w.fail("order", "land", w.id), "no branch is checked out")
	w.shell("git checkout -q main; echo mine | tee staged untracked >>.gitignore; git add staged")
	before := w.git("status", "--porcelain")
	w.run("order", "land", w.id)
	require.Equal(t, before, w.git("status", "--porcelain"))
	require.Equal(t, "theirs\n", w.read("README"))
}

func TestWhatTheLastProgramLeavesIsCommittedAndSoReachesDependentsAndLands(t *testing.T) {
	w := newWorkshop(t)
	require.NoError(t, os.Remove(filepath.Join(w.home, ".gitconfig")), "it needs no author")
	w.finish(
		job{"a", `echo draft >notes; echo mended >README; mkdir __pycache__; touch __pycache__/a.pyc build.log`, ""},
		job{"b", `cat notes README >seen`, "a"},
	)
	require.Contains(t, w.run("order", "show", w.id), "2 not landed")
	w.run("order", "land", w.id)
	require.Equal(t, "draft\nmended\n", w.read("seen"))
	require.Equal(t, ".gitignore\nREADME\nnotes\nseen\n", w.git("ls-files"))
}

func TestAnItemWithUncommittedWorkDoesNotLand(t *testing.T) {
	w := newWorkshop(t)
	w.finish(job{"a", `put notes wrong`, ""}, job{"idle", `true`, ""})
	for _, key := range []string{"a", "idle"} {
		w.writeFiles(w.worktree(key), map[string]string{"notes": "right"})
		require.Regexp(t, key+` +skipped +it has work that is not committed in \S+: notes`, w.fail("order", "land", w.id, key))
	}
	w.git("-C", w.worktree("a"), "commit", "-am", "Mend")
	w.run("order", "land", w.id, "a")
	require.Equal(t, "right", w.read("notes"))
}

func TestCleaningRemovesOnlyWhatHasLanded(t *testing.T) {
	w := newWorkshop(t)
	w.place(rivals[0], rivals[1],
		job{"idle", `touch build.log`, ""},
		job{"draft", `put done done`, ""},
		job{"stash", `put stash one; echo two >stash; git stash`, ""},
		job{"later", `put later one`, ""},
		job{"stuck", `test -e "$HOME/go"`, ""},
		job{"last", `put last "$(cat colour)"`, "red stuck"},
	)
	w.awaitOrder(`1 needs you.*6 done`)
	require.Contains(t, w.run("order", "clean", w.id), "Removed 1 worktree, and kept 6.")
	w.fail("order", "land", w.id)
	w.git("-C", w.worktree("later"), "commit", "--allow-empty", "-m", "More")
	w.writeFiles(w.worktree("draft"), map[string]string{"notes": "draft"})

	said := w.run("order", "clean", w.id)
	require.Contains(t, said, "Removed 1 worktree, and kept 5.")
	for key, reason := range map[string]string{
		"blue": "commits that main lacks", "later": "commits that main lacks", "draft": "uncommitted work: notes", "stash": "nowhere else, on .*stash", "stuck": "not finished",
	} {
		require.Regexp(t, key+` +kept .*`+reason, said)
		require.DirExists(t, w.worktree(key))
		require.NotEmpty(t, w.git("branch", "--list", w.branch(key)))
	}
	for _, key := range []string{"red", "idle"} {
		require.NoDirExists(t, w.worktree(key))
		require.NoDirExists(t, filepath.Join(w.dir+".worktrees", ".private", w.item(key).Card.ID))
		require.NotContains(t, w.git("branch")+w.git("worktree", "list"), w.item(key).Card.ID)
	}
	require.Contains(t, w.run("order", "diff", w.id, "red"), "+red")

	w.shell(`touch "$HOME/go"; ` + w.suggested(w.run("inbox"), `andon decide \w+ retry`))
	w.awaitOrder(`COMPLETED`)
	w.run("order", "land", w.id, "last", "later")
	require.Equal(t, "red\n", w.read("last"), "an item still starts from a dependency that was cleaned up")
}
