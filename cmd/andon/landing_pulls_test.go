//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
)

func TestEachItemGetsOnePullRequestHoweverManyLandAtOnce(t *testing.T) {
	w := newWorkshop(t)
	github := w.publish()
	w.finish(diamond...)
	// A colleague's clone shares no lock with this one.
	colleague := w.user
	colleague.dir = filepath.Join(w.home, "colleague")
	w.shell("git clone -q " + gitHubRemote + " " + colleague.dir + "; git -C " + colleague.dir + " fetch -q " + w.dir + " 'refs/heads/andon/*:refs/heads/andon/*'")

	var racers []process
	for _, person := range []user{w.user, colleague, w.user, colleague} {
		racers = append(racers, person.start("order", "land", w.id, "--pr"))
	}
	for _, racer := range racers {
		require.NoError(t, racer.Wait(), racer.log)
	}
	require.Contains(t, w.run("order", "land", w.id, "--pr"), "4 already open")

	pulls := github.opened()
	require.Len(t, pulls, 4)
	for n, key := range []string{"root", "left", "right", "both"} {
		require.Equal(t, []string{key + ": Job " + key, w.branch(key), "main"}, []string{pulls[n].Title, pulls[n].Head, pulls[n].Base})
		require.Equal(t, w.git("rev-parse", w.branch(key)), w.git("-C", github.origin, "rev-parse", w.branch(key)))
		require.Equal(t, pulls[n].URL, w.item(key).Landing.URL)
	}
	require.Contains(t, pulls[1].Body, "Merge "+pulls[0].URL+" first")
	require.Empty(t, w.merges())
	require.Empty(t, w.git("status", "--porcelain"))
}

func TestAPullRequestWhoseAnswerWasLostIsNotOpenedAgain(t *testing.T) {
	w := newWorkshop(t)
	github := w.publish()
	w.finish(job{"a", `put a one`, ""})
	fork := &pull{State: "OPEN", Head: w.branch("a"), FromFork: true, URL: "https://github.localhost/acme/project/pull/1"}
	github.with(func() { github.pulls, github.losesAnswers = []*pull{fork}, true })

	require.Regexp(t, `a +opened +\S+/pull/2`, w.run("order", "land", w.id, "--pr"))
	require.Regexp(t, `a +already open +\S+/pull/2`, w.run("order", "land", w.id, "--pr"))
	require.Len(t, github.opened(), 2)
}

func TestLandingAgainFollowsWhatBecameOfEachPullRequest(t *testing.T) {
	w := newWorkshop(t)
	github := w.publish()
	w.finish(job{"merged", `put merged one`, ""}, job{"closed", `put closed one`, ""}, job{"amended", `put amended one`, ""})
	w.run("order", "land", w.id, "--pr")

	w.shell("git merge -q --squash " + w.branch("merged") + "; git commit -qm Squash; git push -q; git -C " + w.worktree("amended") + " commit -q --allow-empty -m More")
	squash := strings.TrimSpace(w.git("rev-parse", "main"))
	github.with(func() {
		github.pulls[0].State, github.pulls[0].MergeCommit.OID = "MERGED", squash
		github.pulls[1].State = "CLOSED"
	})
	require.Regexp(t, `closed +skipped .*its pull request was closed`, w.fail("order", "land", w.id, "--pr"))
	require.Len(t, github.opened(), 3)
	require.Equal(t, client.LandingStatusLanded, w.item("merged").Landing.Status)
	require.Equal(t, "More\n", w.git("-C", github.origin, "log", "-1", "--format=%s", w.branch("amended")))
	require.Contains(t, w.run("order", "clean", w.id), "Removed 1 worktree, and kept 2.")
}

func TestAPullRequestPublishesNoCommitOfThePersonsAndNoConflict(t *testing.T) {
	w := newWorkshop(t)
	github := w.publish()
	w.shell("git commit -q --allow-empty -m Private")
	w.finish(rivals[0])
	require.Contains(t, w.fail("order", "land", w.id, "--pr"), "push main first")

	w.shell("echo green >colour; git add colour; git commit -qm Green; git push -q")
	require.Regexp(t, `red +in conflict +colour`, w.fail("order", "land", w.id, "--pr"))
	require.Empty(t, github.opened())
	require.Empty(t, w.git("-C", github.origin, "branch", "--list", "andon/*"))

	inbox := w.run("inbox")
	w.shell("! " + w.suggested(inbox, "git -C") + "\ncd " + w.worktree("red") + "; echo brown >colour; git commit -qam Resolve")
	w.shell(w.suggested(inbox, "andon order land"))
	require.Len(t, github.opened(), 1)
	require.Equal(t, emptyInbox, w.run("inbox"))
}
