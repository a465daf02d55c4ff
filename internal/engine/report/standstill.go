package report

import (
	"fmt"
	"strings"

	"github.com/andon/andon/internal/engine/factory"
)

// StandstillKind is what keeps an open order from starting anything.
type StandstillKind string

// The kinds of standstill.
const (
	FactoryPaused StandstillKind = "FACTORY_PAUSED"
	FactoryCapped StandstillKind = "FACTORY_CAPPED"
	BudgetSpent   StandstillKind = "BUDGET_SPENT"
)

// Standstill is why an open order starts nothing.
type Standstill struct {
	Kind   StandstillKind
	Reason string
}

// StandstillOf returns what stands in the way of an open order whose budget is so far used, or nil.
func StandstillOf(current *factory.Current, uses []*CapUse) *Standstill {
	var spent []string
	for _, use := range uses {
		if use.Share >= 1 {
			spent = append(spent, fmt.Sprintf("%s: %s of %s", use.Cap, use.Used, use.Limit))
		}
	}
	switch {
	case current.Paused:
		return &Standstill{FactoryPaused, "The factory is paused. Nothing in this order goes on until it is resumed."}
	case len(spent) > 0:
		return &Standstill{BudgetSpent, "The budget is spent (" + strings.Join(spent, "; ") + "). Work that needs more stops until it is raised."}
	case current.CapHold != nil:
		return &Standstill{FactoryCapped, "The factory has reached a cap on its spending. No run starts until the period turns or the cap is raised."}
	}
	return nil
}
