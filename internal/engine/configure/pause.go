package configure

import (
	"context"
	"errors"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/allpause"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// allPauseLock keeps a pause of everything from beginning or ending while a factory is being made.
const allPauseLock = "pause of all"

// SetPaused begins or ends a factory's own pause. A pause of everything goes on whatever becomes of that.
func (s *Service) SetPaused(ctx context.Context, name string, paused bool) error {
	fact, already := "factory.resumed", "the factory is not paused"
	if paused {
		fact, already = "factory.paused", "the factory is already paused"
	}
	return s.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *factory.Current) error {
		switch {
		case current.PausedItself != paused:
		case current.PausedWithAll && !paused:
			return fault.New(fault.Conflict, "everything is paused, and one factory cannot be resumed alone; use `andon resume --all`")
		default:
			return fault.New(fault.Conflict, "%s", already)
		}
		current.PausedItself, current.Paused = paused, paused || current.PausedWithAll
		tx.Record(current.ID, fact, nil)
		return s.Work.FactoryChanged(ctx, tx, factory.Change{Before: current, After: current})
	})
}

// AllPause returns the pause of every factory, or nil if there is none.
func (s *Service) AllPause(ctx context.Context) (*ent.AllPause, error) {
	return openAllPause(ctx, s.Store.Read)
}

func openAllPause(ctx context.Context, client *ent.Client) (*ent.AllPause, error) {
	pause, err := client.AllPause.Query().Where(allpause.EndedAtIsNil()).Only(ctx)
	return pause, ent.MaskNotFound(err)
}

// PauseAll pauses every factory, and those that are made later. Once it has returned, no replica issues or
// claims a permit, or hands out a run. It is no error if everything is paused already.
func (s *Service) PauseAll(ctx context.Context) (*ent.AllPause, error) {
	var pause *ent.AllPause
	err := s.changeAllPause(ctx, func(tx *store.Tx, open *ent.AllPause) error {
		if pause = open; open == nil {
			pause = &ent.AllPause{ID: domain.PauseID.New(), Author: access.From(ctx).Name, CreatedAt: tx.Now}
			tx.Add(pause)
		}
		return nil
	})
	return pause, err
}

// ResumeAll ends the pause of every factory. A factory's or an order's own pause goes on.
func (s *Service) ResumeAll(ctx context.Context) error {
	return s.changeAllPause(ctx, func(tx *store.Tx, open *ent.AllPause) error {
		if open == nil {
			return fault.New(fault.Conflict, "there is no pause of everything to end; resume a paused factory by its name")
		}
		open.EndedAt = new(tx.Now)
		return nil
	})
}

// changeAllPause commits a change to the pause of everything, and then has each factory follow it.
func (s *Service) changeAllPause(ctx context.Context, change func(tx *store.Tx, open *ent.AllPause) error) error {
	if limits := access.From(ctx).Factories; limits != nil {
		return fault.New(fault.Forbidden, "this token is limited to %s, so it cannot pause or resume everything; name a factory, or use a token with no limit",
			strings.Join(limits, ", "))
	}
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, allPauseLock); err != nil {
			return err
		}
		open, err := store.One(ctx, tx, tx.AllPause.Query().Where(allpause.EndedAtIsNil()))
		if err != nil {
			return err
		}
		return change(tx, open)
	})
	if err != nil {
		return err
	}
	// Even one that looks right is visited: a resume that has just been overtaken may be about to commit there.
	ctx = context.WithoutCancel(ctx)
	names, err := s.Store.Read.Factory.Query().Select(entfactory.FieldName).Strings(ctx)
	return errors.Join(err, s.spreadAllPause(ctx, names))
}

// Sweep finishes a pause or a resume of everything whose replica stopped half-way.
func (s *Service) Sweep(ctx context.Context) error {
	pause, err := s.AllPause(ctx)
	if err != nil {
		return err
	}
	names, err := s.Store.Read.Factory.Query().Where(entfactory.PausedWithAll(pause == nil)).Select(entfactory.FieldName).Strings(ctx)
	return errors.Join(err, s.spreadAllPause(ctx, names))
}

// spreadAllPause locks one factory at a time. Work that has a door shares two factories' locks, in either order,
// and would deadlock with a transaction that took them all.
func (s *Service) spreadAllPause(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	err := store.Sweep(names, nil, func(name string) error {
		return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			row, err := factory.Lock(ctx, tx, name)
			if err != nil {
				return err
			}
			wasPaused := row.Paused
			if err = followAllPause(ctx, tx, row); row.Paused != wasPaused {
				work.LeaveBehind(tx, row)
			}
			return err
		})
	})
	// The cards follow only now, or those of one factory would delay the pause of the next.
	return errors.Join(err, s.Store.Update(ctx, func(_ context.Context, tx *store.Tx) error {
		for _, name := range names {
			work.CatchUp(tx, name)
		}
		return nil
	}))
}

// followAllPause has a locked factory join the pause of everything or leave it, as that stands now.
func followAllPause(ctx context.Context, tx *store.Tx, row *ent.Factory) error {
	pause, err := openAllPause(ctx, tx.Client)
	if err != nil || row.PausedWithAll == (pause != nil) {
		return err
	}
	row.PausedWithAll, row.Paused = pause != nil, pause != nil || row.PausedItself
	if pause == nil {
		tx.Record(row.ID, "all.resumed", nil)
	} else {
		tx.Record(row.ID, "all.paused", store.Data{"pauseId": pause.ID, "author": pause.Author})
	}
	return nil
}

// addFactory makes a factory that has no version yet. It starts paused while everything is.
func addFactory(ctx context.Context, tx *store.Tx, name string) (*factory.Current, error) {
	// This lock may follow a factory's, since whoever else holds it takes no other.
	if err := tx.LockName(ctx, allPauseLock); err != nil {
		return nil, err
	}
	row := &ent.Factory{ID: domain.FactoryID.New(), Name: name, CreatedAt: tx.Now}
	tx.Add(row)
	if err := inheritFollowers(ctx, tx, row); err != nil {
		return nil, err
	}
	return &factory.Current{Factory: row}, followAllPause(ctx, tx, row)
}
