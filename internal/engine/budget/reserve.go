package budget

import (
	"cmp"
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/store"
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
	return (a.budget.Tokens == nil || a.spent.tokens()+a.spent.Reserved.Tokens+r.Tokens <= *a.budget.Tokens) &&
		(a.budget.Cost == nil || known(a.spent.Cost)+a.spent.Reserved.Cost+r.Cost <= *a.budget.Cost)
}

// Reserve sets aside, on a locked run, the most that a call could use. Otherwise it says why
// there is no room. The last call that a budget can pay for may get a lower cap on its reply.
func Reserve(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, call Call) (Reservation, string, error) {
	// An executor's or a guardian's call belongs to a step that its run has already been allowed.
	need := ToTakeStep
	if run.Kind == domain.WorkerRun {
		need = toCallWithinStep
	}
	all, err := accountsOfRun(ctx, tx, factories, run, need)
	if spent := all.exhausted(need); spent != "" || err != nil {
		return Reservation{}, spent, err
	}
	r := call.reservation(call.MaxOutputTokens)
	for _, a := range all {
		for !a.holds(r) && a.spent.Reserved.Tokens == 0 && r.OutputTokens > leastOutputTokens {
			r = call.reservation(max(r.OutputTokens*3/4, leastOutputTokens))
		}
		if !a.holds(r) {
			return Reservation{}, fmt.Sprintf("%s has too little budget left for a call of up to %d tokens.%s", a.holder, r.Tokens, a.advice), nil
		}
	}
	if need == ToTakeStep {
		run.Steps++
	}
	run.ReservedTokens, run.ReservedCost = run.ReservedTokens+r.Tokens, run.ReservedCost+r.Cost
	return r, "", nil
}

// Settle replaces a reservation with what the call used. Usage that was never reported is
// unknown, not zero, so its reservation stays, unless the call provably generated nothing.
func Settle(run *ent.Run, r Reservation, used domain.Usage, unbilled bool) {
	if unbilled || (used.InputTokens != nil && used.OutputTokens != nil) {
		run.ReservedTokens, run.ReservedCost = run.ReservedTokens-r.Tokens, run.ReservedCost-r.Cost
	}
	if !unbilled && used.Cost == nil {
		run.UnpricedSteps++
	}
	run.InputTokens, run.OutputTokens = added(run.InputTokens, used.InputTokens), added(run.OutputTokens, used.OutputTokens)
	run.CachedInputTokens, run.Cost = added(run.CachedInputTokens, used.CachedInputTokens), added(run.Cost, used.Cost)
	if run.Kind == domain.WorkerRun {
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
