package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/view"
)

// record is what the API says about an order once its story is over.
type record struct {
	order     client.WorkOrder
	decisions []client.Decision
	alerts    []client.ScanAlert
	runs      []client.Run
}

// verify reads back from the API that each thing that the demo promises has happened.
func (d *demo) verify(ctx context.Context, orderID string) error {
	r, err := d.readRecord(ctx, orderID)
	if err != nil {
		return err
	}
	if r.order.Status != client.WorkOrderStatusCompleted {
		return fmt.Errorf("the demo's order is %s, not completed", r.order.Status)
	}
	report, err := os.ReadFile(filepath.Join(d.workspace, reportFile))
	if err != nil {
		return err
	}
	fmt.Fprint(d.Story, "\n"+view.Line("The order is complete. Its report reads: %s", strings.ReplaceAll(strings.TrimSpace(string(report)), "\n", ", ")))
	fmt.Fprintf(d.Story, "Read back from the API, among %s:\n", view.Count(len(r.decisions), "decision"))

	for _, promise := range r.promises() {
		if promise.id == "" {
			return fmt.Errorf("the API has no record of %s", promise.name)
		}
		fmt.Fprintf(d.Story, "  %-22s %s\n", promise.name, promise.id)
	}
	return nil
}

func (d *demo) readRecord(ctx context.Context, orderID string) (r record, err error) {
	if r.order, err = d.api.Order(ctx, orderID); err != nil {
		return r, err
	}
	if r.decisions, err = client.Collect(d.api.Decisions(ctx, client.DecisionFilter{WorkOrderID: orderID})); err != nil {
		return r, err
	}
	if r.alerts, err = client.Collect(d.api.Alerts(ctx, client.ScanAlertFilter{Factory: factoryName})); err != nil {
		return r, err
	}
	r.runs, err = client.Collect(d.api.Runs(ctx, client.RunFilter{WorkOrderID: orderID}))
	return r, err
}

// promise is something that the demo shows, with the ID of its proof if there is one.
type promise struct{ name, id string }

func (r record) promises() []promise {
	return []promise{
		{"a specialist's retry", first(r.decisions, func(d client.Decision) bool {
			return d.Supervisor == specialist && d.Action == client.DecisionActionRetry
		}).ID},
		{"a limit", first(r.decisions, func(d client.Decision) bool { return d.DecidedBy == client.DeciderLimit }).ID},
		{"a factory reroute", first(r.decisions, func(d client.Decision) bool {
			return d.Tier == client.TierFactory && d.Action == client.DecisionActionReroute
		}).ID},
		{"a clarified stop", first(r.runs, func(run client.Run) bool {
			return run.Status == client.RunStatusCompleted && len(run.Messages) > 0
		}).ID},
		{"a scan alert", first(r.alerts, func(a client.ScanAlert) bool { return a.Kind == client.ScanAlertKindCallOverdue }).ID},
		{"a person's decision", first(r.decisions, func(d client.Decision) bool { return d.DecidedBy == client.DeciderPerson }).ID},
		{"a lost worker", first(r.runs, func(run client.Run) bool { return run.FailureCode == "WORKER_LOST" }).ID},
		{"a replan", first(r.order.Replans, func(p client.Replan) bool { return p.Status == client.ReplanStatusPlanned }).ID},
	}
}

// first returns the first match, or the zero value.
func first[T any](list []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		found = list[i]
	}
	return found
}
