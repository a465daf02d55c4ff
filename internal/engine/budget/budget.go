// Package budget adds up what runs use, and says when a budget is spent. [Load] a run's [Accounts]
// first, and then ask and charge them.
package budget

import (
	"cmp"
	"fmt"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
)

// Need is what a budget is asked to allow.
type Need int

// A cap on runs or steps only stops the next one. The other caps also stop work under way.
const (
	ToGoOn Need = iota
	ToTakeStep
	ToStartRun
)

// account is one budget with what has been spent from it.
type account struct {
	domain.Budget
	spent   domain.Spent
	elapsed time.Duration
	// holder starts a sentence about it, and advice follows that sentence.
	holder, advice string
}

func (a Accounts) list() (all []account) {
	if run := a.Run; a.Policy != nil {
		own := account{Budget: a.Policy.Budget, spent: spentBy(run), elapsed: run.Worked, holder: "Under the policy " + run.Policy + ", the run"}
		if own.spent.Runs = a.CardRuns; run.WorkingSince != nil {
			own.elapsed += a.Now.Sub(*run.WorkingSince)
		}
		all = append(all, own)
	}
	if order := a.Order; a.Total != nil {
		all = append(all, account{*order.Budget, *a.Total, Age(order, a.Now), "The work order", " Raise its budget, or drop the work."})
	}
	return all
}

// Age is what counts against an order's cap on time: how long it has been open, without its pauses.
func Age(order *ent.WorkOrder, now time.Time) time.Duration {
	return cmp.Or(order.HeldSince, order.EndedAt, &now).Sub(order.CreatedAt) - order.HeldFor
}

// Exhausted says, in a sentence, why some budget leaves no room for the need, or "" if all do.
func (a Accounts) Exhausted(need Need) string {
	for _, each := range a.list() {
		if used := each.exhausted(need); used != "" {
			return fmt.Sprintf("%s has used %s.%s", each.holder, used, each.advice)
		}
	}
	return ""
}

func (a account) exhausted(need Need) string {
	switch spent := a.spent; {
	case need >= ToStartRun && a.Runs != nil && spent.Runs >= *a.Runs:
		return fmt.Sprintf("%d of %d runs", spent.Runs, *a.Runs)
	case need >= ToTakeStep && a.Steps != nil && spent.Steps >= *a.Steps:
		return fmt.Sprintf("%d of %d steps", spent.Steps, *a.Steps)
	case a.Tokens != nil && spent.Tokens >= *a.Tokens:
		return fmt.Sprintf("%d of %d tokens", spent.Tokens, *a.Tokens)
	case a.Cost != nil && spent.Cost >= *a.Cost:
		return fmt.Sprintf("%s of %s in cost", spent.Cost, *a.Cost)
	case a.Time != nil && a.elapsed >= *a.Time:
		return "all of its " + document.FormatDuration(*a.Time)
	}
	return ""
}

// StartRun counts the run, once however many workers it has, or says why there is no room for it.
func (a Accounts) StartRun() (exhausted string) {
	if a.Run.Metered {
		return a.Exhausted(ToGoOn)
	}
	if exhausted = a.Exhausted(ToStartRun); exhausted == "" {
		a.charge(func(run *ent.Run) { run.Metered = true })
	}
	return exhausted
}

// Excuse gives back the run. Its steps, tokens and cost were really spent, and still count.
func (a Accounts) Excuse() {
	a.charge(func(run *ent.Run) { run.Metered, run.Excused = false, true })
}

// TakeStep counts a step, or says why there is no room for it.
func (a Accounts) TakeStep() (exhausted string) {
	if exhausted = a.Exhausted(ToTakeStep); exhausted == "" {
		a.charge(func(run *ent.Run) { run.Steps++ })
	}
	return exhausted
}

func known[T ~int64](amount *T) T {
	if amount == nil {
		return 0
	}
	return *amount
}
