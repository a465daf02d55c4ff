//go:build linux

package main

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAHundredTicketsGetThroughABadNight(t *testing.T) {
	t.Parallel()
	tryBadNight(t, newBacklog(t, "claude"), 100, "codex", "gemini")
}

func TestRealCodingAgentsGetThroughABadNight(t *testing.T) {
	requireRealAgents(t)
	for _, agent := range realAgents() {
		t.Run(agent.name, func(t *testing.T) { tryBadNight(t, newRealBacklog(t, agent), 10, agent.name) })
	}
}

// mishaps are the tickets that go wrong in a way of their own. The last two change one line differently.
var mishaps = []ticket{
	{key: "hangs", description: "@first hang @do write hangs.txt"},
	{key: "loops", description: "@do repeat cat missing.txt"},
	{key: "breaks", description: "@first write broken TestLogin @again run rm broken @do write breaks.txt"},
	{key: "asks", description: "@do ask Which greeting? @do write asks.txt"},
	{key: "red", description: "@do write colour.txt red"},
	{key: "blue", description: "@do write colour.txt blue"},
}

// buildingOnEachOther returns tickets that each write a file of their own key and all that are in their
// dependencies' files, and what each file should then hold.
func buildingOnEachOther(count int) (tickets []ticket, files map[string][]string) {
	files = map[string][]string{}
	key := func(n int) string { return fmt.Sprintf("t%02d", n) }
	for n := 1; n <= count; n++ {
		var needs []string
		if n > count/4 {
			needs = slices.Compact([]string{key(n / 2), key(n - count/4)})
		}
		lines := []string{key(n)}
		for _, need := range needs {
			lines = append(lines, files[need]...)
		}
		files[key(n)] = slices.Compact(slices.Sorted(slices.Values(lines)))
		command := fmt.Sprintf("echo %[1]s | sort -u - %s >%[1]s", key(n), strings.Join(needs, " "))
		tickets = append(tickets, ticket{key: key(n), description: "@do run " + command, dependsOn: strings.Join(needs, ", ")})
	}
	return tickets, files
}

// tryBadNight has the backlog's agent start the work, and the relief take over when its worker is lost.
func tryBadNight(t *testing.T, b *backlog, count int, relief ...string) {
	const slots = 10
	b.limitSilence("40s")
	tickets, files := buildingOnEachOther(count - len(mishaps))
	night := b.watchNight()
	order := b.order(slices.Concat(tickets, mishaps))
	worker := b.startWorker("--concurrency", fmt.Sprint(slots))

	worker.log.Await(t, `ended COMPLETED`)
	b.SpendQuota(time.Now().Add(8 * time.Second))
	night.await("the quota to hold the queue", func() bool { return slices.Contains(night.waiting(), client.InboxKindHeldQueue) })
	b.RenewQuota()
	night.await("the queue to resume", func() bool { return !slices.Contains(night.waiting(), client.InboxKindHeldQueue) })

	starts := strings.Count(worker.log.String(), "started at")
	worker.log.Await(t, fmt.Sprintf(`(?s)(?:started at.*?){%d}`, starts+1))
	require.NoError(t, syscall.Kill(worker.pid, syscall.SIGKILL))
	for _, b.agent = range relief {
		worker = b.startWorker("--concurrency", fmt.Sprint(slots/len(relief)))
	}

	worker.log.Await(t, `ended COMPLETED`)
	b.crashServer()

	night.await("the work to end", func() bool { return len(night.done) == count-2 && len(night.waiting()) == 2 })
	t.Log(b.run("status"))
	require.Contains(t, b.run("order", "diff", order, "breaks"), "+breaks.txt")
	require.Regexp(t, `(red|blue)\b.*colour.txt`, b.fail("order", "land", order))
	night.await("the conflict", func() bool { return len(night.waiting()) == 3 })

	causes := map[string]string{}
	for _, item := range Must(client.Collect(b.api().ItemReports(t.Context(), order)))(t) {
		if item.Landing == nil || item.Landing.Status != client.LandingStatusLanded {
			require.Equal(t, client.ItemStateNeedsPerson, item.State, item.Key)
			causes[item.Key] = item.Gist
		}
	}
	require.Len(t, causes, 3)
	require.Regexp(t, `LOOPING.*cat missing.txt`, causes["loops"])
	require.Contains(t, causes["asks"], "Which greeting?")
	require.Contains(t, causes["red"]+causes["blue"], "colour.txt")
	status := b.run("status")
	t.Log(status)
	require.Regexp(t, `^Waiting for a person: 3\.`, status)
	require.LessOrEqual(t, len(night.entries), 5, "every entry of the night, also those that closed by themselves")

	for name, lines := range files {
		require.Equal(t, lines, strings.Fields(b.git("show", "main:"+name)), "it started from its dependencies' commits")
	}
	require.FileExists(t, filepath.Join(b.dir, "hangs.txt"))
	require.NoFileExists(t, filepath.Join(b.dir, "broken"))
	require.Empty(t, b.git("status", "--porcelain", "--untracked-files=no"))

	failures := b.failures(order)
	t.Logf("Failed runs: %v. Inbox entries: %d.", failures, len(night.entries))
	require.ElementsMatch(t, []string{"PROVIDER_FAILED", "WORKER_LOST", "SILENT", "LOOPING", "CHECK_FAILED"}, slices.Collect(maps.Keys(failures)))
	require.LessOrEqual(t, failures["PROVIDER_FAILED"], 15)
}

