package graph

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

type (
	userResolver        struct{ *resolver }
	signedEventResolver struct{}
)

func (r *resolver) User() generated.UserResolver { return userResolver{r} }

func (*resolver) SignedEvent() generated.SignedEventResolver { return signedEventResolver{} }

func (r queryResolver) Users(ctx context.Context, first *int, after *string, last *int, before *string) (*model.UserConnection, error) {
	overseen, err := r.Engine.Tokens.Overseen(ctx)
	if err != nil {
		return nil, err
	}
	return page(ctx, r.limits, overseen, filter{}, window{domain.UserID, first, after, last, before})
}

func (r mutationResolver) UserAdd(ctx context.Context, input access.UserRequest) (*access.NewUser, error) {
	added, err := r.Tokens.AddUser(ctx, input)
	return &added, err
}

func (r mutationResolver) UserChange(ctx context.Context, input access.UserChange) (*model.UserPayload, error) {
	user, err := r.Tokens.ChangeUser(ctx, input)
	return &model.UserPayload{User: user}, err
}

func (r mutationResolver) UserRemove(ctx context.Context, input model.UserInput) (*access.Removal, error) {
	done, err := r.Tokens.RemoveUser(ctx, input.UserID)
	return &done, err
}

func (r mutationResolver) UserRestore(ctx context.Context, input model.UserInput) (*model.UserPayload, error) {
	user, err := r.Tokens.RestoreUser(ctx, input.UserID)
	return &model.UserPayload{User: user}, err
}

func (r mutationResolver) UserTokenCreate(ctx context.Context, input model.UserInput) (*model.TokenCreatePayload, error) {
	token, secret, err := r.Tokens.GiveToken(ctx, input.UserID)
	return &model.TokenCreatePayload{Token: token, Secret: secret}, err
}

func (userResolver) Linked(_ context.Context, user *ent.User) (bool, error) {
	return user.IssuerSubject != "", nil
}

func (r userResolver) Tokens(ctx context.Context, user *ent.User) ([]*ent.Token, error) {
	return r.Engine.Tokens.TokensOf(ctx, user)
}

func (signedEventResolver) Jws(_ context.Context, row *ent.Event) (string, error) {
	return string(row.Jws), nil
}

func (signedEventResolver) Person(_ context.Context, row *ent.Event) (*chain.Person, error) {
	signed, err := evidence.ReadStored(string(row.Jws))
	return personOf(signed), err
}

// EditedBy reads the evidence, which is the only record of an edit's author.
func (r cardResolver) EditedBy(ctx context.Context, card *ent.Card) (*chain.Person, error) {
	edits, err := r.Store.Read.Event.Query().Where(event.Subject(card.PieceID), event.Type("card.edited")).Order(ent.Desc(event.FieldSeq)).All(ctx)
	for _, edit := range edits {
		if signed, err := evidence.ReadStored(string(edit.Jws)); err != nil || signed.Data.Text("cardId") == card.ID {
			return personOf(signed), err
		}
	}
	return nil, err
}

func personOf(signed chain.Event[chain.Fields]) *chain.Person {
	if signed.Person.Name == "" {
		return nil
	}
	return &signed.Person
}
