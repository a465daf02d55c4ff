package invariant_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/servertest"
)

var patientShop = strings.Replace(shop, "policy: money,", "policy: money, lease: 1d, timeout: 1d,", 1)

// spend has a run take one step and report 100 tokens that cost 2, and lets an hour pass.
func spend(t *testing.T, w *servertest.World) scene {
	t.Helper()
	s := scene{orderID: w.Place("a docs/pay")}
	run := w.Claim("payer")
	run.Report(run.Begin(client.Action{Name: "pay", Arguments: []byte(`{"invoice": 1}`)}), client.ReceiptStatusSucceeded)
	usage := &client.UsageInput{InputTokens: new(int64(60)), OutputTokens: new(int64(40)), Cost: "2"}
	servertest.Must(run.As.Heartbeat(t.Context(), client.RunHeartbeatInput{RunID: run.ID, Usage: usage}))(t)
	w.Advance(time.Hour)
	s.payer = run.Run
	return s
}

// A budget that is lowered below what has been spent is no finding, until something starts on it.
func TestAStartOnAnOrdersSpentBudgetIsFound(t *testing.T) {
	t.Parallel()
	type overrun struct {
		budget         client.BudgetInput
		event, finding string
	}
	servertest.EachCase(t, patientShop, map[string]overrun{
		"runs":   {client.BudgetInput{Runs: new(1)}, "run.started", "its order had used 1 of 1 runs"},
		"steps":  {client.BudgetInput{Steps: new(1)}, "attempt.started", "its order had used 1 of 1 steps"},
		"tokens": {client.BudgetInput{Tokens: new(int64(100))}, "run.claimed", "its order had used 100 of 100 tokens"},
		"cost":   {client.BudgetInput{Cost: "1.5"}, "attempt.started", "in cost"},
		"time":   {client.BudgetInput{Time: "30m"}, "attempt.started", "of 30m"},
	}, func(t *testing.T, w *servertest.World, c overrun) {
		s := spend(t, w)
		servertest.Must(w.SetWorkOrderBudget(t.Context(), client.WorkOrderBudgetSetInput{WorkOrderID: s.orderID, Budget: &c.budget}))(t)
		requireFound(t, w, s, fact(invariant.WithinBudget, c.finding, func(tx *store.Tx, s scene) { tx.Record(s.payer.ID, c.event, nil) }))
	})
}

func TestAStartOnAPolicysSpentBudgetIsFound(t *testing.T) {
	t.Parallel()
	type overrun struct{ budget, used string }
	servertest.EachCase(t, patientShop, map[string]overrun{
		"runs": {"runs: 1", "1 of 1 runs"}, "steps": {"steps: 1", "1 of 1 steps"}, "tokens": {"tokens: 90", "100 of 90 tokens"},
	}, func(t *testing.T, w *servertest.World, c overrun) {
		s, finding := spend(t, w), c.used+" under the policy money"
		w.Apply(patientShop + "    budget: {" + c.budget + "}")
		requireFound(t, w, s, fact(invariant.WithinBudget, finding, func(tx *store.Tx, s scene) { tx.Record(s.payer.ID, "run.started", nil) }))
	})
}

func TestUsageThatCannotBeDatedIsNoFinding(t *testing.T) {
	servertest.EachWorld(t, patientShop, func(t *testing.T, w *servertest.World) {
		s, db := spend(t, w), w.Server.Engine().Store
		require.NoError(t, db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error {
			tx.Record(s.orderID, "order.budgeted", store.Data{"budget": domain.Budget{Tokens: new(int64(50))}})
			tx.Record(s.payer.ID, "attempt.started", nil)
			_, err := tx.ExecContext(ctx, "UPDATE runs SET spending = NULL") // An earlier release did not keep it.
			return err
		}))
		require.Empty(t, servertest.Must(invariant.Check(t.Context(), db.Read))(t).Violations)
	})
}
