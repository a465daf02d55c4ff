package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
)

// CapUse is one cap of a budget, and how much of it is used.
type CapUse struct {
	Cap, Limit, Used string
	Share            float64
	// Warning is set if there are runs that the cap cannot count.
	Warning string
}

// BudgetUse holds an order's effort against each cap of its budget.
func BudgetUse(order *ent.WorkOrder, effort Effort, now time.Time) (uses []*CapUse) {
	caps := order.Budget
	if caps == nil {
		return nil
	}
	if caps.Cost != nil {
		use := measure("cost", *caps.Cost, orZero(effort.Cost), domain.Money.Rounded)
		use.Warning = blindSpot("cost", effort.RunsWithoutCost, effort.Runs)
		uses = append(uses, use)
	}
	if caps.Tokens != nil {
		use := measure("tokens", *caps.Tokens, orZero(effort.InputTokens)+orZero(effort.OutputTokens), humanize.Comma)
		use.Warning = blindSpot("tokens", effort.RunsWithoutTokens, effort.Runs)
		uses = append(uses, use)
	}
	if caps.Runs != nil {
		uses = append(uses, measure("runs", *caps.Runs, effort.Charged, strconv.Itoa))
	}
	if caps.Steps != nil {
		uses = append(uses, measure("steps", *caps.Steps, effort.Steps, strconv.Itoa))
	}
	if caps.Time != nil {
		uses = append(uses, measure("time", *caps.Time, budget.Age(order, now).Truncate(time.Second), document.FormatDuration))
	}
	return uses
}

func measure[T ~int | ~int64](name string, limit, used T, words func(T) string) *CapUse {
	use := &CapUse{Cap: name, Limit: words(limit), Used: words(used), Share: 1}
	if limit > 0 {
		use.Share = float64(used) / float64(limit)
	}
	return use
}

func blindSpot(name string, silent, runs int) string {
	if silent == 0 {
		return ""
	}
	return fmt.Sprintf("The cap on %s cannot count or stop runs that report no %[1]s, and %d of %d reported none.", name, silent, runs)
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
