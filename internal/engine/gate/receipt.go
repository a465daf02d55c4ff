package gate

import (
	"context"
	"encoding/json"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/loop"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// owedPage is how many permits a service is shown at once. Answering them brings the next.
const owedPage = 500

// Receipt is the executor's word on what came of an action.
type Receipt struct {
	Status domain.ReceiptStatus `json:"status"`
	Result json.RawMessage      `json:"result"`
	// Failure says how an action that happened went wrong, as a command does that exits with 1. Fingerprint is
	// any text that changes when its output does. They only serve to notice a loop, and are no part of the record.
	Failure     string `json:"failure"`
	Fingerprint string `json:"fingerprint"`
	// Secrets are masked in the result and the failure. They are not stored.
	Secrets []string `json:"secrets"`
	// PromptAnswer is what the agent's user answered, if the permit came with a question.
	PromptAnswer domain.PromptAnswer `json:"promptAnswer"`
}

// ServiceReceipt is the word of the service that the action was carried out on.
type ServiceReceipt struct {
	ActionDigest string               `json:"actionDigest"`
	Status       domain.ReceiptStatus `json:"status"`
	Reference    string               `json:"reference"`
}

// Receive takes the executor's receipt. The credential that claimed the permit may always send
// it, whatever has become of the run.
func (s *Service) Receive(ctx context.Context, permitID string, receipt Receipt) (*ent.Permit, error) {
	secrets, err := s.maskerOf(receipt.Secrets)
	if err != nil {
		return nil, err
	}
	caller, result := access.From(ctx), secrets.JSON(receipt.Result)
	ended := loop.Result{
		Failed:  receipt.Status != domain.ReceiptSucceeded || receipt.Failure != "",
		Failure: secrets.Text(receipt.Failure), Data: result, Fingerprint: receipt.Fingerprint,
	}
	return s.receive(ctx, caller.RunID, permitID, &ent.Receipt{Source: domain.FromExecutor, Status: receipt.Status, Result: result},
		func(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit) error {
			if !caller.Holds(permit.ClaimantHash) {
				if err := caller.RequireCurrent(ctx, tx, run); err != nil {
					return err
				}
			}
			noteEnd(run, permit.ID, ended, tx.Now)
			return notePromptAnswer(tx, permit, receipt)
		})
}

// Confirm takes the receipt of the service whose name the caller's token has.
func (s *Service) Confirm(ctx context.Context, permitID string, receipt ServiceReceipt) (*ent.Permit, error) {
	caller := access.From(ctx)
	located, err := s.Store.Read.Permit.Query().Where(entpermit.ID(permitID), entpermit.Service(caller.Name)).Only(ctx)
	if err := access.Visible(ctx, "permit for the service "+caller.Name+" with the ID", permitID, located, err); err != nil {
		return nil, err
	}
	return s.receive(ctx, located.RunID, permitID, &ent.Receipt{Source: domain.FromService, Status: receipt.Status, Reference: s.Store.Secrets.Text(receipt.Reference)},
		func(_ context.Context, _ *store.Tx, _ *ent.Run, permit *ent.Permit) error {
			if receipt.ActionDigest != permit.ActionDigest {
				return fault.New(fault.PermitInvalid, "the permit is for a different action than that digest's")
			}
			return nil
		})
}

// permitChange works on a permit whose run is locked.
type permitChange func(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit) error

func (s *Service) receive(ctx context.Context, runID, permitID string, receipt *ent.Receipt, check permitChange) (permit *ent.Permit, err error) {
	if !receipt.Status.Definite() && receipt.Status != domain.ReceiptUnknown {
		return nil, fault.New(fault.InvalidInput, "status must be SUCCEEDED, FAILED or UNKNOWN")
	}
	// A receipt is kept even if its sender has left, since nobody else may know what happened.
	err = s.change(context.WithoutCancel(ctx), runID, permitID, func(ctx context.Context, tx *store.Tx, run *ent.Run, locked *ent.Permit) error {
		permit = locked
		if err := check(ctx, tx, run, permit); err != nil {
			return err
		}
		if permit.Status != domain.PermitClaimed {
			return fault.New(fault.PermitInvalid, "the permit was never claimed, so it can have no receipt")
		}
		runs.NoteActivity(run, tx.Now)
		if err := recovery.RecordReceipt(ctx, tx, run, permit, new(*receipt)); err != nil {
			return err
		}
		if receipt.Source != domain.FromExecutor || permit.ExecutorSays.Definite() {
			return nil
		}
		if err := s.endExcuse(ctx, tx, run, permit); err != nil {
			return err
		}
		return s.stopUnconfirmed(ctx, tx, run, permit, domain.SourceExecutor, "The executor does not know whether its action happened.")
	})
	return permit, err
}

// endExcuse makes an unresolved dispatch of a write whose receipt was optional, once that has said UNKNOWN.
// One that was put to the agent's own user stays excused: the policy has left it to them, and they saw how it ended.
func (s *Service) endExcuse(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit) error {
	if !permit.Effect.Outside() || permit.Unresolved || permit.Outcome != "" || permit.PromptAnswer != "" {
		return nil
	}
	permit.Unresolved, permit.Unreported = true, true
	run.Unresolved++
	if !run.Status.Live() {
		runs.FlagUnknown(tx, run, permit)
		return nil
	}
	rules, err := s.policiesOf(ctx, tx, run)
	if err == nil {
		permit.DueAt = new(permit.ClaimedAt.Add(rules.receiptWithin()))
	}
	return err
}

func (s *Service) change(ctx context.Context, runID, permitID string, change permitChange) error {
	_, err := runs.Change(ctx, s.Store, runID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		permit, err := runs.LoadPermit(ctx, tx, run, permitID)
		if err != nil {
			return err
		}
		return change(ctx, tx, run, permit)
	})
	return err
}

