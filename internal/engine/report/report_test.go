package report_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents:
  planner: {instructions: Cover what is unmet.}
planner: {agent: planner}
workflows:
  build:
    intakes: [make, ask]
    stations:
      make: {queue: maker, lease: 1h, timeout: 2h, startWithin: 1d, next: done}
      ask: {queue: asker, lease: 1h, timeout: 2h, startWithin: 1d, policy: open, next: done}
policies:
  open:
    actions: {look: {effect: read}}
    rules: [{allow: "true"}]
`

func items(t *testing.T, w *World, orderID string) []client.ItemReport {
	t.Helper()
	return Must(client.Collect(w.ItemReports(t.Context(), orderID)))(t)
}

func rows(t *testing.T, w *World, orderID string) (all []string) {
	t.Helper()
	for _, item := range items(t, w, orderID) {
		all = append(all, strings.TrimSpace(fmt.Sprint(item.Key, " ", item.State, " ", item.Gist)))
	}
	return all
}

func complete(t *testing.T, run *Held, usage *client.UsageInput) {
	t.Helper()
	Must(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Usage: usage}))(t)
}

func TestEachItemSaysWhatWasDoneOrWhyNot(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("done build/make", "stuck build/make", "busy build/make", "queued build/make", "asks build/ask",
			"next build/make stuck busy", "last build/make next done", "later build/make busy")
		w.Claim("maker").Complete(`{"summary": "Added the flag.\n\nThe key was ghp_` + strings.Repeat("aB3dE5gH7jK9", 3) + `"}`)
		w.Claim("maker").Fail("CHECK_FAILED")
		w.Claim("maker")
		w.Claim("asker").Ask("Which port?")

		got := rows(t, w, id)
		require.Regexp(t, `^done DONE Added the flag\. The key was \[secret:`, got[0])
		require.Regexp(t, `^asks NEEDS_PERSON .*Which port\?`, got[4])
		require.Equal(t, []string{
			"stuck NEEDS_PERSON CHECK_FAILED: It ended in CHECK_FAILED.",
			"busy WORKING At make. A worker from maker has it.",
			"queued QUEUED At make. Queued for maker.",
		}, got[1:4])
		require.Equal(t, []string{"next BLOCKED Waits for stuck.", "last BLOCKED Waits for stuck.", "later WAITING Waits for busy."}, got[5:])
		require.Equal(t, []client.ItemStateCount{
			{State: "NEEDS_PERSON", Items: 2}, {State: "BLOCKED", Items: 2}, {State: "WORKING", Items: 1}, {State: "QUEUED", Items: 1},
			{State: "WAITING", Items: 1}, {State: "DONE", Items: 1},
		}, Must(w.OrderReport(t.Context(), id))(t).States)

		w.Decide("DROP")
		got = rows(t, w, id)
		require.Regexp(t, `^stuck DROPPED .*CHECK_FAILED`, got[1])
		require.Equal(t, "last BLOCKED Waits for stuck.", got[6])
	})
}

func TestWhatWaitsForAReplacedItemIsBlockedByItsReplacement(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/make", "b build/make", "c build/make b")
		w.Claim("maker").Complete("")
		w.Claim("maker").Fail("CHECK_FAILED")
		Must(w.ReplanWorkOrder(t.Context(), id))(t)
		w.RunJobs()
		require.Len(t, Must(w.OrderReport(t.Context(), id))(t).Concerns, 1)
		cover := items(t, w, id)[3]
		require.Equal(t, client.ItemStateNeedsPerson, cover.State)

		Must(w.AcceptItems(t.Context(), id, cover.ID))(t)
		require.Equal(t, []string{"b REPLACED Replaced by " + cover.Key + ".", "c WAITING Waits for b."}, rows(t, w, id)[1:3])
		w.Claim("maker").Fail("CHECK_FAILED")
		require.Equal(t, "c BLOCKED Waits for "+cover.Key+".", rows(t, w, id)[2])
	})
}

func TestAnItemThatConflictsNeedsAPersonThoughItIsFinished(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/make", "b build/make", "same build/make", "c build/make b")
		for _, tip := range []string{"b", "c", "a", "d"} {
			run, commits := w.Claim("maker"), &client.CommitsInput{Base: strings.Repeat("a", 40), Tip: strings.Repeat(tip, 40)}
			Must(run.As.CompleteRun(t.Context(), client.RunCompleteInput{RunID: run.ID, Commits: commits}))(t)
		}
		require.Equal(t, client.LandingCounts{ToLand: 3}, Must(w.OrderReport(t.Context(), id))(t).Landings)

		all := items(t, w, id)
		require.NoError(t, w.RecordLandings(t.Context(), client.LandingRecordInput{WorkOrderID: id, Landings: []client.LandingInput{
			{ItemID: all[0].ID, Status: client.LandingStatusLanded, Branch: "main", Commit: strings.Repeat("e", 40)},
			{ItemID: all[1].ID, Status: client.LandingStatusConflict, Branch: "main", Files: []string{"x.go"}},
			{ItemID: all[3].ID, Status: client.LandingStatusBlocked, Branch: "main", BlockedBy: []string{"b"}},
		}}))
		require.Equal(t, []string{
			"a DONE", "b NEEDS_PERSON MERGE_CONFLICT: It is finished, but conflicts with main in x.go.", "same DONE", "c BLOCKED It is finished, and lands after b.",
		}, rows(t, w, id))
		require.Equal(t, client.LandingCounts{Landed: 1, ToLand: 2}, Must(w.OrderReport(t.Context(), id))(t).Landings)

		require.NoError(t, w.DismissConflicts(t.Context(), id))
		require.Equal(t, []string{"a DONE", "b DONE", "same DONE", "c DONE"}, rows(t, w, id))
	})
}

func TestWorkingTimeLeavesOutTheQueueAndTheWaitForAPerson(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/ask")
		w.Advance(40 * time.Minute)
		run := w.Claim("asker")
		w.Advance(2 * time.Minute)
		require.InDelta(t, 120, items(t, w, id)[0].Effort.WorkedSeconds, 0, "it counts while it runs")
		run.Ask("Which port?")
		w.Advance(30 * time.Minute)
		run.Clarify("8080")
		w.Advance(time.Minute)
		run.Complete("")
		w.Advance(time.Hour)

		require.InDelta(t, 180, items(t, w, id)[0].Effort.WorkedSeconds, 0)
		require.InDelta(t, 180, Must(w.OrderReport(t.Context(), id))(t).Effort.WorkedSeconds, 0)
		require.InDelta(t, 180, Must(w.FactoryActivity(t.Context(), "shop", time.Unix(0, 0)))(t).Stations[0].MedianSeconds, 0)
	})
}

func TestACapSaysWhichRunsItCannotCount(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/make", "b build/make", "c build/make", "d build/make", "e build/make")
		budget := &client.BudgetInput{Tokens: new(int64(4000)), Cost: "2", Runs: new(8), Time: "10h"}
		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: budget}))(t)
		complete(t, w.Claim("maker"), &client.UsageInput{InputTokens: new(int64(900)), OutputTokens: new(int64(100)), Cost: "0.5"})
		silent := w.Claim("maker")
		for _, use := range Must(w.OrderReport(t.Context(), id))(t).BudgetUse {
			require.Empty(t, use.Warning, "a run that is under way may yet report")
		}

		complete(t, silent, nil)
		complete(t, w.Claim("maker"), &client.UsageInput{InputTokens: new(int64(1000))})
		complete(t, w.Claim("maker"), &client.UsageInput{InputTokens: new(int64(0)), Cost: "0"})
		w.Advance(time.Hour)
		require.Equal(t, []client.CapUse{
			{Cap: "cost", Used: "0.50", Limit: "2.00", Share: 0.25, Warning: "The cap on cost cannot count or stop runs that report no cost, and 2 of 4 reported none."},
			{Cap: "tokens", Used: "2,000", Limit: "4,000", Share: 0.5, Warning: "The cap on tokens cannot count or stop runs that report no tokens, and 1 of 4 reported none."},
			{Cap: "runs", Used: "4", Limit: "8", Share: 0.5},
			{Cap: "time", Used: "1h", Limit: "10h", Share: 0.1},
		}, Must(w.OrderReport(t.Context(), id))(t).BudgetUse)
		tokensOnly := items(t, w, id)[2].Effort
		require.Equal(t, []int{1, 0, 1}, []int{tokensOnly.Runs, tokensOnly.RunsWithoutTokens, tokensOnly.RunsWithoutCost})
	})
}

func TestARunThatAHoldExcusedMayStillHaveSpent(t *testing.T) {
	EachWorld(t, shop, func(t *testing.T, w *World) {
		id := w.Place("a build/make")
		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Runs: new(5)}}))(t)
		run := w.Claim("maker")
		Must(run.As.FailRun(t.Context(), client.RunFailInput{RunID: run.ID, Code: "PROVIDER_FAILED", RetryAfter: w.Now().Add(time.Hour)}))(t)

		report := Must(w.OrderReport(t.Context(), id))(t)
		require.Equal(t, []int{1, 1}, []int{report.Effort.Runs, report.Effort.RunsWithoutCost})
		require.Equal(t, "0", report.BudgetUse[0].Used)
	})
}

func TestAnOrdersPageCostsTheSameStatementsHoweverLongItIs(t *testing.T) {
	const page = `query ($id: ID!) { workOrder(id: $id) {
		states { items } concerns { summary } effort { runs } budgetUse { share }
		pressing: items(state: [NEEDS_PERSON], first: 20) { nodes { inboxEntry { id } } }
		items(first: 500) { nodes { state gist blockedBy inboxEntry { id } effort { runs } card { id } workOrder { id } } } } }`
	Each(t, func(t *testing.T, backend Backend) {
		var log RequestStatements
		w := NewWorld(t, backend, shop, log.Keep)
		statements := map[int]int{}
		for _, size := range []int{6, 1000} {
			var chain []string
			for i := range size {
				if chain = append(chain, fmt.Sprintf("k%d build/make", i)); i >= 4 {
					chain[i] += fmt.Sprint(" k", i-1)
				}
			}
			id := w.Place(chain...)
			w.Claim("maker").Complete(`{"summary": "Done."}`)
			w.Claim("maker").Fail("CHECK_FAILED")
			w.Claim("maker").Complete(`{"summary": "Done."}`)
			w.Claim("maker").Fail("CHECK_FAILED")
			log.Take()
			require.NoError(t, w.Do(t.Context(), page, map[string]string{"id": id}, new(json.RawMessage)))
			statements[size] = len(log.Take())
			require.Equal(t, fmt.Sprintf("k%d BLOCKED Waits for k3.", size-1), rows(t, w, id)[size-1])
		}
		require.Equal(t, statements[6], statements[1000])
	})
}
