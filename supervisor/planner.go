package supervisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// planQuestion is a replan that is being put to a model.
type planQuestion struct {
	inference.Question
	scope store.Scope
	// titles are those of the unmet items, by ID, as the planner is told them.
	titles map[string]string
	plan   []work.ItemSpec
}

// outdated reports whether an item has been given another title since the question was put.
func (q *planQuestion) outdated(items *work.Items) bool {
	return slices.ContainsFunc(items.All, func(item *ent.Item) bool {
		title, told := q.titles[item.ID]
		return told && title != item.Title
	})
}

// plan is the job that asks the planner. It has the same three steps as [Service.giveTurn].
func (s *Service) plan(ctx context.Context, replanID string) error {
	var asked *planQuestion
	err := s.changeReplan(ctx, replanID, func(ctx context.Context, l *orderLadder, r *ent.Replan) (err error) {
		asked, err = l.askPlanner(ctx, r)
		return err
	})
	if asked == nil || err != nil {
		return err
	}
	asked.Wanted = func(ctx context.Context, tx *store.Tx) (bool, error) {
		orders, err := s.Work.Load(ctx, tx, []store.Scope{asked.scope})
		order := orders[asked.scope.Order]
		return err == nil && order.Status.Live() && !order.Held(), err
	}
	answer, err := s.consult(ctx, asked.Question)
	if err != nil {
		return err
	}
	return s.changeReplan(ctx, replanID, func(ctx context.Context, l *orderLadder, r *ent.Replan) error {
		return l.actOnPlan(ctx, r, asked, answer)
	})
}

// askPlanner returns a question if a model must answer it, and otherwise nil.
func (l *orderLadder) askPlanner(ctx context.Context, r *ent.Replan) (*planQuestion, error) {
	if !planningOf(r).unstarted() {
		return nil, nil
	}
	if r.DueAt = nil; l.order.Stalled() {
		return nil, nil // It is enqueued again when that ends.
	}
	name := l.order.Definition.Planner.Agent
	if missing := missingAgent(l.order.Definition, name, "The factory has no planner."); missing != "" {
		return nil, l.endReplan(ctx, r, domain.ReplanRefunded, missing)
	}
	items, err := l.order.LoadItems(ctx)
	if err != nil {
		return nil, err
	}
	if len(items.WithStatus(domain.ItemUnmet)) == 0 {
		return nil, l.endReplan(ctx, r, domain.ReplanRefunded, "Nothing was unmet any more.")
	}
	if items.UnmetUnresolved() {
		return nil, l.endReplan(ctx, r, domain.ReplanRefunded, "An unmet item has an action whose outcome is not known. Reconcile that first.")
	}
	agent, err := l.personaOf(ctx, name)
	if err != nil {
		return nil, err
	}
	run := &ent.Run{Kind: domain.PlannerRun, JobID: r.ID, Task: "Replan: " + l.order.Goal}
	if exhausted, err := l.startRun(ctx, agent, run); exhausted != "" {
		return nil, l.endReplan(ctx, r, domain.ReplanRefunded, exhausted)
	} else if err != nil {
		return nil, err
	}

	r.RunID = run.ID
	if !agent.FollowsRules() {
		return l.planQuestion(ctx, r, agent, items)
	}
	runs.Complete(l.tx, run)
	return nil, l.adopt(ctx, r, items, planByRules(items.All))
}

func (l *orderLadder) planQuestion(ctx context.Context, r *ent.Replan, agent inference.Persona, items *work.Items) (asked *planQuestion, err error) {
	asked = &planQuestion{Question: inference.Question{RunID: r.RunID, Agent: agent}, titles: map[string]string{}}
	asked.scope = store.Scope{Factory: r.Factory, Order: r.OrderID}
	for _, item := range items.WithStatus(domain.ItemUnmet) {
		asked.titles[item.ID] = item.Title
	}
	asked.Read = func(output string) (err error) {
		asked.plan, err = readPlan(output)
		return err
	}
	asked.Prompt, err = l.planPrompt(ctx, agent, items)
	return asked, err
}

// actOnPlan checks a model's plan against the order as it is now.
func (l *orderLadder) actOnPlan(ctx context.Context, r *ent.Replan, asked *planQuestion, answer inference.Answer) error {
	if acts, err := l.endRun(ctx, planningOf(r), asked.RunID, answer); !acts || err != nil {
		return err
	}
	if answer.Withdrawn() {
		r.RunID = "" // The review has it built afresh once the pause or the hold ends.
		return nil
	}
	if stop := answer.Stop; stop != nil {
		// A planner that answered has had its slot, however poor the answer.
		if stop.Code == recovery.ExecutorRefused || stop.Code == recovery.InvalidOutput {
			return l.endReplan(ctx, r, domain.ReplanInvalid, stop.Message)
		}
		return l.endReplan(ctx, r, domain.ReplanRefunded, stop.Message)
	}
	items, err := l.order.LoadItems(ctx)
	if err != nil {
		return err
	}
	if answer.UseRules {
		return l.adopt(ctx, r, items, planByRules(items.All))
	}
	if asked.outdated(items) {
		r.RunID = "" // The review has it built afresh.
		return nil
	}
	plan := slices.Clone(asked.plan)
	for i := range plan {
		plan[i].Intake = asSpelled(plan[i].Intake, l.order.Definition.IntakeNames())
	}
	return l.adopt(ctx, r, items, plan)
}

// adopt adds a plan's items, or nothing if it breaks a rule.
func (l *orderLadder) adopt(ctx context.Context, r *ent.Replan, items *work.Items, plan []work.ItemSpec) error {
	if len(plan) == 0 {
		return l.endReplan(ctx, r, domain.ReplanPlanned, "The planner proposed nothing.")
	}
	if len(plan) > l.MaxItems {
		return l.endReplan(ctx, r, domain.ReplanInvalid, fmt.Sprintf("The plan has %d items and the limit is %d.", len(plan), l.MaxItems))
	}
	if faults := slices.Concat(planFaults(plan, items.All), work.CheckItems(l.order.Definition, plan, items.All)); len(faults) > 0 {
		return l.endReplan(ctx, r, domain.ReplanInvalid, "The plan broke a rule: "+faults[0].String())
	}
	added := items.Propose(plan, r.ID)
	l.finishReplan(r, domain.ReplanPlanned, "", added)
	if l.autonomyOf(l.order.Definition, l.order.Autonomy) == domain.AutonomyAct && !items.UnmetUnresolved() {
		return items.Accept(added)
	}
	return nil
}
