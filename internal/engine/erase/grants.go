package erase

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	entgrant "github.com/andon/andon/ent/grant"
	"github.com/andon/andon/ent/predicate"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// clockSkew is far more than two replicas' clocks can differ by.
const clockSkew = time.Hour

// grantsFrom lists the standing grants that were made from the held calls of some runs which have ended, and so
// have their arguments. Only a grant's first event names that run. Making one approves the call, while the run is live.
func grantsFrom(ctx context.Context, db *ent.Client, runs predicate.Run) (ids []string, _ error) {
	approved, err := db.Run.Query().Where(runs, entrun.ApprovalsNotNil()).Select(entrun.FieldCreatedAt, entrun.FieldEndedAt).All(ctx)
	if len(approved) == 0 {
		return nil, err
	}
	first := slices.MinFunc(approved, func(a, b *ent.Run) int { return a.CreatedAt.Compare(b.CreatedAt) })
	last := slices.MaxFunc(approved, func(a, b *ent.Run) int { return a.EndedAt.Compare(*b.EndedAt) })
	meanwhile := entgrant.And(entgrant.CreatedAtGTE(first.CreatedAt.Add(-clockSkew).UTC()), entgrant.CreatedAtLTE(last.EndedAt.Add(clockSkew).UTC()))
	creations, err := db.Event.Query().Where(among(event.FieldSubject, entgrant.Table, meanwhile), event.Seq(1)).All(ctx)
	if err != nil {
		return nil, err
	}
	for _, created := range creations {
		data, err := evidence.DataOf(string(created.Jws))
		if err != nil {
			return nil, err
		}
		if heldBy := data.Text("heldRunId"); slices.ContainsFunc(approved, func(run *ent.Run) bool { return run.ID == heldBy }) {
			ids = append(ids, created.Subject)
		}
	}
	return ids, nil
}

// checkNoGrantStands leaves it to a person to end a grant that other work relies on. One that has ended never stands again.
func checkNoGrantStands(ctx context.Context, tx *store.Tx, runs predicate.Run) error {
	ids, err := grantsFrom(ctx, tx.Client, runs)
	if len(ids) == 0 {
		return err
	}
	standing, err := tx.Grant.Query().Where(entgrant.IDIn(ids...), grant.Standing(tx.Now)).IDs(ctx)
	if len(standing) == 0 {
		return err
	}
	return fault.New(fault.Conflict, "the standing grant %s was made from a call of this work, and needs its arguments; revoke it first", slices.Min(standing))
}

func (s *Service) blankGrants(ctx context.Context, factory string, runs predicate.Run, by string) error {
	ids, err := grantsFrom(ctx, s.Store.Read, runs)
	return store.Sweep(ids, err, func(id string) error {
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			g, err := grant.Lock(ctx, tx, factory, id)
			if err == nil && g.ErasedAt == nil {
				g.ErasedAt = new(tx.Now)
				blankAndSign(tx, g, by)
			}
			return err
		})
	})
}
