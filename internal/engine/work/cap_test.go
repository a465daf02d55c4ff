package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/invariant"
	. "github.com/andon/andon/internal/test/servertest"
)

// twoQueues has little patience, so that any deadline which ran during a hold would show.
var twoQueues = line("code: {queue: coder, lease: 99d, timeout: 99d, startWithin: 1h, next: done}", "docs: {queue: writer, startWithin: 1h, next: done}")

func capped(budget string) string { return twoQueues + "budget: " + budget + "\n" }

// untilMidnight is what is left of a world's first day.
const untilMidnight = 15 * time.Hour

func spend(t *testing.T, run *Held, cost string) {
	t.Helper()
	Must(beat(t, run, &client.UsageInput{Cost: cost}))(t)
}

// used lists a factory's caps as "PERIOD cap used/limit [warning]".
func used(t *testing.T, w *World) (caps []string) {
	t.Helper()
	for _, period := range Must(w.FactoryBudget(t.Context(), w.Factory))(t).BudgetUse {
		for _, use := range period.Caps {
			caps = append(caps, strings.TrimSpace(fmt.Sprintf("%s %s %s/%s %s", period.Per, use.Cap, use.Used, use.Limit, use.Warning)))
		}
	}
	return caps
}

func capHold(t *testing.T, w *World) *client.CapHold {
	t.Helper()
	return Must(w.FactoryBudget(t.Context(), w.Factory))(t).CapHold
}

func requireSound(t *testing.T, w *World) {
	t.Helper()
	require.Empty(t, Must(invariant.Check(t.Context(), w.Server.Engine().Store.Read))(t).Violations)
}

func TestACapHoldsEveryQueueWithOneEntryUntilTheDayTurns(t *testing.T) {
	eachSoundWorld(t, capped("{day: {cost: 0.3}}"), func(t *testing.T, w *World) {
		ctx, id := t.Context(), w.Place("a w/code", "b w/code", "c w/code", "d w/docs")
		Must(w.SetWorkOrderBudget(ctx, client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Time: "2h"}}))(t)
		first, second := w.Claim("coder"), w.Claim("coder")
		spend(t, first, "0.1")
		spend(t, second, "0.199999999")
		require.Nil(t, capHold(t, w))

		spend(t, second, "0.2")
		require.Nil(t, w.Poll("coder"))
		require.Nil(t, w.Poll("writer"))
		requireSound(t, w)
		spend(t, first, "0.5")
		succeed(first)
		succeed(second)
		require.Equal(t, []string{"DAY cost 0.70/0.30"}, used(t, w), "runs that are under way go on")
		require.Equal(t, "The factory has reached its cap of 0.30 in cost for the day. Its queues and Andon's own model calls wait until "+
			"2030-01-08T00:00:00Z, or until budget.day.cost is raised.", capHold(t, w).Summary)
		_, err := w.ResumeQueue(ctx, "shop", "coder")
		require.ErrorContains(t, err, "raise budget.day.cost")

		late := w.Place("e w/docs")
		w.Advance(untilMidnight - time.Microsecond)
		w.Scan()
		require.Equal(t, []string{"CAP_REACHED"}, w.Waiting())
		require.Empty(t, w.Findings(), "nobody is reminded")
		require.Nil(t, w.Poll("writer"))
		requireSound(t, w)

		w.Advance(time.Microsecond)
		require.Equal(t, []string{"DAY cost 0.00/0.30"}, used(t, w))
		w.Advance(59 * time.Minute)
		succeed(w.Claim("writer"))
		succeed(w.Claim("writer"))
		requireFinishes(t, w, id)
		requireFinishes(t, w, late)
		require.Empty(t, w.Ladder())
		require.Equal(t, []string{"definition.applied", "cap.reached", "cap.lifted"}, facts(t, w, Must(w.Client.Factory(ctx, "shop"))(t).ID))
	})
}

func TestRacingReportsAreAllCountedAndBeginOneHold(t *testing.T) {
	eachSoundWorld(t, capped("{month: {tokens: 1000}}"), func(t *testing.T, w *World) {
		placeMany(w, 17)
		runs, replicas := claimEach(w, 16), w.Replicas()
		require.Equal(t, map[string]int{"": 16}, Race(16, func(i int) string {
			usage := &client.UsageInput{InputTokens: new(int64(90)), OutputTokens: new(int64(10))}
			return Code(replicas[i%2].WithToken(runs[i].Credential).CompleteRun(t.Context(), client.RunCompleteInput{RunID: runs[i].ID, Usage: usage}))
		}))
		require.Empty(t, claimAtOnce(t, w, 4, client.RunClaimInput{Queue: "coder"}))
		require.Equal(t, []string{"MONTH tokens 1,600/1,000"}, used(t, w))
		require.Equal(t, []string{"CAP_REACHED"}, w.Waiting())
	})
}

