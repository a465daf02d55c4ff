package view

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/andon/andon/client"
)

// BudgetExhausted is the failure code of a run that a budget stopped.
const BudgetExhausted = "BUDGET_EXHAUSTED"

// Budget is an order with how much of its budget is used.
type Budget struct {
	client.WorkOrder
	BudgetUse []client.CapUse `json:"budgetUse"`
	// Retried counts the cards that a change of it set going again.
	Retried int `json:"retried"`
}

// Text shows the caps, and what a change of them did.
func (b Budget) Text() string {
	var p page
	p.linef("%s  %s in %s", b.ID, b.Status, b.Factory.Name)
	if p.budget(b.BudgetUse); len(b.BudgetUse) == 0 {
		p.field("budget", "no caps")
	}
	if b.Retried > 0 {
		p.linef("Retried %s that the budget had stopped.", Count(b.Retried, "card"))
	}
	if raise := raiseCommand(b.ID, b.BudgetUse); raise != "" {
		p.linef("A cap is spent, so work that needs it stays stopped. To raise it: andon %s", raise)
	}
	return p.String()
}

// readBudgets leaves out the factories that have no cap.
func readBudgets(ctx context.Context, api *client.Client, factories []client.Factory) ([]client.FactoryBudget, error) {
	budgets := []client.FactoryBudget{}
	for _, factory := range factories {
		budget, err := api.FactoryBudget(ctx, factory.Name)
		if err != nil {
			return nil, err
		}
		if len(budget.BudgetUse) > 0 {
			budgets = append(budgets, budget)
		}
	}
	return budgets, nil
}

func (p *page) factoryBudget(budget client.FactoryBudget) {
	for _, use := range budget.BudgetUse {
		p.caps(words(use.Per), use.Caps, "until "+stamp(use.Until))
	}
	if hold := budget.CapHold; hold != nil {
		p.field("held", "Its queues wait until "+stamp(hold.Until)+". "+raiseAdvice(hold.Key))
	}
}

func raiseAdvice(key string) string {
	return "To go on sooner, raise " + key + " in its file, and run `andon apply`."
}

func (p *page) budget(uses []client.CapUse) { p.caps("budget", uses, "") }

func (p *page) caps(label string, uses []client.CapUse, until string) {
	var caps []string
	for _, use := range uses {
		share := fmt.Sprintf("%.0f%%", math.Floor(100*use.Share))
		if use.Share >= 1 {
			share = "spent"
		}
		caps = append(caps, fmt.Sprintf("%s %s of %s (%s)", use.Cap, use.Used, use.Limit, share))
	}
	p.field(label, joined(", ", append(caps, until)...))
	for _, use := range uses {
		p.field("warning", use.Warning)
	}
}

// raiseCommand returns the command that raises a spent cap, or "" if none is spent.
func raiseCommand(orderID string, uses []client.CapUse) string {
	i := slices.IndexFunc(uses, func(use client.CapUse) bool { return use.Share >= 1 })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("order budget %s --max-%s …", orderID, uses[i].Cap)
}
