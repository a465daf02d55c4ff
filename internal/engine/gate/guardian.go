package gate

import (
	"context"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// attemptsForGuardian is how many of a run's earlier attempts its guardian is shown.
const attemptsForGuardian = 20

// summon prepares the guardian's question. The attempt commits without a verdict.
func (s *step) summon(ctx context.Context, of grant, in policy.Situation) error {
	agent, err := s.Inference.PersonaOf(ctx, s.tx.Client, of.factory, of.Guardian)
	if err != nil {
		return err
	}
	s.Guardian = agent.Name
	if !agent.Enabled || agent.FollowsRules() {
		return s.stop(ctx, noGuardian(agent.Name))
	}
	briefing, err := s.briefing(ctx, agent, in, attemptsForGuardian)
	if err != nil {
		return err
	}
	brief := GuardianBrief{Briefing: briefing, Action: s.Proposal.Action, Arguments: s.Proposal.Arguments, Rationale: s.Message, Effect: s.Effect}

	var reply GuardianReply
	s.hearing = &hearing{
		policyDigest: s.grants.current().Digest(),
		Question: inference.Question{
			RunID: s.run.ID, Agent: agent, Prompt: brief.Prompt(),
			Serves: inference.Purpose{AttemptID: s.ID, ObservationID: s.ObservationID, ActionDigest: s.Proposal.ActionDigest},
			Read: func(output string) (err error) {
				reply, err = brief.Read(output)
				return err
			},
		},
		take: func(ctx context.Context, next *step, answer inference.Answer) error {
			return next.takeJudgment(ctx, answer, reply)
		},
	}
	return nil
}

// noGuardian fails closed: a guardian that cannot judge lets nothing through.
func noGuardian(name string) recovery.Reason {
	message := "The guardian " + name + " is disabled, or has no model but rules, which cannot judge an action."
	return recovery.Reason{Code: recovery.ProviderMisconfigured, Source: domain.SourceGuardian, Message: message}
}

// takeJudgment puts the guardian's judgment on the attempt and decides it, or stops the run for want of one.
func (s *step) takeJudgment(ctx context.Context, answer inference.Answer, reply GuardianReply) error {
	switch stop := answer.Stop; {
	case answer.UseRules:
		return s.stop(ctx, noGuardian(s.Guardian))
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		return s.stop(ctx, recovery.Reason{Code: recovery.GuardianRefused, Source: domain.SourceGuardian, Message: stop.Message})
	case stop != nil:
		return s.stop(ctx, *stop)
	}
	s.Judgment, s.JudgmentReason = reply.Judgment, reply.Reason
	s.record("guardian.judgment", store.Data{
		"guardian": s.Guardian, "judgment": s.Judgment, "actionDigest": s.Proposal.ActionDigest, "reasonDigest": evidence.Digest(s.JudgmentReason),
	})
	return s.decide(ctx)
}
