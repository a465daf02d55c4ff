package budget

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/store"
)

// account is one budget with what has been spent from it.
type account struct {
	budget domain.Budget
	spent  Spent
	// holder starts a sentence about it, and advice follows that sentence.
	holder, advice string
}

type accounts []account

// exhausted says, in a sentence, why some budget leaves no room for the need, or "" if all do.
func (all accounts) exhausted(need Need) string {
	for _, a := range all {
		if used := Exhausted(a.budget, a.spent, need); used != "" {
			return fmt.Sprintf("%s has used %s.%s", a.holder, used, a.advice)
		}
	}
	return ""
}

// CheckOrder says, in a sentence, why the order's budget leaves no room, or "" if it does.
func CheckOrder(ctx context.Context, tx *store.Tx, order *ent.WorkOrder, need Need) (string, error) {
	return Check(ctx, tx, nil, order, nil, need)
}

// Check is [CheckOrder] for a run, whose policy's budget counts too. The order and the policy may be nil.
func Check(ctx context.Context, tx *store.Tx, run *ent.Run, order *ent.WorkOrder, rules *policy.Policy, need Need) (string, error) {
	all, err := accountsOf(ctx, tx, run, order, rules, need)
	return all.exhausted(need), err
}

// CheckRun is [Check] for a caller that has loaded only the run.
func CheckRun(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, need Need) (string, error) {
	all, err := accountsOfRun(ctx, tx, factories, run, need)
	return all.exhausted(need), err
}

func accountsOfRun(ctx context.Context, tx *store.Tx, factories *factory.Registry, run *ent.Run, need Need) (all accounts, err error) {
	var (
		order *ent.WorkOrder
		rules *policy.Policy
	)
	if run.OrderID != "" {
		if order, err = store.Get(ctx, tx, run.OrderID, tx.WorkOrder.Get); err != nil {
			return nil, err
		}
	}
	if run.Policy != "" {
		current, err := factories.Locked(ctx, tx, run.Factory)
		if err != nil {
			return nil, err
		}
		rules = current.Definition.Policies[run.Policy]
	}
	return accountsOf(ctx, tx, run, order, rules, need)
}

func accountsOf(ctx context.Context, tx *store.Tx, run *ent.Run, order *ent.WorkOrder, rules *policy.Policy, need Need) (all accounts, err error) {
	if rules != nil {
		a, err := policyAccount(ctx, tx, run, rules, need)
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	if order != nil && order.Budget != nil {
		a, err := orderAccount(ctx, tx, order, need)
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	return all, nil
}

func policyAccount(ctx context.Context, tx *store.Tx, run *ent.Run, rules *policy.Policy, need Need) (a account, err error) {
	a = account{budget: rules.Budget, holder: "Under the policy " + run.Policy + ", the run"}
	a.spent = Spent{Usage: Of(run), Time: run.Worked, Reserved: Reservation{Tokens: run.ReservedTokens, Cost: run.ReservedCost}}
	if run.WorkingSince != nil {
		a.spent.Time += tx.Now.Sub(*run.WorkingSince)
	}
	if need == ToStartRun && rules.Budget.Runs != nil && run.CardID != "" {
		a.spent.Runs, err = tx.Run.Query().Where(entrun.CardID(run.CardID), entrun.PolicyEQ(run.Policy), entrun.Metered(true)).Count(ctx)
	}
	return a, err
}

func orderAccount(ctx context.Context, tx *store.Tx, order *ent.WorkOrder, need Need) (account, error) {
	if need != ToGoOn {
		// What is about to be spent must not be spent twice by pieces side by side.
		if err := tx.LockTally(ctx, order.Factory, order.ID); err != nil {
			return account{}, err
		}
	}
	if err := tx.Flush(ctx); err != nil {
		return account{}, err
	}
	byOrder, err := ByOrder(ctx, tx.Client, order.ID)
	spent := byOrder[order.ID]
	spent.Time = tx.Now.Sub(order.CreatedAt) - order.HeldFor
	if order.HeldSince != nil {
		spent.Time -= tx.Now.Sub(*order.HeldSince)
	}
	return account{budget: *order.Budget, spent: spent, holder: "The work order", advice: " Raise its budget, or drop the work."}, err
}
