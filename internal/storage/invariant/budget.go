package invariant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// The record does not say when everything was spent: a worker's reports are not events, and its run's row
// keeps only their sum and the time of the last. So each figure here is the least that can have been spent.
// While the replicas' clocks agree, a finding is then never false. A run of an earlier release, which kept no such time, counts for less.

// longestTransaction is how much later than its check of a budget an event can be dated.
const longestTransaction = 2 * time.Minute

// use is what has been spent from a budget.
type use struct {
	runs, steps int
	domain.Amount
	age time.Duration
}

// start is something that needs room in a budget. All starts need tokens, cost and time to be left.
type start struct{ run, step bool }

// spentFrom says which of a budget's caps leaves no room for the start, or "".
func (s start) spentFrom(b domain.Budget, used use) string {
	switch {
	case s.run && b.Runs != nil && used.runs >= *b.Runs:
		return fmt.Sprintf("%d of %d runs", used.runs, *b.Runs)
	case (s.run || s.step) && b.Steps != nil && used.steps >= *b.Steps:
		return fmt.Sprintf("%d of %d steps", used.steps, *b.Steps)
	case b.Tokens != nil && used.Tokens >= *b.Tokens:
		return fmt.Sprintf("%d of %d tokens", used.Tokens, *b.Tokens)
	case b.Cost != nil && used.Cost >= *b.Cost:
		return fmt.Sprintf("%s of %s in cost", used.Cost, *b.Cost)
	case b.Time != nil && used.age > *b.Time:
		return fmt.Sprintf("%s of %s", used.age, *b.Time)
	}
	return ""
}

// checkBudgets holds each start of a run, an attempt or a model call to its order's and its policy's budgets as they then were.
func (l *ledger) checkBudgets(ctx context.Context) error {
	var orderBudget domain.Budget
	startOf, spent := l.starts(), newSpending(l.runs)
	for _, e := range l.history {
		spent.settle(e.At)
		switch e.Type {
		case "order.created", "order.budgeted":
			orderBudget = chain.Field[domain.Budget](e.Data, "budget")
		case "model.replied":
			spent.addReply(e)
		}
		begun, ok := startOf(e)
		if !ok {
			continue
		}
		run := l.runs[e.Subject]
		policyBudget, err := l.policyBudget(ctx, run, e)
		if err != nil {
			return err
		}
		if used := begun.spentFrom(policyBudget, spent.underPolicy(run)); used != "" {
			l.failf(WithinBudget, run.ID, "had %s as event %d, when it had used %s under the policy %s", e.Type, e.Seq, used, run.Policy)
		}
		if used := begun.spentFrom(orderBudget, use{spent.all.runs, spent.all.steps, spent.all.Amount, l.ageAt(e.At)}); used != "" {
			l.failf(WithinBudget, run.ID, "had %s as event %d, when its order had used %s", e.Type, e.Seq, used)
		}
		spent.addStart(run, begun)
	}
	return nil
}

// starts returns what tells the events that a budget has allowed. It leaves out those for which the record cannot tell.
func (l *ledger) starts() func(event) (start, bool) {
	refused, billed := map[string]bool{}, map[string]bool{}
	for _, e := range l.history {
		switch e.Type {
		case "run.stopped":
			// An attempt is on record before its budget is asked, and a page's origin is checked before that.
			if code := e.Data.Text("reasonCode"); code == "BUDGET_EXHAUSTED" || code == "POLICY_DENIED" {
				refused[e.Data.Text("attemptId")] = true
			}
		case "model.replied":
			billed[e.Data.Text("callId")] = amountOf(e).Tokens > 0
		}
	}
	return func(e event) (start, bool) {
		switch run := l.runs[e.Subject]; e.Type {
		case "run.started":
			return start{run: true}, run.Metered
		case "run.claimed":
			return start{}, run.Metered
		case "attempt.started":
			return start{step: true}, !refused[e.Data.Text("attemptId")]
		case "model.called":
			// An executor's or a guardian's call is part of its attempt's step.
			return start{step: run.Kind != domain.WorkerRun}, billed[e.Data.Text("callId")]
		}
		return start{}, false
	}
}

