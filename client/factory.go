package client

import (
	"context"
	"iter"
)

// FactoryApplyInput is a definition to apply.
type FactoryApplyInput struct {
	// Definition is the file, in YAML or JSON.
	Definition string `json:"definition"`
	// Name applies it under another name than its own, as a blueprint.
	Name string `json:"name,omitzero"`
	// Factory is the factory that is being edited. A file that names another is refused.
	Factory string `json:"factory,omitzero"`
	// ExpectedVersion must be the current version, if it is set. 0 expects no such factory.
	ExpectedVersion *int `json:"expectedVersion,omitzero"`
}

// FactoryDiffInput is a draft to compare with its factory's current version.
type FactoryDiffInput struct {
	// Definition is the file, in YAML or JSON.
	Definition string `json:"definition"`
	// Name compares it with another factory than its own.
	Name string `json:"name,omitzero"`
	// Factory is the factory that is being edited. A file that names another is refused.
	Factory string `json:"factory,omitzero"`
}

// FactoryRollbackInput is a version to return to.
type FactoryRollbackInput struct {
	Factory string `json:"factory"`
	Version int    `json:"version"`
	// ExpectedVersion must be the current version, if it is set.
	ExpectedVersion *int `json:"expectedVersion,omitzero"`
}

// Factory returns a factory with its definition and settings.
func (c *Client) Factory(ctx context.Context, name string) (FactoryDetail, error) {
	reply, err := getFactory(ctx, c.api, name)
	return found(reply.Factory, err, "factory", name)
}

// Factories lists every factory.
func (c *Client) Factories(ctx context.Context) iter.Seq2[Factory, error] {
	return pages(func(after string) ([]Factory, pagePlace, error) {
		reply, err := listFactories(ctx, c.api, after)
		return reply.Factories.Nodes, reply.Factories.PageInfo, err
	})
}

// FactoryBudget returns how much of each of a factory's caps is used, and its hold if one is reached.
func (c *Client) FactoryBudget(ctx context.Context, name string) (FactoryBudget, error) {
	reply, err := getFactoryBudget(ctx, c.api, name)
	return found(reply.Factory, err, "factory", name)
}

// FactoryVersions lists a factory's versions, oldest first.
func (c *Client) FactoryVersions(ctx context.Context, name string) iter.Seq2[FactoryVersion, error] {
	return largePages(func(first int, after string) ([]FactoryVersion, pagePlace, error) {
		reply, err := listVersions(ctx, c.api, name, first, after)
		owner, err := found(reply.Factory, err, "factory", name)
		return owner.Versions.Nodes, owner.Versions.PageInfo, err
	})
}

// DiffFactory checks a definition and lists what applying it would change.
func (c *Client) DiffFactory(ctx context.Context, input FactoryDiffInput) (FactoryDiff, error) {
	reply, err := factoryDiff(ctx, c.api, input)
	return reply.FactoryDiff, err
}

// ApplyFactory makes a definition the current version, unless it is the same file.
func (c *Client) ApplyFactory(ctx context.Context, input FactoryApplyInput) (Factory, error) {
	reply, err := factoryApply(ctx, c.api, input)
	return reply.FactoryApply.Factory, err
}

// RollbackFactory makes a new version that equals an old one.
func (c *Client) RollbackFactory(ctx context.Context, input FactoryRollbackInput) (Factory, error) {
	reply, err := factoryRollback(ctx, c.api, input)
	return reply.FactoryRollback.Factory, err
}

// PauseFactory stops all of a factory's work.
func (c *Client) PauseFactory(ctx context.Context, name string) (Factory, error) {
	reply, err := factoryPause(ctx, c.api, name)
	return reply.FactoryPause.Factory, err
}

// ResumeFactory ends a factory's own pause. While every factory is paused, it stays paused with them.
func (c *Client) ResumeFactory(ctx context.Context, name string) (Factory, error) {
	reply, err := factoryResume(ctx, c.api, name)
	return reply.FactoryResume.Factory, err
}
