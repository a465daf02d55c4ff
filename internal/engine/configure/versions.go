package configure

import (
	"context"
	"maps"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/factoryversion"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
)

// Draft is a definition that has not been applied.
type Draft struct {
	Source string
	// Stored is set if Source has been accepted before, perhaps by a release that doubted fewer values.
	Stored bool
	// Name, if set, replaces the name in Source, which then serves as a blueprint.
	Name string
	// Factory, if set, is the factory that is being edited, which the draft must not rename.
	Factory string
}

// Parse checks a draft.
func (s *Service) Parse(draft Draft) (*definition.Factory, error) {
	parse := definition.Parse
	if draft.Stored {
		parse = definition.ParseStored
	}
	// Parsing before renaming keeps each fault at the line where its author sees it.
	parsed, err := parse([]byte(draft.Source), s.MaxBytes)
	if err == nil && draft.Name != "" && draft.Name != parsed.Name {
		parsed, err = s.edited(parsed, definition.Set(draft.Name, "name"))
	}
	if err == nil && draft.Factory != "" {
		err = parsed.RequireName(draft.Factory)
	}
	return parsed, err
}

func (s *Service) edited(base *definition.Factory, settings ...definition.Setting) (*definition.Factory, error) {
	source, err := definition.Edit(base.Source, settings...)
	if err != nil {
		return nil, err
	}
	return definition.ParseStored([]byte(source), s.MaxBytes)
}

// Apply makes a draft the current version of the factory that it names, and returns that name.
// If expectedVersion is set it must be the current version, or 0 for a new factory.
func (s *Service) Apply(ctx context.Context, draft Draft, expectedVersion *int) (string, error) {
	parsed, err := s.Parse(draft)
	if err != nil {
		return "", err
	}
	return parsed.Name, s.change(ctx, parsed.Name, func(ctx context.Context, tx *store.Tx, current *factory.Current) (err error) {
		if current == nil {
			if current, err = addFactory(ctx, tx, parsed.Name); err != nil {
				return err
			}
		}
		if err := expectVersion(current, expectedVersion); err != nil {
			return err
		}
		return s.advance(ctx, tx, current, parsed)
	})
}

// expectVersion speaks of versions only where both sides have one. Version 0 stands for no factory.
func expectVersion(current *factory.Current, expected *int) error {
	switch {
	case expected == nil || *expected == current.Version:
		return nil
	case *expected == 0:
		return fault.New(fault.Conflict, "a factory named %q exists already; give this one another name", current.Name)
	case current.Version == 0:
		return fault.New(fault.Conflict, "there is no factory %q, so it is not at version %d", current.Name, *expected)
	default:
		return store.ExpectVersion(current.Name, current.Version, expected)
	}
}

// Edit changes settings in the current definition, which must be at expectedVersion.
func (s *Service) Edit(ctx context.Context, name string, expectedVersion int, settings ...definition.Setting) error {
	return s.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *factory.Current) error {
		if err := store.ExpectVersion(name, current.Version, &expectedVersion); err != nil {
			return err
		}
		parsed, err := s.edited(current.Definition, settings...)
		// Settings that change nothing can still indent the file afresh, or spell out a default.
		if err != nil || parsed.Digest() == current.Definition.Digest() {
			return err
		}
		return s.advance(ctx, tx, current, parsed)
	})
}

// Rollback makes a new version that equals an old one.
func (s *Service) Rollback(ctx context.Context, name string, version int, expectedVersion *int) error {
	return s.changeExisting(ctx, name, func(ctx context.Context, tx *store.Tx, current *factory.Current) error {
		if err := store.ExpectVersion(name, current.Version, expectedVersion); err != nil {
			return err
		}
		if version < 1 || version > current.Version {
			return fault.New(fault.NotFound, "%s has no version %d; its versions run from 1 to %d", name, version, current.Version)
		}
		parsed, err := storedVersion(ctx, tx.Client, name, version)
		if err != nil {
			return err
		}
		return s.advance(ctx, tx, current, parsed)
	})
}

func storedVersion(ctx context.Context, client *ent.Client, name string, version int) (*definition.Factory, error) {
	row, err := client.FactoryVersion.Query().Where(factoryversion.Factory(name), factoryversion.Version(version)).Only(ctx)
	if err != nil {
		return nil, err
	}
	return factory.ParseStored(row)
}

// advance makes next the current version, unless it is the same file. A change of comments or layout
// makes a version too, so that it is kept and guarded like any other, but live work has nothing to follow.
func (s *Service) advance(ctx context.Context, tx *store.Tx, current *factory.Current, next *definition.Factory) error {
	if current.Definition != nil && current.Definition.SameText(next) {
		return nil
	}
	version := &ent.FactoryVersion{
		ID: domain.VersionID.New(), Factory: next.Name, Version: current.Version + 1, Definition: next.Source,
		InstructionVersions: instructionVersions(current, next), Author: access.From(ctx).Name, CreatedAt: tx.Now,
	}
	tx.Add(version)
	s.Remember(version, next)
	current.Version, current.VersionID = version.Version, version.ID
	if soon := tx.Now.Add(next.Scan.Every); current.Definition == nil || soon.Before(current.ScanDueAt) {
		current.ScanDueAt = soon
	}
	tx.Record(current.ID, "definition.applied", store.Data{"factory": next.Name, "version": version.Version, "digest": next.Digest()})
	if current.Definition != nil && current.Definition.Digest() == next.Digest() {
		return nil
	}
	after := &factory.Current{Factory: current.Factory, Definition: next, InstructionVersions: version.InstructionVersions}
	change := factory.Change{Before: current, After: after}
	if err := work.FollowBudget(ctx, tx, change); err != nil || current.Definition == nil {
		return err
	}
	return s.Work.FactoryChanged(ctx, tx, change)
}

// instructionVersions keeps the counts of removed agents, so that a number never means two texts.
func instructionVersions(current *factory.Current, next *definition.Factory) map[string]int {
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

// Difference is what applying a draft would change.
type Difference struct {
	// Changes are those of meaning.
	Changes     []definition.Change
	TextChanged bool
	// Warnings refuse nothing, since a file may be applied before the server is given its providers.
	Warnings []string
}

// Diff compares a draft with its factory's current version.
func (s *Service) Diff(ctx context.Context, draft Draft) (Difference, error) {
	parsed, err := s.Parse(draft)
	if err != nil {
		return Difference{}, err
	}
	var before *definition.Factory
	if current, err := s.Get(ctx, s.Store.Read, parsed.Name); err == nil {
		before = current.Definition
	} else if !fault.Is(err, fault.NotFound) {
		return Difference{}, err
	}
	difference := Difference{Changes: definition.Diff(before, parsed), TextChanged: before == nil || !parsed.SameText(before)}
	for _, doubt := range parsed.CheckModels(s.CheckProvider) {
		difference.Warnings = append(difference.Warnings, doubt.String())
	}
	return difference, nil
}

// Changes lists how a version differs from the one before it.
func (s *Service) Changes(ctx context.Context, version *ent.FactoryVersion) ([]definition.Change, error) {
	after, err := factory.ParseStored(version)
	if err != nil {
		return nil, err
	}
	var before *definition.Factory
	if version.Version > 1 {
		if before, err = storedVersion(ctx, s.Store.Read, version.Factory, version.Version-1); err != nil {
			return nil, err
		}
	}
	return definition.Diff(before, after), nil
}