// limitSilence is the one change to the template, whose own limit would keep the test waiting.
func (b *backlog) limitSilence(limit string) {
	path := filepath.Join(b.dir, "factory.yaml")
	file, silence := Must(os.ReadFile(path))(b.t), regexp.MustCompile(`silence: \w+`)
	require.Regexp(b.t, silence, string(file))
	require.NoError(b.t, os.WriteFile(path, silence.ReplaceAll(file, []byte("silence: "+limit)), 0o600))
	b.run("apply", "factory.yaml")
}

// crashServer kills the server, and starts another at its address.
func (b *backlog) crashServer() {
	address := strings.TrimPrefix(b.server.log.Await(b.t, listening), "http://")
	require.NoError(b.t, syscall.Kill(b.server.pid, syscall.SIGKILL))
	<-b.server.Exited()
	b.server = b.start("serve", "--listen", address)
	b.server.log.Await(b.t, listening)
}

// failures counts an order's failed runs by their code.
func (b *backlog) failures(order string) map[string]int {
	counts := map[string]int{}
	for _, run := range slices.Concat(b.runs(order, "implement"), b.runs(order, "test"), b.runs(order, "review")) {
		if run.FailureCode != "" {
			counts[run.FailureCode]++
		}
	}
	return counts
}

// night is what the feeds have told so far.
type night struct {
	*backlog
	next func() (client.FeedEvent, error, bool)
	// done has the cards that are, and entries every one that the inbox has had.
	done    map[string]bool
	entries map[string]*client.InboxEntry
}

func (b *backlog) watchNight() *night {
	ctx, cancel := context.WithTimeout(b.t.Context(), 9*time.Minute)
	api := b.api()
	options := client.WatchOptions{Feeds: []client.Feed{client.FeedCards, client.FeedInbox}, After: Must(api.FeedCursor(ctx))(b.t)}
	next, stop := iter.Pull2(api.Watch(ctx, options))
	b.t.Cleanup(func() { cancel(); stop() })
	return &night{backlog: b, next: next, done: map[string]bool{}, entries: map[string]*client.InboxEntry{}}
}

func (n *night) await(what string, happened func() bool) {
	n.t.Helper()
	for !happened() {
		event, err, _ := n.next()
		if err != nil || len(n.entries) > 5 {
			n.t.Fatalf("waiting for %s, with %d entries so far: %v\n%s\n%s", what, len(n.entries), err, n.run("status"), n.run("inbox"))
		}
		if event.Entry != nil {
			n.entries[event.Entry.ID] = event.Entry
		} else if event.Card.Status == client.CardStatusDone {
			n.done[event.Card.ID] = true
		}
	}
}

// waiting returns the kind of each entry that is open.
func (n *night) waiting() (kinds []client.InboxKind) {
	for _, entry := range n.entries {
		if entry.SettledAt == nil {
			kinds = append(kinds, entry.Kind)
		}
	}
	return kinds
}
