package budget

import (
	"cmp"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// leastOutputTokens is the shortest reply that is worth paying for.
const leastOutputTokens = 256

// Reservation is the most that a model call may use.
type Reservation struct {
	Tokens int64
	Cost   domain.Money
	// OutputTokens is the cap that the call must be sent with.
	OutputTokens int
}

// Call is a model call that is about to be made.
type Call struct {
	InputTokens, MaxOutputTokens int
	// Cost returns nil for a model that has no price.
	Cost func(domain.Usage) *domain.Money
}

func (c Call) reservation(outputTokens int) Reservation {
	most := domain.Usage{InputTokens: new(int64(c.InputTokens)), OutputTokens: new(int64(outputTokens))}
	return Reservation{Tokens: int64(c.InputTokens + outputTokens), Cost: known(c.Cost(most)), OutputTokens: outputTokens}
}

func (a account) holds(r Reservation) bool {
	return (a.Tokens == nil || a.spent.Tokens+a.spent.ReservedTokens+r.Tokens <= *a.Tokens) &&
		(a.Cost == nil || a.spent.Cost+a.spent.ReservedCost+r.Cost <= *a.Cost)
}

// Reserve sets aside the most that a call could use, or says why there is no room. The last call that a
// budget can pay for may get a lower cap on its reply.
func (a Accounts) Reserve(call Call) (_ Reservation, exhausted string) {
	// An executor's or a guardian's call belongs to a step that its run has already been allowed.
	need, steps := ToTakeStep, 1
	if a.Run.Kind == domain.WorkerRun {
		need, steps = ToGoOn, 0
	}
	if exhausted := a.Exhausted(need); exhausted != "" {
		return Reservation{}, exhausted
	}
	r := call.reservation(call.MaxOutputTokens)
	for _, each := range a.list() {
		for !each.holds(r) && each.spent.ReservedTokens == 0 && r.OutputTokens > leastOutputTokens {
			r = call.reservation(max(r.OutputTokens*3/4, leastOutputTokens))
		}
		if !each.holds(r) {
			return Reservation{}, fmt.Sprintf("%s has too little budget left for a call of up to %d tokens.%s", each.holder, r.Tokens, each.advice)
		}
	}
	a.charge(func(run *ent.Run) {
		run.Steps, run.ReservedTokens, run.ReservedCost = run.Steps+steps, run.ReservedTokens+r.Tokens, run.ReservedCost+r.Cost
	})
	return r, ""
}

// EndCall replaces a reservation with what the call used. Usage that was never reported is
// unknown, not zero, so its reservation stays, unless the call provably generated nothing.
func (a Accounts) EndCall(r Reservation, used domain.Usage, unbilled bool) {
	a.charge(func(run *ent.Run) {
		if unbilled || (used.InputTokens != nil && used.OutputTokens != nil) {
			run.ReservedTokens, run.ReservedCost = run.ReservedTokens-r.Tokens, run.ReservedCost-r.Cost
		}
		if !unbilled && used.Cost == nil {
			run.UnpricedSteps++
		}
		run.InputTokens, run.OutputTokens = added(run.InputTokens, used.InputTokens), added(run.OutputTokens, used.OutputTokens)
		run.CachedInputTokens, run.Cost = added(run.CachedInputTokens, used.CachedInputTokens), added(run.Cost, used.Cost)
	})
	if run := a.Run; run.Kind == domain.WorkerRun {
		// A worker's own totals know nothing of this call, and must not hide it.
		earlier := *cmp.Or(run.EarlierUsage, &domain.Usage{})
		run.EarlierUsage = &domain.Usage{
			InputTokens: added(earlier.InputTokens, used.InputTokens), CachedInputTokens: added(earlier.CachedInputTokens, used.CachedInputTokens),
			OutputTokens: added(earlier.OutputTokens, used.OutputTokens), Cost: added(earlier.Cost, used.Cost),
		}
	}
}

func added[T ~int64](total, more *T) *T {
	if more == nil {
		return total
	}
	return new(known(total) + *more)
}
