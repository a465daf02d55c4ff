package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
)

func (r runResolver) Catalog(ctx context.Context, run *ent.Run) ([]*model.CatalogAction, error) {
	listings, err := r.Gate.Catalog(ctx, run)
	actions := make([]*model.CatalogAction, len(listings))
	for i, listing := range listings {
		actions[i] = &model.CatalogAction{Name: listing.Name, Effect: listing.Effect, Arguments: listing.Schema()}
	}
	return actions, err
}
