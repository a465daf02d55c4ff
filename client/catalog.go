package client

import (
	"context"
	"slices"
)

// Catalog is the actions that a run may propose, by name.
type Catalog []CatalogAction

// Lists reports whether the catalog has the action, by name or through "*".
func (c Catalog) Lists(action string) bool {
	return slices.ContainsFunc(c, func(listed CatalogAction) bool { return listed.Name == action || listed.Name == "*" })
}

// Catalog returns the actions that a run may propose. The run's credential may read it.
func (c *Client) Catalog(ctx context.Context, runID string) (Catalog, error) {
	reply, err := getCatalog(ctx, c.api, runID)
	run, err := found(reply.Run, err, "run", runID)
	return run.Catalog, err
}
