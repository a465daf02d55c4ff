package work_test

import (
	"context"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAnInputIsEmptiedByNullAndKeptIfLeftOut(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		w.Place("a w/code")
		id := w.CardAt("w/code").ID
		w.Edit(id, "", `{"page":7}`)
		require.JSONEq(t, `{"page":7}`, string(w.Edit(id, "b", "").Input))
		const unset = `mutation($id: ID!, $data: JSON) { cardEdit(input: {cardId: $id, input: $data}) { card { id } } }`
		require.NoError(t, w.Do(t.Context(), unset, map[string]any{"id": id}, new(any)))
		require.JSONEq(t, `{"page":7}`, string(w.CardAt("w/code").Input))

		require.Equal(t, 3, w.Edit(id, "", "null").Version)
		require.Equal(t, 3, w.Edit(id, "b", "null").Version, "nothing changed")
		require.JSONEq(t, "null", string(w.Claim("coder").Card.Input))
	})
}

func TestAnEditReachesTheChildrenThatInheritedWhatItChanges(t *testing.T) {
	EachWorld(t, line(caller, plain, writing), func(t *testing.T, w *World) {
		w.Place("a w/publish")
		running := w.Claim("coder")
		w.Edit(w.CardAt("w/write").ID, "", `"its own"`)
		w.Edit(w.CardAt("w/publish").ID, "b", `"new"`)
		require.Equal(t, "BLOCKED SUPERSEDED", outcome(t, w, running.ID))

		restart(t, w, running.Card.ID)
		for queue, input := range map[string]string{"coder": `"new"`, "writer": `"its own"`} {
			run := w.Claim(queue)
			require.Equal(t, "b", run.Task)
			require.JSONEq(t, input, string(run.Card.Input))
		}
	})
}

func TestAPausedRunGoesOnWithTheEditAndItsCrewStartsAgain(t *testing.T) {
	EachWorld(t, line("review: {crew: [style, security], next: done}"), func(t *testing.T, w *World) {
		w.Place("a w/review")
		w.Claim("style").Complete("")
		run := w.Claim("security")
		run.Ask("Which branch?")
		w.Edit(run.Card.ID, "b", `"main"`)
		resumed := run.Clarify("See the input.")
		require.Equal(t, "b", resumed.Task)
		require.JSONEq(t, `"main"`, string(resumed.Card.Input))
		run.Complete("")
		require.Equal(t, "b", w.Claim("style").Task)
	})
}

func TestOfSavesFromOneStartingPointOneWins(t *testing.T) {
	EachWorld(t, line(plain), func(t *testing.T, w *World) {
		const racers = 8
		orderID := w.Place("a w/code")
		card, replicas := w.CardAt("w/code"), w.Replicas()
		for i := range racers {
			w.Apply(line(plain) + "loopLimit: " + strconv.Itoa(10+i) + "\n")
		}
		w.Claim("coder") // Work on a card is no edit of it.

		for name, save := range map[string]func(ctx context.Context, api *client.Client, i int) string{
			"card": func(ctx context.Context, api *client.Client, i int) string {
				return Code(api.EditCard(ctx, client.CardEditInput{CardID: card.ID, Title: strconv.Itoa(i), ExpectedVersion: &card.Version}))
			},
			"budget": func(ctx context.Context, api *client.Client, i int) string {
				budget := &client.BudgetInput{Runs: new(10 + i)}
				return Code(api.SetWorkOrderBudget(ctx, client.WorkOrderBudgetSetInput{WorkOrderID: orderID, Budget: budget, ExpectedVersion: new(0)}))
			},
			"note": func(ctx context.Context, api *client.Client, i int) string {
				return Code(api.SetMemory(ctx, client.MemorySetInput{Factory: w.Factory, Name: "rules", Text: strconv.Itoa(i), ExpectedVersion: new(0)}))
			},
			"rollback": func(ctx context.Context, api *client.Client, i int) string {
				return Code(api.RollbackFactory(ctx, client.FactoryRollbackInput{Factory: w.Factory, Version: 1 + i, ExpectedVersion: new(1 + racers)}))
			},
		} {
			results := Race(racers, func(i int) string { return save(t.Context(), replicas[i%2], i) })
			require.Equal(t, map[string]int{"": 1, "CONFLICT": racers - 1}, results, name)
		}
		require.Equal(t, 1, w.CardAt("w/code").Version)
		require.Equal(t, 1, w.Order(orderID).BudgetVersion)
	})
}
