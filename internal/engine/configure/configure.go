// Package configure changes a factory: its definition, its memory notes and its pause. Live work follows
// each change in the same transaction, which holds the whole factory's lock, or refuses it. Only after a pause of
// every factory, which must be quick, does the work catch up later.
package configure

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// Service changes factories, and reads them through its registry.
type Service struct {
	*factory.Registry
	Store *store.Store
	Work  *work.Service
	// MaxBytes caps a new definition.
	MaxBytes int
	// FeedRetention is how long a subscriber can stay away and still resume.
	FeedRetention time.Duration
	// CheckProvider refuses a model whose provider the server does not have.
	CheckProvider func(model string) error
}

// change runs edit under the whole factory's lock. It passes nil if there is no such factory.
func (s *Service) change(ctx context.Context, name string, edit func(ctx context.Context, tx *store.Tx, current *factory.Current) error) error {
	if err := access.From(ctx).RequireFactory(name); err != nil {
		return err
	}
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Lock(ctx, store.Scope{Factory: name}); err != nil {
			return err
		}
		row, err := store.One(ctx, tx, tx.Factory.Query().Where(entfactory.Name(name)))
		if err != nil {
			return err
		}
		var current *factory.Current
		if row != nil {
			if current, err = s.Resolve(ctx, tx.Client, row); err != nil {
				return err
			}
		}
		return edit(ctx, tx, current)
	})
}

// changeExisting is change for a factory that must exist.
func (s *Service) changeExisting(ctx context.Context, name string, edit func(ctx context.Context, tx *store.Tx, current *factory.Current) error) error {
	return s.change(ctx, name, func(ctx context.Context, tx *store.Tx, current *factory.Current) error {
		if current == nil {
			return factory.ErrMissing(name)
		}
		return edit(ctx, tx, current)
	})
}

// SetNote gives a memory note a new version, unless its text is the same.
func (s *Service) SetNote(ctx context.Context, factoryName, name, text string, expectedVersion *int) (set *ent.Note, err error) {
	if err := definition.CheckName(name); err != nil {
		return nil, fault.New(fault.InvalidInput, "name: %v", err)
	}
	text = store.Storable(s.Store.Secrets.Text(text))
	err = s.changeExisting(ctx, factoryName, func(ctx context.Context, tx *store.Tx, current *factory.Current) error {
		if set, err = factory.LatestNote(ctx, tx.Client, factoryName, name); err != nil {
			return err
		}
		if err := store.ExpectVersion("the note "+name, set.Version, expectedVersion); err != nil || set.Text == text {
			return err
		}
		set = &ent.Note{
			ID: domain.NoteID.New(), Factory: factoryName, Name: name, Version: set.Version + 1, Text: text,
			Author: access.From(ctx).Name, CreatedAt: tx.Now,
		}
		tx.Add(set)
		tx.Record(current.ID, "memory.set", store.Data{"name": name, "version": set.Version, "textDigest": evidence.Digest(text)})
		return s.Work.FactoryChanged(ctx, tx, factory.Change{Before: current, After: current, Note: name})
	})
	return set, err
}
