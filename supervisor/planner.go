package supervisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/internal/budget"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/work"
	"github.com/andon/andon/recovery"
)

// plan is the job that asks the planner. It has the same three steps as [Service.takeTurn].
func (s *Service) plan(ctx context.Context, replanID string) error {
	var (
		brief *PlanBrief
		runID string
	)
	err := s.changeReplan(ctx, replanID, func(ctx context.Context, l *ladder, r *ent.Replan) (err error) {
		brief, err = l.askPlanner(ctx, r)
		runID = r.RunID
		return err
	})
	if brief == nil || err != nil {
		return err
	}
	answer, err := consult(ctx, s, runID, *brief, s.Advisor.Plan)
	if err != nil {
		return err
	}
	return s.changeReplan(ctx, replanID, func(ctx context.Context, l *ladder, r *ent.Replan) error {
		wanted := r.Status == domain.ReplanRunning && r.RunID == runID
		if acts, err := l.endRun(ctx, runID, answer.usage, answer.err, wanted); !acts || err != nil {
			return err
		}
		if answer.err != nil {
			return l.endReplan(ctx, r, domain.ReplanRefunded, "The planner failed: "+answer.err.Error())
		}
		items, err := l.order.LoadItems(ctx)
		if err != nil {
			return err
		}
		return l.adopt(ctx, r, items, answer.value)
	})
}

// askPlanner returns a brief if a model must plan, and otherwise finishes the replan itself.
func (l *ladder) askPlanner(ctx context.Context, r *ent.Replan) (*PlanBrief, error) {
	if r.Status != domain.ReplanRunning || r.RunID != "" {
		return nil, nil //nolint:nilnil // Another copy of the job was first.
	}
	if r.DueAt = nil; l.order.Held() {
		return nil, nil //nolint:nilnil // Resuming enqueues it again.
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
	if spent, err := budget.CheckOrder(ctx, l.tx, l.order.WorkOrder, budget.ToStartRun); err != nil {
		return nil, err
	} else if spent != "" {
		return nil, l.endReplan(ctx, r, domain.ReplanRefunded, spent)
	}
	agent, err := l.persona(ctx, name)
	if err != nil {
		return nil, err
	}

	run := l.startRun(domain.PlannerRun, agent, wholeOrder, r.ID, "Replan: "+l.order.Goal)
	r.RunID = run.ID
	if !agent.followsRules() {
		return l.planBrief(ctx, agent, items)
	}
	recovery.Complete(l.tx, run)
	return nil, l.adopt(ctx, r, items, planByRules(items.All))
}

func (l *ladder) planBrief(ctx context.Context, agent Persona, items *work.Items) (*PlanBrief, error) {
	done, err := l.tx.Card.Query().Where(entcard.OrderID(l.order.ID), entcard.ParentID(""), entcard.StatusEQ(domain.CardDone)).
		Select(entcard.FieldArtifacts).All(ctx)
	artifacts := make(map[string]domain.Artifacts, len(done))
	for _, card := range done {
		artifacts[card.ID] = card.Artifacts
	}
	brief := &PlanBrief{Agent: agent, Goal: l.order.Goal, Intakes: l.order.Definition.Intakes(), Unmet: items.WithStatus(domain.ItemUnmet)}
	for _, item := range items.All {
		if item.Met {
			brief.Met = append(brief.Met, MetItem{Item: item, Artifacts: artifacts[item.CardID]})
		}
	}
	return brief, err
}

// adopt adds a plan's items, or nothing if it breaks a rule.
func (l *ladder) adopt(ctx context.Context, r *ent.Replan, items *work.Items, plan []work.ItemSpec) error {
	if len(plan) == 0 {
		return l.endReplan(ctx, r, domain.ReplanPlanned, "The planner proposed nothing.")
	}
	if len(plan) > l.Work.MaxItems {
		return l.endReplan(ctx, r, domain.ReplanInvalid, fmt.Sprintf("The plan has %d items and the limit is %d.", len(plan), l.Work.MaxItems))
	}
	if faults := slices.Concat(planFaults(plan, items.All), work.CheckItems(l.order.Definition, plan, items.All)); len(faults) > 0 {
		return l.endReplan(ctx, r, domain.ReplanInvalid, "The plan broke a rule: "+faults[0].String())
	}
	added := items.Propose(plan, r.ID)
	l.finishReplan(r, domain.ReplanPlanned, "", added)
	if l.autonomyOf(l.order.Definition, l.order.Autonomy) == domain.AutonomyAct {
		return items.Accept(added)
	}
	return nil
}

// planFaults checks what only a plan must hold to: each item covers something unmet, and depends on nothing unmet.
func planFaults(plan []work.ItemSpec, existing []*ent.Item) []fault.Fault {
	status := make(map[string]domain.ItemStatus, len(existing))
	for _, item := range existing {
		status[item.Key] = item.Status
	}
	var faults []fault.Fault
	for i, spec := range plan {
		refuse := func(field, format string, args ...any) {
			faults = append(faults, fault.Fault{Path: fmt.Sprintf("items[%d].%s", i, field), Message: fmt.Sprintf(format, args...)})
		}
		if len(spec.Covers) == 0 {
			refuse("covers", "a new item must cover at least one unmet item")
		}
		for _, key := range spec.Covers {
			if status[key] != domain.ItemUnmet {
				refuse("covers", "%.80q is not an unmet item", key)
			}
		}
		for _, key := range spec.DependsOn {
			if status[key] == domain.ItemUnmet || status[key] == domain.ItemRejected {
				refuse("dependsOn", "a new item cannot depend on %q, which is %s", key, status[key])
			}
		}
	}
	return faults
}
