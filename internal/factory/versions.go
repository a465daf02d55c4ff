package factory

import (
	"context"
	"maps"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/store"
)

// Draft is a definition that has not been applied.
type Draft struct {
	Source string
	// Name, if set, replaces the name in Source, which then serves as a blueprint.
	Name string
}

// Parse checks a draft.
func (r *Registry) Parse(draft Draft) (*definition.Factory, error) {
	// Parsing before renaming keeps each fault at the line where its author sees it.
	parsed, err := definition.Parse([]byte(draft.Source), r.maxBytes)
	if err != nil || draft.Name == "" || draft.Name == parsed.Name {
		return parsed, err
	}
	return r.edited(parsed, definition.Set(draft.Name, "name"))
}

func (r *Registry) edited(base *definition.Factory, settings ...definition.Setting) (*definition.Factory, error) {
	source, err := definition.Edit(base.Source, settings...)
	if err != nil {
		return nil, err
	}
	return definition.Parse([]byte(source), r.maxBytes)
}

// Apply makes a draft the current version of the factory that it names, and returns that name.
// If expectedVersion is set it must be the current version, or 0 for a new factory.
func (r *Registry) Apply(ctx context.Context, draft Draft, expectedVersion *int) (string, error) {
	parsed, err := r.Parse(draft)
	if err != nil {
		return "", err
	}
	return parsed.Name, r.change(ctx, parsed.Name, func(ctx context.Context, tx *store.Tx, current *Current) error {
		if current == nil {
			current = &Current{Factory: &ent.Factory{ID: ids.Factory.New(), Name: parsed.Name, CreatedAt: tx.Now}}
			tx.Add(current.Factory)
		}
		if expectedVersion != nil && *expectedVersion != current.Version {
			return errOutOfDate(current, *expectedVersion)
		}
		return r.advance(ctx, tx, current, parsed)
	})
}

// Edit changes settings in the current definition, which must be at expectedVersion.
func (r *Registry) Edit(ctx context.Context, name string, expectedVersion int, settings ...definition.Setting) error {
	return r.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *Current) error {
		if expectedVersion != current.Version {
			return errOutOfDate(current, expectedVersion)
		}
		parsed, err := r.edited(current.Definition, settings...)
		if err != nil {
			return err
		}
		return r.advance(ctx, tx, current, parsed)
	})
}

func errOutOfDate(current *Current, expected int) error {
	return fault.New(fault.Conflict, "%s is at version %d, not %d; read it again and redo your change", current.Name, current.Version, expected)
}

// Rollback makes a new version that equals an old one.
func (r *Registry) Rollback(ctx context.Context, name string, version int) error {
	return r.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *Current) error {
		if version < 1 || version > current.Version {
			return fault.New(fault.NotFound, "%s has no version %d; its versions run from 1 to %d", name, version, current.Version)
		}
		parsed, err := storedVersion(ctx, tx.Client, name, version)
		if err != nil {
			return err
		}
		return r.advance(ctx, tx, current, parsed)
	})
}

func storedVersion(ctx context.Context, client *ent.Client, name string, version int) (*definition.Factory, error) {
	row, err := client.FactoryVersion.Query().Where(factoryversion.Factory(name), factoryversion.Version(version)).Only(ctx)
	if err != nil {
		return nil, err
	}
	return parseStored(row)
}

// advance makes next the current version, unless it means the same as the current one.
func (r *Registry) advance(ctx context.Context, tx *store.Tx, current *Current, next *definition.Factory) error {
	digest := next.Digest()
	if current.Definition != nil && current.Definition.Digest() == digest {
		return nil
	}
	version := &ent.FactoryVersion{
		ID: ids.Version.New(), Factory: next.Name, Version: current.Version + 1, Definition: next.Source,
		InstructionVersions: instructionVersions(current, next), Author: access.From(ctx).Name, CreatedAt: tx.Now,
	}
	tx.Add(version)
	current.Version, current.VersionID = version.Version, version.ID
	if soon := tx.Now.Add(next.Scan.Every); current.Definition == nil || soon.Before(current.ScanDueAt) {
		current.ScanDueAt = soon
	}
	tx.Record(current.ID, "definition.applied", store.Data{"factory": next.Name, "version": version.Version, "digest": digest})
	if current.Definition == nil {
		return nil
	}
	after := &Current{Factory: current.Factory, Definition: next, InstructionVersions: version.InstructionVersions}
	return r.Follower.FactoryChanged(ctx, tx, Change{Before: current, After: after})
}

// instructionVersions keeps the counts of removed agents, so that a number never means two texts.
func instructionVersions(current *Current, next *definition.Factory) map[string]int {
	versions := map[string]int{}
	maps.Copy(versions, current.InstructionVersions)
	for name, agent := range next.Agents {
		var before *definition.Agent
		if current.Definition != nil {
			before = current.Definition.Agents[name]
		}
		if before == nil || before.Instructions != agent.Instructions {
			versions[name]++
		}
	}
	return versions
}

// Diff lists what applying a draft would change.
func (r *Registry) Diff(ctx context.Context, draft Draft) ([]definition.Change, error) {
	parsed, err := r.Parse(draft)
	if err != nil {
		return nil, err
	}
	current, err := r.Get(ctx, r.db.Read, parsed.Name)
	if fault.Is(err, fault.NotFound) {
		return definition.Diff(nil, parsed), nil
	} else if err != nil {
		return nil, err
	}
	return definition.Diff(current.Definition, parsed), nil
}

// Changes lists how a version differs from the one before it.
func (r *Registry) Changes(ctx context.Context, version *ent.FactoryVersion) ([]definition.Change, error) {
	after, err := parseStored(version)
	if err != nil {
		return nil, err
	}
	var before *definition.Factory
	if version.Version > 1 {
		if before, err = storedVersion(ctx, r.db.Read, version.Factory, version.Version-1); err != nil {
			return nil, err
		}
	}
	return definition.Diff(before, after), nil
}
