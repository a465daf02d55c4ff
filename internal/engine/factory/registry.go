// Package factory reads the versions of each definition, and the memory notes beside them.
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

// Registry reads factories. The package configure changes them.
type Registry struct {
	parsed *lru.Cache[string, parsedVersion] // by ID, which a version that was rolled back never shares
}

const parsedVersions = 1024

type parsedVersion struct {
	*ent.FactoryVersion
	definition *definition.Factory
}

// NewRegistry returns a registry that has parsed nothing yet.
func NewRegistry() *Registry {
	parsed, _ := lru.New[string, parsedVersion](parsedVersions) // It fails only for a size below 1.
	return &Registry{parsed: parsed}
}

// Get returns a factory that the caller named.
func (r *Registry) Get(ctx context.Context, client *ent.Client, name string) (*Current, error) {
	if err := access.From(ctx).RequireFactory(name); err != nil {
		return nil, err
	}
	found, err := r.Find(ctx, client, name)
	if err == nil && found[name] == nil {
		err = ErrMissing(name)
	}
	return found[name], err
}

// Locked is [Registry.Get] within a transaction that has the factory's lock, shared or not.
func (r *Registry) Locked(ctx context.Context, tx *store.Tx, name string) (*Current, error) {
	for _, row := range store.Loaded[*ent.Factory](tx) {
		if row.Name == name && access.From(ctx).Reaches(name) {
			return r.Resolve(ctx, tx.Client, row)
		}
	}
	return r.Get(ctx, tx.Client, name)
}

// Lock locks the whole of a factory that exists, whoever the caller is, and loads its row to be changed.
func Lock(ctx context.Context, tx *store.Tx, name string) (*ent.Factory, error) {
	if err := tx.Lock(ctx, store.Scope{Factory: name}); err != nil {
		return nil, err
	}
	row, err := store.One(ctx, tx, tx.Factory.Query().Where(entfactory.Name(name)))
	if row == nil && err == nil {
		err = ErrMissing(name)
	}
	return row, err
}

// ErrMissing refuses a name that no factory has.
func ErrMissing(name string) error {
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
		if version.definition, err = ParseStored(version.FactoryVersion); err != nil {
			return nil, err
		}
		r.parsed.Add(row.VersionID, version)
	}
	return &Current{Factory: row, Definition: version.definition, InstructionVersions: version.InstructionVersions}, nil
}

// Remember saves parsing a new version again. It does no harm if the version is never committed.
func (r *Registry) Remember(version *ent.FactoryVersion, parsed *definition.Factory) {
	r.parsed.Add(version.ID, parsedVersion{FactoryVersion: version, definition: parsed})
}

// Known is [Registry.Resolve] with no query. It returns nil if the version has not been parsed lately.
func (r *Registry) Known(row *ent.Factory) *Current {
	version, ok := r.parsed.Get(row.VersionID)
	if !ok {
		return nil
	}
	return &Current{Factory: row, Definition: version.definition, InstructionVersions: version.InstructionVersions}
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

// ParseStored ignores today's cap on size: the version was within the cap of its day.
func ParseStored(version *ent.FactoryVersion) (*definition.Factory, error) {
	parsed, err := definition.ParseStored([]byte(version.Definition), math.MaxInt32)
	if err != nil {
		//nolint:errorlint // The fault is ours, and must not reach the caller as theirs.
		return nil, fmt.Errorf("stored version %d of %s does not parse: %v", version.Version, version.Factory, err)
	}
	return parsed, nil
}
