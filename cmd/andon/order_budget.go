package main

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// noCap lifts a cap.
const noCap = "none"

// capFlag is one cap of a budget as a flag. Its set reads a value into a budget, and takes "" for no cap.
type capFlag struct {
	name, usage string
	set         func(budget *client.BudgetInput, text string) error
	// text is nil until the flag is given.
	text *string
}

func (f *capFlag) Type() string   { return "CAP" }
func (f *capFlag) String() string { return "" }

func (f *capFlag) Set(text string) error {
	if strings.EqualFold(text, noCap) {
		text = ""
	} else if text == "" {
		return errors.New("is empty; write " + noCap + " for no cap")
	}
	f.text = &text
	return f.set(&client.BudgetInput{}, text)
}

type capFlags []*capFlag

func newCapFlags() capFlags {
	return capFlags{
		{name: "max-cost", usage: "cap the order's cost at this `AMOUNT`, such as 12.50", set: func(b *client.BudgetInput, text string) (err error) {
			if b.Cost = text; text != "" {
				_, err = domain.ParseMoney(text)
			}
			return err
		}},
		{name: "max-tokens", usage: "cap the order's tokens at `N`, such as 500k or 20m", set: func(b *client.BudgetInput, text string) error { return readCount(&b.Tokens, text) }},
		{name: "max-runs", usage: "cap the order's runs at `N`", set: func(b *client.BudgetInput, text string) error { return readCount(&b.Runs, text) }},
		{name: "max-steps", usage: "cap the order's steps at `N`", set: func(b *client.BudgetInput, text string) error { return readCount(&b.Steps, text) }},
		{name: "max-time", usage: "cap the order's age at this `DURATION`, such as 8h", set: func(b *client.BudgetInput, text string) (err error) {
			if b.Time = text; text != "" {
				_, err = document.ParseDuration(text)
			}
			return err
		}},
	}
}

func capFlagNames() (names []string) {
	for _, flag := range newCapFlags() {
		names = append(names, flag.name)
	}
	return names
}

func readCount[T int | int64](into **T, text string) error {
	if *into = nil; text == "" {
		return nil
	}
	digits := strings.ToLower(text)
	for suffix, zeros := range map[string]string{"k": "000", "m": "000000"} {
		if number, cut := strings.CutSuffix(digits, suffix); cut && number != "" {
			digits = number + zeros
			break
		}
	}
	count, err := strconv.ParseUint(digits, 10, 62)
	if *into = new(T(count)); err != nil {
		return errors.New("must be a whole number, such as 2000 or 500k")
	}
	return nil
}

func (f *capFlags) add(cmd *cobra.Command) {
	*f = newCapFlags()
	for _, flag := range *f {
		cmd.Flags().Var(flag, flag.name, flag.usage)
	}
}

func (f capFlags) given() bool {
	return slices.ContainsFunc(f, func(flag *capFlag) bool { return flag.text != nil })
}

// over returns a budget with the caps that were given, and the others as they are in old, which may be nil.
func (f capFlags) over(old *client.Budget) *client.BudgetInput {
	budget := &client.BudgetInput{}
	if old != nil {
		budget = &client.BudgetInput{Runs: old.Runs, Steps: old.Steps, Tokens: old.Tokens, Cost: old.Cost, Time: old.Time}
	}
	for _, flag := range f {
		if flag.text != nil {
			_ = flag.set(budget, *flag.text) // Set has checked it.
		}
	}
	return budget
}

func budgetCommand() *cobra.Command {
	var caps capFlags
	cmd := clientCommand(&cobra.Command{
		Use:   "budget ORDER",
		Short: "Show or change an order's budget, and go on with what it stopped",
		Long: `Show how much of an order's budget is used, or change its caps. Those that are not named stay as
they are, and the value none lifts one. If the new budget has room, the runs that the old one
stopped are retried.`,
		Example: "  andon order budget order_01… --max-cost 80 --max-tokens none",
	}, func(ctx context.Context, c call) error {
		order, err := c.api.WorkOrder(ctx, c.args[0])
		if err != nil {
			return err
		}
		var retried int
		if caps.given() {
			if order, retried, err = changeBudget(ctx, c.api, order, caps.over(order.Budget)); err != nil {
				return err
			}
		}
		report, err := c.api.OrderReport(ctx, order.ID)
		if err != nil {
			return err
		}
		budget := view.Budget{WorkOrder: order, BudgetUse: report.BudgetUse, Retried: retried}
		return c.print(budget, budget.Text())
	})
	caps.add(cmd)
	return cmd
}

// changeBudget has the server retry, in one commit, the cards that the old budget stopped, and counts them.
func changeBudget(ctx context.Context, api *client.Client, order client.WorkOrder, budget *client.BudgetInput) (_ client.WorkOrder, retried int, err error) {
	before, err := countStopped(ctx, api, order.ID)
	if err != nil {
		return order, 0, err
	}
	change := client.WorkOrderBudgetSetInput{WorkOrderID: order.ID, Budget: budget, ExpectedVersion: &order.BudgetVersion, Retry: true}
	if order, err = api.SetWorkOrderBudget(ctx, change); err != nil || before == 0 {
		return order, 0, err
	}
	after, err := countStopped(ctx, api, order.ID)
	return order, max(0, before-after), err
}

// countStopped counts an order's cards that wait for a person because a budget is spent.
func countStopped(ctx context.Context, api *client.Client, orderID string) (stopped int, _ error) {
	for d, err := range api.Decisions(ctx, client.DecisionFilter{WorkOrderID: orderID, Status: []client.DecisionStatus{client.DecisionStatusPending}}) {
		if err != nil {
			return 0, err
		}
		if d.FailureCode == view.BudgetExhausted {
			stopped++
		}
	}
	return stopped, nil
}
