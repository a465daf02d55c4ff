// Package factory keeps the versions of each definition, and the memory notes beside them.
package factory

import (
	"context"
	"fmt"
	"math"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// Current is a factory with its current definition.
type Current struct {
	*ent.Factory
	Definition *definition.Factory
	// InstructionVersions counts the changes to each agent's instructions.
	InstructionVersions map[string]int
}

// FactoryName lets a factory stand wherever a row that belongs to one can.
func (c *Current) FactoryName() string { return c.Name }

// Change is something that the factory's live work must follow.
type Change struct {
	Before, After *Current
	// Note is the name of the memory note that changed, if one did.
	Note string
}

// Follower is told of each change in its transaction, which holds the whole factory's lock.
// Its error refuses the change.
type Follower interface {
	FactoryChanged(ctx context.Context, tx *store.Tx, change Change) error
}

// Registry reads and changes factories.
type Registry struct {
	// Follower is wired once, before the first change.
	Follower Follower

	db       *store.Store
	maxBytes int

	parsed *lru.Cache[string, parsedVersion] // by ID, which a version that was rolled back never shares
}

const parsedVersions = 1024

type parsedVersion struct {
	*ent.FactoryVersion
	definition *definition.Factory
}

// NewRegistry returns the factories in db. maxBytes caps a new definition.
func NewRegistry(db *store.Store, maxBytes int) *Registry {
	parsed, _ := lru.New[string, parsedVersion](parsedVersions) // It fails only for a size below 1.
	return &Registry{db: db, maxBytes: maxBytes, parsed: parsed}
}

// Get returns a factory that the caller named.
func (r *Registry) Get(ctx context.Context, client *ent.Client, name string) (*Current, error) {
	if err := access.From(ctx).RequireFactory(name); err != nil {
		return nil, err
	}
	found, err := r.Find(ctx, client, name)
	if err == nil && found[name] == nil {
		err = errMissing(name)
	}
	return found[name], err
}

// Locked is [Registry.Get] within a transaction that has the factory's lock, shared or not.
func (r *Registry) Locked(ctx context.Context, tx *store.Tx, name string) (*Current, error) {
	for _, row := range store.Held[*ent.Factory](tx) {
		if row.Name == name && access.From(ctx).Reaches(name) {
			return r.Resolve(ctx, tx.Client, row)
		}
	}
	return r.Get(ctx, tx.Client, name)
}

func errMissing(name string) error {
	return fault.New(fault.NotFound, "there is no factory %.80q; apply its definition first", name)
}

// Find returns those of the named factories that exist, whoever the caller is.
func (r *Registry) Find(ctx context.Context, client *ent.Client, names ...string) (map[string]*Current, error) {
	rows, err := client.Factory.Query().Where(entfactory.NameIn(names...)).All(ctx)
	if err != nil {
		return nil, err
	}
	found := make(map[string]*Current, len(rows))
	for _, row := range rows {
		if found[row.Name], err = r.Resolve(ctx, client, row); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Resolve joins a factory's row to its definition, which is parsed once for each version.
func (r *Registry) Resolve(ctx context.Context, client *ent.Client, row *ent.Factory) (*Current, error) {
	version, ok := r.parsed.Get(row.VersionID)
	if !ok {
		var err error
		if version.FactoryVersion, err = client.FactoryVersion.Get(ctx, row.VersionID); err != nil {
			return nil, err
		}
		if version.definition, err = parseStored(version.FactoryVersion); err != nil {
			return nil, err
		}
		r.parsed.Add(row.VersionID, version)
	}
	return &Current{Factory: row, Definition: version.definition, InstructionVersions: version.InstructionVersions}, nil
}

// At returns a factory as it was at an earlier version.
func (r *Registry) At(ctx context.Context, client *ent.Client, current *Current, version int) (*Current, error) {
	id, err := client.FactoryVersion.Query().Where(factoryversion.Factory(current.Name), factoryversion.Version(version)).OnlyID(ctx)
	if err != nil {
		return nil, err
	}
	then := *current.Factory
	then.Version, then.VersionID = version, id
	return r.Resolve(ctx, client, &then)
}

// parseStored ignores today's cap on size: the version was within the cap of its day.
func parseStored(version *ent.FactoryVersion) (*definition.Factory, error) {
	parsed, err := definition.ParseStored([]byte(version.Definition), math.MaxInt32)
	if err != nil {
		//nolint:errorlint // The fault is ours, and must not reach the caller as theirs.
		return nil, fmt.Errorf("stored version %d of %s does not parse: %v", version.Version, version.Factory, err)
	}
	return parsed, nil
}

// change runs edit under the whole factory's lock. It passes nil if there is no such factory.
func (r *Registry) change(ctx context.Context, name string, edit func(ctx context.Context, tx *store.Tx, current *Current) error) error {
	if err := access.From(ctx).RequireFactory(name); err != nil {
		return err
	}
	return r.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Lock(ctx, store.Scope{Factory: name}); err != nil {
			return err
		}
		row, err := store.One(ctx, tx, tx.Factory.Query().Where(entfactory.Name(name)))
		if err != nil {
			return err
		}
		var current *Current
		if row != nil {
			if current, err = r.Resolve(ctx, tx.Client, row); err != nil {
				return err
			}
		}
		return edit(ctx, tx, current)
	})
}

// changeExisting is change for a factory that must exist.
func (r *Registry) changeExisting(ctx context.Context, name string, edit func(ctx context.Context, tx *store.Tx, current *Current) error) error {
	return r.change(ctx, name, func(ctx context.Context, tx *store.Tx, current *Current) error {
		if current == nil {
			return errMissing(name)
		}
		return edit(ctx, tx, current)
	})
}

// SetPaused stops or resumes all of a factory's work.
func (r *Registry) SetPaused(ctx context.Context, name string, paused bool) error {
	fact, already := "factory.resumed", "the factory is not paused"
	if paused {
		fact, already = "factory.paused", "the factory is already paused"
	}
	return r.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *Current) error {
		if current.Paused == paused {
			return fault.New(fault.Conflict, "%s", already)
		}
		current.Paused = paused
		tx.Record(current.ID, fact, nil)
		return r.Follower.FactoryChanged(ctx, tx, Change{Before: current, After: current})
	})
}
