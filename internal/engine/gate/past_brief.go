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

// PastBrief returns what a guardian was told of an attempt's proposal, or would have been. It is nil
// if hard policy ruled on none. It is rebuilt from rows that never change, so the gate stores nothing for it.
func (s *Service) PastBrief(ctx context.Context, attempt *ent.Attempt) (plain *PlainGuardianBrief, err error) {
	if attempt.Proposal == nil || attempt.Ruling == "" {
		return nil, nil
	}
	err = s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		run, err := tx.Run.Get(ctx, attempt.RunID)
		if err != nil {
			return err
		}
		if run.ErasedAt != nil {
			return fault.New(fault.Conflict, "the run of %s has been erased, so what its guardian was told is no longer known", attempt.ID)
		}
		plain, err = (&lockedAttempt{Service: s, Answer: Answer{Attempt: attempt}, tx: tx, run: run}).rebuildBrief(ctx)
		return err
	})
	return plain, err
}

func (a *lockedAttempt) rebuildBrief(ctx context.Context) (*PlainGuardianBrief, error) {
	if err := a.requireUnedited(ctx); err != nil {
		return nil, err
	}
	guardian, err := a.guardianThen(ctx)
	if err != nil {
		return nil, err
	}
	in, err := a.situation(ctx)
	if err != nil {
		return nil, err
	}
	b, err := a.briefing(ctx, guardian, in, attemptsForGuardian)
	if err != nil {
		return nil, err
	}

	plain := PlainBriefing{Instructions: b.Instructions, Memory: b.Memory, Task: b.Task, Input: b.Input, Seen: b.Seen}
	if plain.Seen != nil {
		plain.Seen.Image = ""
	}
	for _, message := range b.Messages {
		if message.CreatedAt.Before(a.CreatedAt) {
			plain.Messages = append(plain.Messages, message.Text)
		}
	}
	for _, earlier := range b.Earlier {
		if p := earlier.Proposal; p != nil {
			plain.Earlier = append(plain.Earlier, EarlierProposal{Action: Action{p.Action, p.Arguments}, Verdict: earlier.Verdict})
		}
	}
	return &PlainGuardianBrief{PlainBriefing: plain, Proposal: Proposal{Action{a.Proposal.Action, a.Proposal.Arguments}, a.Message}, Effect: a.Effect}, nil
}

// requireUnedited refuses an attempt whose card may have had another input, which is the one fact that is not kept.
func (a *lockedAttempt) requireUnedited(ctx context.Context) error {
	if a.run.CardID == "" {
		return nil
	}
	edited, err := a.tx.Event.Query().Where(event.Subject(a.run.PieceID), event.TypeEQ("card.edited"), event.CreatedAtGTE(a.CreatedAt)).Exist(ctx)
	if edited {
		return fault.New(fault.Conflict, "a card of this work was edited after %s, so what its guardian was told is no longer known; choose a later attempt", a.ID)
	}
	return err
}

// guardianThen returns the policy's guardian as it was when the attempt began. It has no words if there was none.
func (a *lockedAttempt) guardianThen(ctx context.Context) (guardian inference.Persona, err error) {
	guardian.Agent = &definition.Agent{}
	version, err := a.tx.FactoryVersion.Query().Where(factoryversion.Factory(a.Factory), factoryversion.CreatedAtLTE(a.CreatedAt)).
		Order(ent.Desc(factoryversion.FieldVersion)).Limit(1).Select(factoryversion.FieldVersion).Int(ctx)
	if err != nil {
		return guardian, err
	}
	current, err := a.Factories.Get(ctx, a.tx.Client, a.Factory)
	if err != nil {
		return guardian, err
	}
	then, err := a.Factories.At(ctx, a.tx.Client, current, version)
	if err != nil {
		return guardian, err
	}
	rules := then.Definition.Policies[a.run.Policy]
	if rules == nil || rules.Guardian == "" {
		return guardian, nil
	}
	guardian.Agent = then.Definition.Agents[rules.Guardian]
	for _, name := range guardian.Agent.Memory {
		latest, err := a.tx.Note.Query().Where(note.Factory(a.Factory), note.Name(name), note.CreatedAtLTE(a.CreatedAt)).
			Order(ent.Desc(note.FieldVersion)).Limit(1).All(ctx)
		if err != nil {
			return guardian, err
		}
		guardian.Notes = append(guardian.Notes, latest...)
	}
	return guardian, nil
}
