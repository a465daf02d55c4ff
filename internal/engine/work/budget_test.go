package work_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

// placeWithin orders n items at w/code under a budget.
func placeWithin(t *testing.T, w *World, budget client.BudgetInput, n int) string {
	t.Helper()
	input := client.WorkOrderCreateInput{Factory: w.Factory, Goal: "Ship it", Budget: &budget}
	_, keys := many(n)
	for _, key := range keys {
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: key, Title: key, Intake: "w/code"})
	}
	return Must(w.CreateWorkOrder(t.Context(), input))(t).ID
}

// patient is a station that no deadline troubles. It lacks its closing brace.
const patient = "code: {queue: coder, lease: 9h, timeout: 9h, startWithin: 9h, retries: 5, backoff: 0s, next: done"

// caps holds a budget for each dimension, as an order and a policy write it, and what spends half of it.
var caps = map[string]struct {
	order  client.BudgetInput
	policy string
	// spend returns the run that goes on.
	spend func(t *testing.T, w *World, run *Held, halves int64) *Held
}{
	"runs": {client.BudgetInput{Runs: new(2)}, "runs: 2", func(_ *testing.T, w *World, run *Held, _ int64) *Held {
		run.Fail("RUNTIME_ERROR")
		return w.Poll("coder")
	}},
	"steps": {client.BudgetInput{Steps: new(1)}, "steps: 1", func(_ *testing.T, _ *World, run *Held, halves int64) *Held {
		run.Ask("Which branch?")
		if halves == 1 {
			run.Clarify("main")
		}
		return run
	}},
	"tokens": {client.BudgetInput{Tokens: new(int64(100))}, "tokens: 100", func(t *testing.T, _ *World, run *Held, halves int64) *Held {
		Must(beat(t, run, &client.UsageInput{InputTokens: new(30 * halves), CachedInputTokens: new(30 * halves), OutputTokens: new(20 * halves)}))(t)
		return run
	}},
	"cost": {client.BudgetInput{Cost: "2.5"}, "cost: 2.5", func(t *testing.T, _ *World, run *Held, halves int64) *Held {
		Must(beat(t, run, &client.UsageInput{Cost: strconv.FormatInt(halves, 10) + ".5"}))(t)
		return run
	}},
	"time": {client.BudgetInput{Time: "2h"}, "time: 2h", func(t *testing.T, w *World, run *Held, _ int64) *Held {
		w.Advance(time.Hour)
		Must(beat(t, run, nil))(t)
		return run
	}},
}

func TestASpentBudgetPausesTheRunAndGoesStraightToAPerson(t *testing.T) {
	t.Parallel()
	for name, limit := range caps {
		t.Run(name, func(t *testing.T) {
			EachWorld(t, line(patient+"}"), func(t *testing.T, w *World) {
				exhaust := func(offersRetry bool) {
					run := limit.spend(t, w, w.Claim("coder"), 1)
					require.Equal(t, "RUNNING", outcome(t, w, run.ID))
					limit.spend(t, w, run, 2)
					w.RunJobs()
					requireStuck(t, w, "BUDGET_EXHAUSTED")
					require.Equal(t, client.DecisionTriggerStop, w.OpenDecision().Trigger)
					require.Equal(t, client.CardStatusPaused, w.CardAt("w/code").Status)
					require.Equal(t, []string{"DECISION"}, w.Waiting())
					require.Equal(t, offersRetry, slices.Contains(Options(w.OpenDecision()), "RETRY"))
					w.Decide("DROP")
				}
				id := placeWithin(t, w, limit.order, 1)
				exhaust(false)
				Must(w.CancelWorkOrder(t.Context(), id))(t)

				w.Apply(line(patient+", policy: tight}") + "policies: {tight: {budget: {" + limit.policy + "}}}\n")
				w.Place("a w/code")
				exhaust(name != "runs") // A policy's other caps are each run's own.
				require.Equal(t, []string{"PERSON PERSON DROP", "PERSON PERSON DROP"}, w.Ladder())
			})
		})
	}
}

func TestRacingClaimsStartNoMoreRunsThanTheBudgetAllows(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		placeWithin(t, w, client.BudgetInput{Runs: new(3)}, 10)
		require.Len(t, claimAtOnce(t, w, 10, client.RunClaimInput{Queue: "coder"}), 3)
		require.Nil(t, w.Poll("coder"))
		require.Len(t, w.OpenDecisions(), 7)
	})
}

func TestARaisedBudgetLetsAPersonStartTheWorkAgain(t *testing.T) {
	EachWorld(t, line("code: {crew: [coder, tester], next: write}", writing), func(t *testing.T, w *World) {
		id := placeWithin(t, w, client.BudgetInput{Runs: new(1)}, 1)
		w.Claim("coder").Complete("")
		w.Claim("tester").Complete("") // A crew's turns are one run.
		requireStuck(t, w, "BUDGET_EXHAUSTED")
		require.NotContains(t, Options(w.OpenDecision()), "RETRY", "it would only be stopped again")
		_, err := w.ResolveDecision(t.Context(), client.DecisionResolveInput{DecisionID: w.OpenDecision().ID, Action: client.DecisionActionRetry})
		require.ErrorContains(t, err, "until the budget is raised")

		require.Equal(t, "INVALID_INPUT", Code(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Cost: "lots"}})))
		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: &client.BudgetInput{Runs: new(2)}}))(t)
		w.Decide("RETRY")
		w.Claim("writer").Complete("")
		require.Equal(t, client.WorkOrderStatusCompleted, w.Order(id).Status)
	})
}

func TestAnOrdersTimeBudgetLeavesOutItsPauses(t *testing.T) {
	EachWorld(t, line(patient+"}"), func(t *testing.T, w *World) {
		id := placeWithin(t, w, client.BudgetInput{Time: "1h"}, 1)
		w.Advance(30 * time.Minute)
		Must(w.PauseWorkOrder(t.Context(), id))(t)
		w.Advance(5 * time.Hour)
		Must(w.PauseFactory(t.Context(), "shop"))(t)
		Must(w.ResumeWorkOrder(t.Context(), id))(t)
		w.Advance(5 * time.Hour)
		Must(w.ResumeFactory(t.Context(), "shop"))(t)

		run := w.Claim("coder")
		w.Advance(29 * time.Minute)
		require.Equal(t, client.RunStatusRunning, Must(beat(t, run, nil))(t).Status)
		w.Advance(time.Minute)
		require.Equal(t, client.RunStatusPaused, Must(beat(t, run, nil))(t).Status)
	})
}

func TestABudgetCountsRacingReportsAndWhatWasSpentWhileThereWasNone(t *testing.T) {
	EachWorld(t, line(patient+"}"), func(t *testing.T, w *World) {
		id := placeWithin(t, w, client.BudgetInput{Tokens: new(int64(1000))}, 8)
		held := claimEach(w, 8)
		reportAtOnce := func(tokens int64) {
			codes := Race(len(held), func(i int) string { return Code(beat(t, held[i], &client.UsageInput{InputTokens: &tokens})) })
			require.Equal(t, map[string]int{Code(0, nil): len(held)}, codes)
		}
		setBudget := func(budget *client.BudgetInput) {
			Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: id, Budget: budget}))(t)
		}
		reportAtOnce(10)
		setBudget(nil)
		reportAtOnce(20)
		setBudget(&client.BudgetInput{Tokens: new(int64(240))})
		reportAtOnce(30)
		require.Contains(t, w.OpenDecision().Situation, "has used 240 of 240 tokens", "only the last report to arrive is over the budget")
	})
}