func TestACapThatIsAddedCountsWhatThePeriodHasSeenAndOneThatIsRaisedLetsGo(t *testing.T) {
	eachSoundWorld(t, twoQueues, func(t *testing.T, w *World) {
		id := placeMany(w, 2)
		overnight := w.Claim("coder")
		spend(t, overnight, "4")
		w.Advance(untilMidnight)
		spend(t, overnight, "7")

		w.Apply(capped("{day: {cost: 3}, month: {cost: 7}}"))
		require.Equal(t, []string{"DAY cost 3.00/3.00", "MONTH cost 7.00/7.00"}, used(t, w))
		first := capHold(t, w)
		require.Equal(t, "budget.month.cost 2030-02-01", first.Key+" "+first.Until.UTC().Format(time.DateOnly))

		w.Apply(capped("{day: {cost: 3}, month: {cost: 70}}"))
		second := capHold(t, w)
		require.Equal(t, first.ID+" budget.day.cost", second.ID+" "+second.Key)
		require.Equal(t, []string{"CAP_REACHED"}, w.Waiting())
		require.Nil(t, w.Poll("coder"))

		w.Apply(twoQueues)
		require.Empty(t, w.Waiting())
		spend(t, overnight, "8")
		w.Apply(capped("{day: {cost: 4}}"))
		require.Equal(t, []string{"DAY cost 4.00/4.00"}, used(t, w), "it counts what was spent while there was no cap")

		w.Apply(capped("{day: {cost: 4.01}}"))
		succeed(overnight)
		requireFinishes(t, w, id)
	})
}

func TestAnOvershootIntoTheMonthsCapPutsOffTheEnd(t *testing.T) {
	eachSoundWorld(t, capped("{day: {cost: 1}, month: {cost: 2}}"), func(t *testing.T, w *World) {
		id := placeMany(w, 2)
		run := w.Claim("coder")
		spend(t, run, "1")
		require.Equal(t, "budget.day.cost", capHold(t, w).Key)
		spend(t, run, "2")
		succeed(run)
		w.Advance(untilMidnight)
		require.Equal(t, "budget.month.cost", capHold(t, w).Key)
		w.Advance(24 * 24 * time.Hour)
		requireFinishes(t, w, id)
	})
}

func TestACapOfNothingHoldsANewFactoryFromDayToDay(t *testing.T) {
	eachSoundWorld(t, capped("{day: {tokens: 0}}"), func(t *testing.T, w *World) {
		placeMany(w, 1)
		id := capHold(t, w).ID
		w.Advance(untilMidnight)
		require.Equal(t, id, capHold(t, w).ID)
		require.Nil(t, w.Poll("coder"))
	})
}

func TestACapSaysWhatItCannotCount(t *testing.T) {
	EachWorld(t, capped("{day: {cost: 5, tokens: 500}}"), func(t *testing.T, w *World) {
		placeMany(w, 3)
		runs := claimEach(w, 3)
		Must(beat(t, runs[0], &client.UsageInput{InputTokens: new(int64(70))}))(t)
		succeed(runs[0])
		succeed(runs[1])
		require.Equal(t, []string{
			"DAY cost 0.00/5.00 This leaves out the cost of 2 runs: an agent reported none, or a model has no price.",
			"DAY tokens 70/500 This leaves out the tokens of 1 run: an agent reported none.",
		}, used(t, w))
	})
}

func TestOnlyAFactoryWithACapPaysForOne(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		var statements RequestStatements
		w := NewWorld(t, backend, twoQueues, statements.Keep)
		placeMany(w, 3)
		work := func() []string {
			statements.Take()
			run := w.Claim("coder")
			spend(t, run, "1")
			succeed(run)
			return statements.Take()
		}
		aboutTotals := func(statement string) bool { return strings.Contains(statement, "factory_totals") }
		without := work()
		require.False(t, slices.ContainsFunc(without, aboutTotals))

		w.Apply(capped("{day: {cost: 5}}"))
		with := work()
		require.True(t, slices.ContainsFunc(with, aboutTotals))
		require.LessOrEqual(t, len(with), len(without)+4)
	})
}