// stopUnconfirmed pauses a running run over an unresolved dispatch. A read or a local action stops nothing.
func (s *Service) stopUnconfirmed(ctx context.Context, tx *store.Tx, run *ent.Run, permit *ent.Permit, source domain.StopSource, message string) error {
	if !permit.Unresolved || run.Status != domain.RunRunning {
		return nil
	}
	recovery.Stop(tx, run, recovery.Reason{Code: recovery.DispatchUnconfirmed, Source: source, Message: message, AttemptID: permit.AttemptID})
	return s.Work.RunChanged(ctx, tx, run)
}

// Owed lists the oldest claimed permits that the caller's service has not yet answered for.
func (s *Service) Owed(ctx context.Context) ([]*ent.Permit, error) {
	caller := access.From(ctx)
	query := s.Store.Read.Permit.Query().Where(
		store.NotEmpty(entpermit.FieldService), entpermit.Service(caller.Name),
		entpermit.ServiceSaysIn("", domain.ReceiptUnknown), entpermit.StatusEQ(domain.PermitClaimed))
	if caller.Factories != nil {
		query.Where(entpermit.FactoryIn(caller.Factories...))
	}
	return query.Order(ent.Asc(entpermit.FieldID)).Limit(owedPage).All(ctx)
}

// ReceiveByKey takes the receipt of an executor that never got the answer to an attempt or a
// step, and so knows its permit only by the idempotency key of that request.
func (s *Service) ReceiveByKey(ctx context.Context, idempotencyKey string, receipt Receipt) (*ent.Permit, error) {
	if idempotencyKey == "" {
		return nil, fault.New(fault.InvalidInput, "the Idempotency-Key is missing; send that of the attempt")
	}
	var attempt *ent.Attempt
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		// The lock waits for an attempt that is committing.
		if _, err := runs.Lock(ctx, tx, access.From(ctx).RunID); err != nil {
			return err
		}
		ids, err := access.IdempotentResults(ctx, tx.Client, idempotencyKey, "attempt", "step")
		if err == nil {
			attempt, err = tx.Attempt.Query().Where(entattempt.IDIn(ids...), store.NotEmpty(entattempt.FieldPermitID)).Only(ctx)
		}
		return err
	})
	if ent.IsNotFound(err) || ent.IsNotSingular(err) {
		return nil, fault.Missing("single permit in this run for the Idempotency-Key", idempotencyKey)
	} else if err != nil {
		return nil, err
	}
	return s.Receive(ctx, attempt.PermitID, receipt)
}
