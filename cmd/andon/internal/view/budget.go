package view

import (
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
	return p.String()
}

func (p *page) budget(uses []client.CapUse) {
	var caps []string
	for _, use := range uses {
		share := fmt.Sprintf("%.0f%%", math.Floor(100*use.Share))
		if use.Share >= 1 {
			share = "spent"
		}
		caps = append(caps, fmt.Sprintf("%s %s of %s (%s)", use.Cap, use.Used, use.Limit, share))
	}
	p.field("budget", joined(", ", caps...))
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
