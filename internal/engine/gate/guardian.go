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

// askGuardian prepares the guardian's question. The attempt commits without a verdict.
func (a *lockedAttempt) askGuardian(ctx context.Context, of policyVersion, in policy.Situation) error {
	agent, err := a.Inference.PersonaOf(ctx, a.tx.Client, of.factory, of.Guardian)
	if err != nil {
		return err
	}
	a.Guardian = agent.Name
	if !agent.Enabled || agent.FollowsRules() {
		return a.stop(ctx, noGuardian(agent.Name))
	}
	briefing, err := a.briefing(ctx, agent, in, attemptsForGuardian)
	if err != nil {
		return err
	}
	brief := GuardianBrief{Briefing: briefing, Action: a.Proposal.Action, Arguments: a.Proposal.Arguments, Rationale: a.Message, Effect: a.Effect}

	var reply GuardianReply
	a.question = &question{
		policyDigest: a.policies.current().Digest(),
		Question: inference.Question{
			RunID: a.run.ID, Agent: agent, Prompt: brief.Prompt(), DuringPause: a.run.Status == domain.RunPaused,
			Serves: inference.Purpose{AttemptID: a.ID, ObservationID: a.ObservationID, ActionDigest: a.Proposal.ActionDigest},
			Read: func(output string) (err error) {
				reply, err = brief.Read(output)
				return err
			},
		},
		carryOn: func(ctx context.Context, next *lockedAttempt, answer inference.Answer) error {
			return next.actOnJudgment(ctx, answer, reply)
		},
	}
	return nil
}

// noGuardian fails closed: a guardian that cannot judge lets nothing through.
func noGuardian(name string) recovery.Reason {
	message := "The guardian " + name + " is disabled, or has no model but rules, which cannot judge an action."
	return recovery.Reason{Code: recovery.ProviderMisconfigured, Source: domain.SourceGuardian, Message: message}
}

// actOnJudgment puts the guardian's judgment on the attempt and decides it, or stops the run for want of one.
func (a *lockedAttempt) actOnJudgment(ctx context.Context, answer inference.Answer, reply GuardianReply) error {
	switch stop := answer.Stop; {
	case answer.UseRules:
		return a.stop(ctx, noGuardian(a.Guardian))
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		return a.stop(ctx, recovery.Reason{Code: recovery.GuardianRefused, Source: domain.SourceGuardian, Message: stop.Message})
	case stop != nil:
		return a.stop(ctx, *stop)
	}
	a.Judgment, a.JudgmentReason = reply.Judgment, reply.Reason
	a.record("guardian.judgment", store.Data{
		"guardian": a.Guardian, "judgment": a.Judgment, "actionDigest": a.Proposal.ActionDigest, "reasonDigest": evidence.Digest(a.JudgmentReason),
	})
	return a.decide(ctx)
}
