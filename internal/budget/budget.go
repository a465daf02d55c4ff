// Package budget adds up what runs use, and says when a budget is spent.
package budget

import (
	"context"
	"fmt"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/factory"
	"github.com/andon/andon/internal/policy"
	"github.com/andon/andon/internal/store"
)

// Spent is everything that a budget can cap.
type Spent struct {
	domain.Usage
	Runs int
	Time time.Duration
}

// Need is what the budget is asked to allow.
type Need int

// A cap on runs or steps only stops the next one. The other caps also stop work under way.
const (
	ToGoOn Need = iota
	ToTakeStep
	ToStartRun
)

// Exhausted says which cap leaves no room for the need, or "" if there is room.
func Exhausted(budget domain.Budget, spent Spent, need Need) string {
	tokens := known(spent.InputTokens) + known(spent.OutputTokens)
	switch {
	case need >= ToStartRun && budget.Runs != nil && spent.Runs >= *budget.Runs:
		return fmt.Sprintf("%d of %d runs", spent.Runs, *budget.Runs)
	case need >= ToTakeStep && budget.Steps != nil && spent.Steps >= *budget.Steps:
		return fmt.Sprintf("%d of %d steps", spent.Steps, *budget.Steps)
	case budget.Tokens != nil && tokens >= *budget.Tokens:
		return fmt.Sprintf("%d of %d tokens", tokens, *budget.Tokens)
	case budget.Cost != nil && known(spent.Cost) >= *budget.Cost:
		return fmt.Sprintf("%s of %s in cost", known(spent.Cost), *budget.Cost)
	case budget.Time != nil && spent.Time >= *budget.Time:
		return fmt.Sprintf("all of its %s", *budget.Time)
	}
	return ""
}

// CheckOrder says, in a sentence, why the order's budget leaves no room, or "" if it does.
func CheckOrder(ctx context.Context, tx *store.Tx, order *ent.WorkOrder, need Need) (string, error) {
	if order == nil || order.Budget == nil {
		return "", nil
	}
	if need != ToGoOn {
		// What is about to be spent must not be spent twice by pieces side by side.
		if err := tx.LockTally(ctx, order.Factory, order.ID); err != nil {
			return "", err
		}
	}
	if err := tx.Flush(ctx); err != nil {
		return "", err
	}
	byOrder, err := ByOrder(ctx, tx.Client, order.ID)
	if err != nil {
		return "", err
	}
	spent := byOrder[order.ID]
	spent.Time = tx.Now.Sub(order.CreatedAt) - order.HeldFor
	if order.HeldSince != nil {
		spent.Time -= tx.Now.Sub(*order.HeldSince)
	}
	if used := Exhausted(*order.Budget, spent, need); used != "" {
		return "The work order has used " + used + ". Raise its budget, or drop the work.", nil
	}
	return "", nil
}

// Check is [CheckOrder] for a run, whose policy's budget counts too. The order and the policy may be nil.
func Check(ctx context.Context, tx *store.Tx, run *ent.Run, order *ent.WorkOrder, rules *policy.Policy, need Need) (string, error) {
	if rules != nil {
		spent := Spent{Usage: Of(run), Time: run.Worked}
		if run.WorkingSince != nil {
			spent.Time += tx.Now.Sub(*run.WorkingSince)
		}
		if need == ToStartRun && rules.Budget.Runs != nil && run.CardID != "" {
			var err error
			spent.Runs, err = tx.Run.Query().Where(entrun.CardID(run.CardID), entrun.PolicyEQ(run.Policy), entrun.Metered(true)).Count(ctx)
			if err != nil {
				return "", err
			}
		}
		if used := Exhausted(rules.Budget, spent, need); used != "" {
			return fmt.Sprintf("The run has used %s that the policy %s allows.", used, run.Policy), nil
		}
	}
	return CheckOrder(ctx, tx, order, need)
}

// CheckRun is [Check] for a caller that has loaded only the run.
func CheckRun(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, need Need) (string, error) {
	var (
		order *ent.WorkOrder
		rules *policy.Policy
		err   error
	)
	if run.OrderID != "" {
		if order, err = tx.WorkOrder.Get(ctx, run.OrderID); err != nil {
			return "", err
		}
	}
	if run.Policy != "" {
		current, err := factories.Get(ctx, tx.Client, run.Factory)
		if err != nil {
			return "", err
		}
		rules = current.Definition.Policies[run.Policy]
	}
	return Check(ctx, tx, run, order, rules, need)
}

func known[T ~int64](amount *T) T {
	if amount == nil {
		return 0
	}
	return *amount
}
