package gate

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/ent/note"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// Recall returns what a guardian was told of an attempt's proposal, or would have been. It is nil
// if hard policy ruled on none. It is rebuilt from rows that never change, so the gate stores nothing for it.
func (s *Service) Recall(ctx context.Context, attempt *ent.Attempt) (account *ProposalAccount, err error) {
	if attempt.Proposal == nil || attempt.Ruling == "" {
		return nil, nil
	}
	err = s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		run, err := tx.Run.Get(ctx, attempt.RunID)
		if err != nil {
			return err
		}
		account, err = (&step{Service: s, Answer: Answer{Attempt: attempt}, tx: tx, run: run}).recall(ctx)
		return err
	})
	return account, err
}

func (s *step) recall(ctx context.Context) (*ProposalAccount, error) {
	if err := s.requireUnedited(ctx); err != nil {
		return nil, err
	}
	guardian, err := s.guardianThen(ctx)
	if err != nil {
		return nil, err
	}
	in, err := s.situation(ctx)
	if err != nil {
		return nil, err
	}
	b, err := s.briefing(ctx, guardian, in, attemptsForGuardian)
	if err != nil {
		return nil, err
	}

	account := Account{Instructions: b.Instructions, Memory: b.Memory, Task: b.Task, Input: b.Input, Seen: b.Seen}
	if account.Seen != nil {
		account.Seen.Image = ""
	}
	for _, message := range b.Messages {
		if message.CreatedAt.Before(s.CreatedAt) {
			account.Messages = append(account.Messages, message.Text)
		}
	}
	for _, earlier := range b.Earlier {
		if p := earlier.Proposal; p != nil {
			account.Earlier = append(account.Earlier, EarlierProposal{Action: Action{p.Action, p.Arguments}, Verdict: earlier.Verdict})
		}
	}
	return &ProposalAccount{Account: account, Proposal: Proposal{Action{s.Proposal.Action, s.Proposal.Arguments}, s.Message}, Effect: s.Effect}, nil
}

// requireUnedited refuses an attempt whose card may have had another input, which is the one fact that is not kept.
func (s *step) requireUnedited(ctx context.Context) error {
	if s.run.CardID == "" {
		return nil
	}
	edited, err := s.tx.Event.Query().Where(event.Subject(s.run.PieceID), event.TypeEQ("card.edited"), event.CreatedAtGTE(s.CreatedAt)).Exist(ctx)
	if edited {
		return fault.New(fault.Conflict, "a card of this work was edited after %s, so what its guardian was told is no longer known; choose a later attempt", s.ID)
	}
	return err
}

// guardianThen returns the policy's guardian as it was when the attempt began. It has no words if there was none.
func (s *step) guardianThen(ctx context.Context) (guardian inference.Persona, err error) {
	guardian.Agent = &definition.Agent{}
	version, err := s.tx.FactoryVersion.Query().Where(factoryversion.Factory(s.Factory), factoryversion.CreatedAtLTE(s.CreatedAt)).
		Order(ent.Desc(factoryversion.FieldVersion)).Limit(1).Select(factoryversion.FieldVersion).Int(ctx)
	if err != nil {
		return guardian, err
	}
	current, err := s.Factories.Get(ctx, s.tx.Client, s.Factory)
	if err != nil {
		return guardian, err
	}
	then, err := s.Factories.At(ctx, s.tx.Client, current, version)
	if err != nil {
		return guardian, err
	}
	rules := then.Definition.Policies[s.run.Policy]
	if rules == nil || rules.Guardian == "" {
		return guardian, nil
	}
	guardian.Agent = then.Definition.Agents[rules.Guardian]
	for _, name := range guardian.Agent.Memory {
		latest, err := s.tx.Note.Query().Where(note.Factory(s.Factory), note.Name(name), note.CreatedAtLTE(s.CreatedAt)).
			Order(ent.Desc(note.FieldVersion)).Limit(1).All(ctx)
		if err != nil {
			return guardian, err
		}
		guardian.Notes = append(guardian.Notes, latest...)
	}
	return guardian, nil
}
