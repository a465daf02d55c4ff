package graph

import (
	"context"

	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/access"
	"github.com/andon/andon/internal/ids"
)

func (queryResolver) Me(ctx context.Context) (*access.Caller, error) {
	return new(access.From(ctx)), nil
}

func (r queryResolver) Tokens(ctx context.Context, first *int, after *string, last *int, before *string) (*model.TokenConnection, error) {
	managed, err := r.Engine.Tokens.Managed(ctx)
	if err != nil {
		return nil, err
	}
	return page(ctx, r.limits, r.Store.Read.Token.Query(), oneOf(filter{}, idColumn, managed), window{ids.Token, first, after, last, before})
}

func (r mutationResolver) TokenCreate(ctx context.Context, input access.Grant) (*model.TokenCreatePayload, error) {
	token, secret, err := r.Tokens.Create(ctx, input)
	return &model.TokenCreatePayload{Token: token, Secret: secret}, err
}

func (r mutationResolver) TokenRevoke(ctx context.Context, input model.TokenInput) (*model.TokenPayload, error) {
	token, err := r.Tokens.Revoke(ctx, input.TokenID)
	return &model.TokenPayload{Token: token}, err
}
