package runs

import (
	"cmp"
	"context"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/erase/columns"
	"github.com/andon/andon/internal/storage/store"
)

// ScopeOf returns what must be locked to change the run.
func ScopeOf(run *ent.Run) store.Scope {
	if run.OrderID == "" {
		return store.Scope{Factory: run.Factory, Piece: run.ID}
	}
	return store.Scope{Factory: run.Factory, Order: run.OrderID, Piece: run.PieceID}
}

// Lock locks and loads a run that the caller may see. If it has been erased, the transaction stores no text for it.
func Lock(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error) {
	located, err := locate(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	run, err := tx.EnterRun(ctx, ScopeOf(located), id)
	if err == nil && run.ErasedAt != nil {
		columns.KeepBlank(tx, run)
	}
	return run, err
}

// Change runs change on a locked run that the caller may see, in a transaction of its own, and returns the run.
func Change(ctx context.Context, db *store.Store, id string, change func(ctx context.Context, tx *store.Tx, run *ent.Run) error) (run *ent.Run, err error) {
	err = db.UpdateBatched(ctx, store.Reports, func(ctx context.Context, tx *store.Tx) error {
		if run, err = Lock(ctx, tx, id); err != nil {
			return err
		}
		return change(ctx, tx, run)
	})
	return run, err
}

func locate(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error) {
	caller := access.From(ctx)
	if caller.Located != nil && caller.Located.ID == id {
		return caller.Located, nil
	}
	located, err := tx.Run.Query().Where(entrun.ID(id)).Select(entrun.FieldFactory, entrun.FieldOrderID, entrun.FieldPieceID).Only(ctx)
	return located, access.Visible(ctx, "run", id, located, err)
}

// LockOwn locks and loads the run whose current credential the caller holds.
func LockOwn(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error) {
	caller := access.From(ctx)
	if caller.RunID != id {
		return nil, fault.New(fault.Forbidden, "this credential is for another run; use the one that came with %.80q", id)
	}
	run, err := Lock(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	if err := caller.RequireCurrent(ctx, tx, run); err != nil {
		return nil, err
	}
	noteRequest(run, tx.Now)
	return run, nil
}

// LockOwnWithCard is [LockOwn] for a change that will move the run's card. It reads the whole piece in the same statement.
func LockOwnWithCard(ctx context.Context, tx *store.Tx, id string) (*ent.Run, error) {
	if located := access.From(ctx).Located; located != nil && located.ID == id {
		if _, err := tx.Enter(ctx, ScopeOf(located)); err != nil {
			return nil, err
		}
	}
	return LockOwn(ctx, tx, id)
}

// RequireRunning refuses a run that its holder may not change now.
func RequireRunning(ctx context.Context, tx *store.Tx, run *ent.Run) error {
	switch run.Status {
	case domain.RunRunning:
	case domain.RunPaused:
		return fault.New(fault.RunNotActive, "the run is paused (%s); attach to it once a person has recovered it", cmp.Or(run.Stop, &domain.Stop{ReasonCode: "UNKNOWN"}).ReasonCode)
	case domain.RunQueued:
		return fault.New(fault.RunNotActive, "the run is back in its queue; claim work again")
	default:
		return fault.New(fault.RunNotActive, "the run has ended (%s); stop working on it", cmp.Or(run.FailureCode, string(run.Status)))
	}
	lapsed, err := LeaseLapsed(ctx, tx, run)
	if lapsed {
		return fault.New(fault.RunNotActive, "the run's lease has lapsed; stop working on it")
	}
	return err
}
