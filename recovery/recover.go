package recovery

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// Cards moves a card after its run has stopped or resumed, in the same transaction. It is the package
// work, which stops runs and so cannot be imported here.
type Cards interface {
	RunChanged(ctx context.Context, tx *store.Tx, run *ent.Run) error
}

// Service is what people can do to a stopped run. REST and GraphQL both call it.
type Service struct {
	Store *store.Store
	Cards Cards
}

// Retry resumes a run as it was.
func (s *Service) Retry(ctx context.Context, runID, stopID string) (*ent.Run, error) {
	return s.change(ctx, runID, func(_ context.Context, tx *store.Tx, run *ent.Run) error {
		if err := Check(run, domain.RecoverRetry, stopID); err != nil {
			return err
		}
		resume(tx, run, domain.RecoverRetry)
		return nil
	})
}

// Clarify resumes a run with a person's message and a fresh observation. It approves nothing.
func (s *Service) Clarify(ctx context.Context, runID, message, stopID string) (*ent.Run, error) {
	if domain.Blank(message) {
		return nil, fault.New(fault.InvalidInput, "the message is empty; say what the run needs to know")
	}
	return s.change(ctx, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if err := Check(run, domain.RecoverClarify, stopID); err != nil {
			return err
		}
		tell(ctx, tx, run, domain.RecoverClarify, message, "")
		if err := runs.Observe(tx, run, runs.Observation{Text: tx.Secrets().Text(message)}); err != nil {
			return err
		}
		resume(tx, run, domain.RecoverClarify)
		return nil
	})
}

// tell leaves a person's message for whoever attaches to the run next.
func tell(ctx context.Context, tx *store.Tx, run *ent.Run, kind domain.Recovery, text, actionDigest string) {
	run.Messages = append(run.Messages, domain.RunMessage{Kind: kind, Text: tx.Secrets().Text(text), ActionDigest: actionDigest, Author: access.From(ctx).Name, CreatedAt: tx.Now})
}

// resume executes no step. It kills the credential, so whoever holds the run must attach, and
// learns what changed. The task, the policies and all usage stay.
func resume(tx *store.Tx, run *ent.Run, recovery domain.Recovery) {
	recovered := store.Data{"recovery": recovery, "stopId": run.Stop.ID, "observationId": run.ObservationID}
	if recovery != domain.RecoverRetry {
		message := run.Messages[len(run.Messages)-1]
		recovered["author"], recovered["messageDigest"], recovered["actionDigest"] = message.Author, evidence.Digest(message.Text), message.ActionDigest
	}
	tx.Record(run.ID, "run.recovered", recovered)
	endPause(tx, run)
	run.CredentialHash = ""
	runs.SetStatus(run, domain.RunRunning, tx.Now)
	tx.Wake(run.ID)
}

// Revoke ends a worker's run for good.
func (s *Service) Revoke(ctx context.Context, runID string) (*ent.Run, error) {
	return s.change(ctx, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if err := CheckRevoke(run); err != nil {
			return err
		}
		Stop(tx, run, Reason{Code: Revoked, Source: domain.SourceOwner, Message: "Revoked by " + access.From(ctx).Name + "."})
		return nil
	})
}

// change is [runs.Change], after which the run's card follows.
func (s *Service) change(ctx context.Context, runID string, edit func(ctx context.Context, tx *store.Tx, run *ent.Run) error) (*ent.Run, error) {
	return runs.Change(ctx, s.Store, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		if err := edit(ctx, tx, run); err != nil {
			return err
		}
		return s.Cards.RunChanged(ctx, tx, run)
	})
}
