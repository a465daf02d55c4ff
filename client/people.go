package client

import (
	"context"
	"iter"
)

// UserAddInput is a person to add.
type UserAddInput struct {
	Name   string    `json:"name"`
	Role   TokenRole `json:"role"`
	Groups []string  `json:"groups,omitzero"`
	// Factories limits the person to some factories. Nil means all.
	Factories []string `json:"factories,omitzero"`
	// Email links the person to the first sign-in at the OpenID provider that has this address.
	Email string `json:"email,omitzero"`
	// WithoutToken makes no first token, for someone who will only sign in at the provider.
	WithoutToken bool `json:"withoutToken,omitzero"`
}

// UserChangeInput is a change to a person. What is zero stays as it is.
type UserChangeInput struct {
	UserID string    `json:"userId"`
	Name   string    `json:"name,omitzero"`
	Role   TokenRole `json:"role,omitzero"`
	// Groups replaces their groups. An empty list that is not nil leaves them in none.
	Groups    []string `json:"groups,omitzero"`
	Factories []string `json:"factories,omitzero"`
	// AllFactories lifts their limit to some factories.
	AllFactories bool `json:"allFactories,omitzero"`
	// Email replaces their address, even by "". Their next sign-in with it links them afresh.
	Email *string `json:"email,omitzero"`
}

// Users lists the people within the caller's factories, removed ones included.
func (c *Client) Users(ctx context.Context) iter.Seq2[User, error] {
	return pages(func(after string) ([]User, pagePlace, error) {
		reply, err := listUsers(ctx, c.api, after)
		return reply.Users.Nodes, reply.Users.PageInfo, err
	})
}

// AddUser adds a person, with a first token. Its secret cannot be read again.
func (c *Client) AddUser(ctx context.Context, input UserAddInput) (NewUser, error) {
	reply, err := userAdd(ctx, c.api, input)
	return reply.UserAdd, err
}

// ChangeUser changes a person. Their tokens follow at once.
func (c *Client) ChangeUser(ctx context.Context, input UserChangeInput) (User, error) {
	reply, err := userChange(ctx, c.api, input)
	return reply.UserChange.User, err
}

// RemoveUser ends a person's sign-ins, tokens, feeds, standing grants and unused approvals, and keeps them from signing in.
func (c *Client) RemoveUser(ctx context.Context, id string) (Removal, error) {
	reply, err := userRemove(ctx, c.api, id)
	return reply.UserRemove, err
}

// RestoreUser lets a removed person in again. Nothing that ended with their removal comes back.
func (c *Client) RestoreUser(ctx context.Context, id string) (User, error) {
	reply, err := userRestore(ctx, c.api, id)
	return reply.UserRestore.User, err
}

// CreateUserToken makes another first token, for a person who has none or has lost theirs.
func (c *Client) CreateUserToken(ctx context.Context, id string) (NewToken, error) {
	reply, err := userTokenCreate(ctx, c.api, id)
	return reply.UserTokenCreate, err
}
