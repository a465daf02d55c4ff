package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/graph/transport"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
)

// recheck refuses an operation whose caller was let in a while ago and has lost its access since.
// A socket outlasts its sign-in, and a client can hold back a request's body for as long as it likes.
type recheck struct{ *resolver }

func (recheck) ExtensionName() string { return "Recheck" }

func (recheck) Validate(graphql.ExecutableSchema) error { return nil }

func (r recheck) MutateOperationContext(ctx context.Context, _ *graphql.OperationContext) *gqlerror.Error {
	if err := r.Tokens.Recheck(ctx); err != nil {
		return transport.AsGraphQL(r.Public(ctx, err))
	}
	return nil
}

type tokenResolver struct{ *resolver }

func (r *resolver) Token() generated.TokenResolver { return tokenResolver{r} }

func (queryResolver) Me(ctx context.Context) (*access.Caller, error) {
	return new(access.From(ctx)), nil
}

func (r queryResolver) Tokens(ctx context.Context, first *int, after *string, last *int, before *string) (*model.TokenConnection, error) {
	managed, err := r.Engine.Tokens.Managed(ctx)
	if err != nil {
		return nil, err
	}
	return page(ctx, r.limits, managed, filter{}, window{domain.TokenID, first, after, last, before})
}

func (r mutationResolver) TokenCreate(ctx context.Context, input access.TokenRequest) (*model.TokenCreatePayload, error) {
	token, secret, err := r.Tokens.Create(ctx, input)
	return &model.TokenCreatePayload{Token: token, Secret: secret}, err
}

func (r mutationResolver) TokenRevoke(ctx context.Context, input model.TokenInput) (*model.TokenPayload, error) {
	done, err := r.Tokens.Revoke(ctx, input.TokenID, orZero(input.KeepDescendants))
	return &model.TokenPayload{Token: done.Token, Revoked: done.Revoked, Kept: done.Kept}, err
}

func (r tokenResolver) MakerID(ctx context.Context, token *ent.Token) (string, error) {
	return r.Tokens.MakerID(ctx, token)
}

func (r tokenResolver) Maker(ctx context.Context, token *ent.Token) (*ent.Token, error) {
	return r.Tokens.Maker(ctx, token)
}

func (r tokenResolver) Descendants(ctx context.Context, token *ent.Token) ([]*ent.Token, error) {
	return r.Tokens.Descendants(ctx, token)
}

func (r tokenResolver) UserName(ctx context.Context, token *ent.Token) (*string, error) {
	if token.UserID == "" {
		return nil, nil
	}
	person, err := r.Store.Read.User.Get(ctx, token.UserID)
	if err != nil {
		return nil, err
	}
	return &person.Name, nil
}

func (tokenResolver) IsSignIn(_ context.Context, token *ent.Token) (bool, error) {
	return token.SignIn != "", nil
}
