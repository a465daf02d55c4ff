package supervisor

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// question is a decision that is being put to a model, with the facts that its brief rests on.
type question struct {
	inference.Question
	brief Brief
	facts facts
	// sent is set once a call may have been made.
	sent   bool
	choice Choice
}

// giveTurn is the job that asks a decision's supervisor: ask in one transaction, wait for the
// model in none, and act in another.
func (s *Service) giveTurn(ctx context.Context, decisionID string) error {
	var asked *question
	err := s.changeDecision(ctx, decisionID, domain.BySystem, func(ctx context.Context, l *orderLadder, d *ent.Decision) (err error) {
		asked, err = l.ask(ctx, d)
		return err
	})
	if asked == nil || err != nil {
		return err
	}
	asked.Wanted = func(ctx context.Context, tx *store.Tx) (bool, error) {
		stands, err := s.stands(ctx, tx, decisionID, asked.facts)
		asked.sent = asked.sent || stands
		return stands, err
	}
	answer, err := s.consult(ctx, asked.Question)
	if err != nil {
		return err
	}
	return s.changeDecision(ctx, decisionID, domain.BySystem, func(ctx context.Context, l *orderLadder, d *ent.Decision) error {
		return l.actOnAnswer(ctx, d, asked, answer)
	})
}

// ask returns a question if a model must answer it, and otherwise nil.
func (l *orderLadder) ask(ctx context.Context, d *ent.Decision) (*question, error) {
	if !turnOf(d).unstarted() {
		return nil, nil
	}
	if d.DueAt = nil; l.order.Stalled() {
		return nil, nil // It is enqueued again when that ends.
	}
	s, err := l.situation(ctx, d)
	if err != nil {
		return nil, err
	}
	d.Supervisor, d.Offered = s.supervisor(), s.Options(d.Tier)
	if how := s.reasonNotToAsk(); how != nil {
		return nil, l.passUp(ctx, d, *how)
	}
	agent, err := l.personaOf(ctx, d.Supervisor)
	if err != nil {
		return nil, err
	}
	run := &ent.Run{Kind: domain.SupervisorRun, PieceID: d.PieceID, JobID: d.ID, Task: "Decide: " + d.Situation}
	if exhausted, err := l.startRun(ctx, agent, run); exhausted != "" {
		return nil, l.supervisorFailed(ctx, d, exhausted)
	} else if err != nil {
		return nil, err
	}

	if d.RunID = run.ID; d.LostRuns == 0 {
		s.countAsks(1)
	}
	notes, err := l.stationNotes(ctx, s)
	if err != nil {
		return nil, err
	}
	brief, err := l.keepBrief(ctx, s, Brief{Rung: d.Tier, Instructions: agent.Instructions, Memory: inference.NotesOf(agent.Notes)}, notes)
	if err != nil {
		return nil, err
	}
	if !agent.FollowsRules() {
		return l.question(ctx, s, agent, brief, notes)
	}
	runs.Complete(l.tx, run)
	return nil, l.choose(ctx, s, brief.ByRules(agent.Prefer), domain.ByRules)
}

func (l *orderLadder) question(ctx context.Context, s Situation, agent inference.Persona, brief Brief, stationNotes []*ent.Note) (asked *question, err error) {
	d := s.Decision
	asked = &question{brief: brief, Question: inference.Question{
		RunID: d.RunID, Agent: agent, Prompt: brief.Prompt(), OtherNotes: stationNotes, Serves: inference.Purpose{DecisionID: d.ID, Tier: d.Tier},
	}}
	asked.Read = func(output string) (err error) {
		asked.choice, err = brief.Read(output)
		return err
	}
	asked.facts, err = l.factsOf(ctx, s)
	return asked, err
}

// stands reports whether a decision is still pending on the same facts, so that no call is paid
// for whose answer could only be stale.
func (s *Service) stands(ctx context.Context, tx *store.Tx, decisionID string, then facts) (bool, error) {
	d, err := tx.Decision.Get(ctx, decisionID)
	if err != nil || d.Status != domain.DecisionPending {
		return false, err
	}
	orders, err := s.Work.Load(ctx, tx, []store.Scope{{Factory: d.Factory, Order: d.OrderID, Piece: d.PieceID}})
	if err != nil {
		return false, err
	}
	l := &orderLadder{Ladder: s.Ladder, order: orders[d.OrderID], tx: tx}
	situation, err := s.situationOf(ctx, l.order, d, work.Standing{}) // No fact rests on the order's standing.
	if err != nil {
		return false, err
	}
	now, err := l.factsOf(ctx, situation)
	return len(then.changedIn(now)) == 0, err
}

// actOnAnswer acts on a model's answer, if it is still the answer to this question.
func (l *orderLadder) actOnAnswer(ctx context.Context, d *ent.Decision, asked *question, answer inference.Answer) error {
	if acts, err := l.endRun(ctx, turnOf(d), asked.RunID, answer); !acts || err != nil {
		return err
	}
	s, err := l.situation(ctx, d)
	if err != nil {
		return err
	}
	now, err := l.factsOf(ctx, s)
	if err != nil {
		return err
	}
	choice, by := asked.choice, domain.ByModel
	if answer.UseRules {
		choice, by = asked.brief.ByRules(asked.Agent.Prefer), domain.ByRules
	}

	switch changed := asked.facts.changedIn(now); {
	case answer.Withdrawn() && (!asked.sent || len(changed) == 0):
		// The brief went out of date while it waited for its provider. The review has it built afresh.
		if d.RunID = ""; d.LostRuns == 0 {
			s.countAsks(-1)
		}
	case len(changed) > 0:
		l.markStale(s, changed)
	case answer.Stop != nil:
		return l.supervisorFailed(ctx, d, answer.Stop.Message)
	case slices.Contains(d.Offered, choice.Option) && !slices.Contains(s.Options(d.Tier), choice.Option):
		l.markStale(s, []string{orderState}) // Another piece took the replan, say.
	default:
		return l.choose(ctx, s, choice, by)
	}
	return nil
}