// policyBudget is that of the run's policy, in the definition that was in force at an event.
func (l *ledger) policyBudget(ctx context.Context, run *ent.Run, at event) (domain.Budget, error) {
	if run.Policy == "" {
		return domain.Budget{}, nil
	}
	inForce, err := l.definitionAt(ctx, at)
	if err != nil || inForce == nil || inForce.Policies[run.Policy] == nil {
		return domain.Budget{}, err
	}
	return inForce.Policies[run.Policy].Budget, nil
}

// ageAt takes every pause and hold that the order has ever had to have come before that time.
func (l *ledger) ageAt(at time.Time) time.Duration {
	if l.order == nil {
		return 0
	}
	if since := l.order.HeldSince; since != nil && since.Before(at) {
		at = *since
	}
	return at.Sub(l.order.CreatedAt) - l.order.HeldFor - longestTransaction
}

// spending is what a ledger's runs have spent, up to some point in its history.
type spending struct {
	all   use
	byRun map[string]*runSpending
	goes  map[cardPolicy]int
	// unsettled are the runs whose last spending is yet to come, in its order.
	unsettled []*ent.Run
}

type runSpending struct {
	steps int
	domain.Amount
	// settled is set once the amount is all that the run ever spent.
	settled bool
}

type cardPolicy struct{ cardID, policy string }

func newSpending(runs rows[*ent.Run]) *spending {
	s := &spending{byRun: map[string]*runSpending{}, goes: map[cardPolicy]int{}}
	for id, run := range runs {
		if s.byRun[id] = new(runSpending); run.Spending != nil {
			s.unsettled = append(s.unsettled, run)
		}
	}
	slices.SortFunc(s.unsettled, func(a, b *ent.Run) int { return a.Spending.At.Compare(b.Spending.At) })
	return s
}

// settle counts in full each run that last spent before now.
func (s *spending) settle(now time.Time) {
	for ; len(s.unsettled) > 0 && s.unsettled[0].Spending.At.Before(now); s.unsettled = s.unsettled[1:] {
		run := s.unsettled[0]
		whole, own := amountSpentBy(run), s.byRun[run.ID]
		s.add(own, domain.Amount{Tokens: whole.Tokens - own.Tokens, Cost: whole.Cost - own.Cost})
		own.settled = true
	}
}

func (s *spending) addReply(replied event) {
	if own := s.byRun[replied.Subject]; !own.settled {
		s.add(own, amountOf(replied))
	}
}

func (s *spending) add(own *runSpending, more domain.Amount) {
	for _, sum := range []*domain.Amount{&own.Amount, &s.all.Amount} {
		sum.Tokens, sum.Cost = sum.Tokens+more.Tokens, sum.Cost+more.Cost
	}
}

func (s *spending) addStart(run *ent.Run, begun start) {
	if begun.run {
		s.all.runs++
		s.goes[cardPolicy{run.CardID, run.Policy}]++
	}
	if begun.step {
		s.all.steps++
		s.byRun[run.ID].steps++
	}
}

// underPolicy leaves out the run's working time, which the events do not give.
func (s *spending) underPolicy(run *ent.Run) use {
	own := s.byRun[run.ID]
	return use{runs: s.goes[cardPolicy{run.CardID, run.Policy}], steps: own.steps, Amount: own.Amount}
}

func amountOf(replied event) domain.Amount {
	cost, _ := domain.ParseMoney(replied.Data.Text("cost")) // A model with no price has none.
	return domain.Amount{Tokens: chain.Field[int64](replied.Data, "inputTokens") + chain.Field[int64](replied.Data, "outputTokens"), Cost: cost}
}

func amountSpentBy(run *ent.Run) domain.Amount {
	return domain.Amount{Tokens: *cmp.Or(run.InputTokens, new(int64)) + *cmp.Or(run.OutputTokens, new(int64)), Cost: *cmp.Or(run.Cost, new(domain.Money))}
}
