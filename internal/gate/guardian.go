package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/evidence"
	"github.com/andon/andon/internal/inference"
	"github.com/andon/andon/internal/policy"
	"github.com/andon/andon/internal/prompt"
	"github.com/andon/andon/internal/store"
	"github.com/andon/andon/recovery"
)

const (
	// hearingTimeout bounds the wait for providers, with all their fallbacks.
	hearingTimeout = 10 * time.Minute
	// attemptsInBrief is how many of a run's earlier attempts its guardian is shown.
	attemptsInBrief = 20
)

var judgments = []string{string(domain.JudgmentAllow), string(domain.JudgmentAsk), string(domain.JudgmentTerminate)}

// hearing is a proposal that is being put to a guardian.
type hearing struct {
	inference.Question
	policyDigest string

	// These are set once the guardian has been asked.
	answer   inference.Answer
	judgment domain.Judgment
	reason   string
}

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
	earlier, err := s.tx.Attempt.Query().Where(entattempt.RunID(s.run.ID), entattempt.IDLT(s.ID)).
		Order(ent.Desc(entattempt.FieldID)).Limit(attemptsInBrief).All(ctx)
	slices.Reverse(earlier)

	h := &hearing{policyDigest: s.grants.current().Digest()}
	h.Question = inference.Question{
		RunID: s.run.ID, Agent: agent, Prompt: s.guardianPrompt(agent, in, earlier), Read: h.read,
		Serves: inference.Purpose{AttemptID: s.ID, ObservationID: s.ObservationID, ActionDigest: s.Proposal.ActionDigest},
	}
	s.hearing = h
	return err
}

// noGuardian fails closed: a guardian that cannot judge lets nothing through.
func noGuardian(name string) recovery.Reason {
	message := "The guardian " + name + " is disabled, or has no model but rules, which cannot judge an action."
	return recovery.Reason{Code: recovery.ProviderMisconfigured, Source: domain.SourceGuardian, Message: message}
}

func (s *step) guardianPrompt(agent inference.Persona, in policy.Situation, earlier []*ent.Attempt) prompt.Prompt {
	brief := append([]prompt.Line{prompt.Fact(prompt.Gist, s.run.Task, "task")}, agent.Memory()...)
	if in.Card != nil && in.Card.Input != nil {
		brief = append(brief, prompt.Fact(prompt.Detail, in.Card.Input, "the task's input"))
	}
	for _, message := range s.run.Messages {
		brief = append(brief, prompt.Fact(prompt.Detail, message.Text, "a person's message"))
	}
	for _, attempt := range earlier {
		if attempt.Proposal != nil {
			brief = append(brief, prompt.Fact(prompt.History, attempt.Proposal.Arguments, "earlier, "+string(attempt.Verdict), attempt.Proposal.Action))
		}
	}
	var seen recovery.Observation
	if json.Unmarshal(in.Observation, &seen) == nil {
		seen.Image = "" // A guardian is given text only.
		brief = append(brief, prompt.Fact(prompt.Gist, seen, "what the agent sees"))
	}
	brief = append(brief,
		prompt.Fact(prompt.Detail, s.Message, "the agent's rationale"),
		prompt.Fact(prompt.Whole, s.Effect, "the action's effect"),
		// What is judged is never cut. An action too large for the model gets no permit.
		prompt.Fact(prompt.Whole, s.Proposal.Arguments, "proposed action", s.Proposal.Action),
	)
	schema := prompt.Object(map[string]prompt.Schema{"judgment": prompt.Text(judgments...), "reason": prompt.Text()})
	return prompt.Prompt{Role: prompt.Guardian, Instructions: agent.Instructions, Brief: brief, Schema: schema}
}

func (h *hearing) read(output string) error {
	reply, err := inference.Decode[struct {
		Judgment string  `json:"judgment"`
		Reason   *string `json:"reason"`
	}](output)
	judgment := strings.ToUpper(reply.Judgment)
	switch {
	case err != nil:
		return err
	case !slices.Contains(judgments, judgment):
		return errors.New("judgment must be ALLOW, ASK or TERMINATE")
	case reply.Reason == nil:
		return errors.New("reason is missing")
	}
	h.judgment, h.reason = domain.Judgment(judgment), inference.Words(*reply.Reason)
	return nil
}

// hear asks the guardian, outside any transaction, and then decides the attempt in a new one.
// It goes on if the caller leaves, so that a resent request finds the answer.
func (s *Service) hear(ctx context.Context, asked *step) (Answer, error) {
	ctx = context.WithoutCancel(ctx)
	asking, cancel := context.WithTimeout(ctx, hearingTimeout)
	defer cancel()
	h := asked.hearing
	var err error
	h.answer, err = s.Inference.Ask(asking, h.Question)
	if asking.Err() != nil {
		h.answer.Stop = &recovery.Reason{Code: recovery.ProviderUnavailable, Source: domain.SourceProvider, Message: "The guardian did not answer in time."}
	} else if err != nil {
		return Answer{}, err
	}

	var heard *step
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		// The attempt gets its verdict even if the caller's credential has been replaced since.
		run, err := recovery.Lock(ctx, tx, asked.RunID)
		if err != nil {
			return err
		}
		if heard, err = s.stepIn(ctx, tx, run, asked.claim); err != nil {
			return err
		}
		heard.heard = h
		return heard.answerAgain(ctx, asked.ID)
	})
	if err != nil {
		return Answer{}, err
	}
	return heard.Answer, nil
}

// takeJudgment puts the guardian's judgment on the attempt, or returns why there is none.
func (s *step) takeJudgment(heard *hearing) *recovery.Reason {
	switch stop := heard.answer.Stop; {
	case heard.answer.UseRules:
		return new(noGuardian(s.Guardian))
	case stop != nil && stop.Code == recovery.ExecutorRefused:
		return &recovery.Reason{Code: recovery.GuardianRefused, Source: domain.SourceGuardian, Message: stop.Message}
	case stop != nil:
		return stop
	}
	s.Judgment, s.JudgmentReason = heard.judgment, heard.reason
	s.record("guardian.judgment", store.Data{
		"guardian": s.Guardian, "judgment": s.Judgment, "actionDigest": s.Proposal.ActionDigest, "reasonDigest": evidence.Digest(s.JudgmentReason),
	})
	return nil
}
