package work_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestAClaimThatWaitedGetsItsDependenciesAsTheyEnded(t *testing.T) {
	EachWorld(t, line("code: {queue: coder, retries: 0, produces: [patch], next: done}"), func(t *testing.T, w *World) {
		order := Must(w.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{
			Factory: w.Factory, Goal: "Ship it", Budget: &client.BudgetInput{Runs: new(1)},
			Items: []client.WorkOrderItemInput{
				{Key: "first", Title: "first", Intake: "w/code"},
				{Key: "stopped", Title: "stopped", Intake: "w/code"},
				{Key: "last", Title: "last", Intake: "w/code", DependsOn: []string{"first"}},
			},
		}))(t).ID
		first := w.Claim("coder")

		// This request stops the second card, and so has seen the first before its end.
		var answer json.RawMessage
		answered := make(chan error, 1)
		go func() {
			answered <- w.Do(t.Context(), `mutation {
				runClaim(input: {factory: "shop", queue: "coder", waitSeconds: 60}) { run { card { dependencies { artifacts } } } }
			}`, nil, &answer)
		}()
		require.Eventually(t, func() bool { return len(w.Ladder()) > 0 }, time.Minute, 5*time.Millisecond)

		Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: order}))(t)
		first.Complete(`{"patch":"+"}`)
		require.NoError(t, <-answered)
		require.JSONEq(t, `{"runClaim":{"run":{"card":{"dependencies":[{"artifacts":{"patch":"+"}}]}}}}`, string(answer))
	})
}
