package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/domain"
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
	return d.prove(r.proofs())
}

// prove prints each proof, and fails at one that has no ID.
func (d *demo) prove(proofs []proof) error {
	for _, proof := range proofs {
		if proof.id == "" {
			return fmt.Errorf("the API has no record of %s", proof.name)
		}
		fmt.Fprintf(d.Story, "  %-22s %s\n", proof.name, proof.id)
	}
	return nil
}

// verifyPayments holds the API's record of the invoices against the bank's own books.
func (d *demo) verifyPayments(ctx context.Context, orderID string) error {
	var attempts []client.Attempt
	for run, err := range d.api.Runs(ctx, client.RunFilter{WorkOrderID: orderID}) {
		if err != nil {
			return err
		}
		more, err := client.Collect(d.api.Attempts(ctx, run.ID))
		if err != nil {
			return err
		}
		attempts = append(attempts, more...)
	}
	for _, invoice := range []string{approvedInvoice, unansweredInvoice} {
		if times := d.bank.timesPaid(invoice); times != 1 {
			return fmt.Errorf("the bank has %s of %s", view.Count(times, "payment"), invoice)
		}
	}
	fmt.Fprintf(d.Story, "\nThe bank's books show %s and %s paid once each. Read back from the API:\n", approvedInvoice, unansweredInvoice)

	paid := func(a client.Attempt) bool {
		return a.Permit != nil && a.Permit.Outcome == client.ReceiptStatusSucceeded
	}
	byPerson := func(receipt client.Receipt) bool { return receipt.Source == client.ReceiptSourcePerson }
	return d.prove([]proof{
		{"an approved payment", first(attempts, func(a client.Attempt) bool { return paid(a) && a.Permit.ApprovedBy != "" }).ID},
		{"a reconciled payment", first(attempts, func(a client.Attempt) bool {
			return paid(a) && slices.ContainsFunc(a.Permit.Receipts, byPerson)
		}).ID},
		{"a repeat refused", first(attempts, func(a client.Attempt) bool { return a.Classification.Verdict == client.VerdictRejected }).ID},
	})
}

func (d *demo) readRecord(ctx context.Context, orderID string) (r record, err error) {
	if r.order, err = d.api.WorkOrder(ctx, orderID); err != nil {
		return r, err
	}
	if r.decisions, err = client.Collect(d.api.Decisions(ctx, client.DecisionFilter{WorkOrderID: orderID})); err != nil {
		return r, err
	}
	if r.alerts, err = client.Collect(d.api.ScanAlerts(ctx, client.ScanAlertFilter{Factory: factoryName})); err != nil {
		return r, err
	}
	r.runs, err = client.Collect(d.api.Runs(ctx, client.RunFilter{WorkOrderID: orderID}))
	return r, err
}

// proof is something that the demo shows, with the ID of its record if there is one.
type proof struct{ name, id string }

func (r record) proofs() []proof {
	return []proof{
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
		{"a lost worker", first(r.runs, func(run client.Run) bool { return run.FailureCode == domain.CodeWorkerLost }).ID},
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
