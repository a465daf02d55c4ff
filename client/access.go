package client

import (
	"context"
	"iter"
	"time"
)

// TokenCreateInput is a token to make.
type TokenCreateInput struct {
	Name string    `json:"name"`
	Role TokenRole `json:"role"`
	// Factories limits the token to some factories. Nil means all.
	Factories []string  `json:"factories,omitzero"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
}

// RequireWorker refuses any token but a worker's. Call it where an agent could read the token,
// since with a person's it could approve its own actions.
func (c *Client) RequireWorker(ctx context.Context) error {
	me, err := c.Me(ctx)
	if err == nil && me.Role != TokenRoleWorker {
		return &Error{Code: CodeForbidden, Message: "an agent takes a worker token and no other, so that it can approve nothing; " +
			"make one with `andon token create NAME --role worker --factory FACTORY`"}
	}
	return err
}

// Me says who the caller is.
func (c *Client) Me(ctx context.Context) (Caller, error) {
	reply, err := getCaller(ctx, c.api)
	return reply.Me, err
}

// Tokens lists the tokens that the caller may manage, revoked ones included.
func (c *Client) Tokens(ctx context.Context) iter.Seq2[Token, error] {
	return pages(func(after string) ([]Token, pagePlace, error) {
		reply, err := listTokens(ctx, c.api, after)
		return reply.Tokens.Nodes, reply.Tokens.PageInfo, err
	})
}

// CreateToken makes a token. Its secret cannot be read again.
func (c *Client) CreateToken(ctx context.Context, input TokenCreateInput) (NewToken, error) {
	reply, err := tokenCreate(ctx, c.api, input)
	return reply.TokenCreate, err
}

// RevokeToken ends a token and its descendants: the tokens that it made, theirs, and so on.
// [Client.RevokeTokenWith] says which those were, and can keep them.
func (c *Client) RevokeToken(ctx context.Context, id string) (Token, error) {
	done, err := c.RevokeTokenWith(ctx, id, RevokeOptions{})
	return done.Token, err
}

// RevokeOptions adjusts a revocation.
type RevokeOptions struct {
	// KeepDescendants leaves working the tokens that the revoked one made, and theirs.
	KeepDescendants bool
}

// RevokeTokenWith ends a token and, by default, its descendants, with their sessions, subscriptions
// and run credentials. A caller that is a descendant keeps its own token and all that it made.
// Given a token that was revoked before, it ends the descendants that were kept then.
func (c *Client) RevokeTokenWith(ctx context.Context, id string, options RevokeOptions) (Revocation, error) {
	reply, err := tokenRevoke(ctx, c.api, id, options.KeepDescendants)
	return reply.TokenRevoke, err
}

// SignInLink signs one browser in to the dashboard.
type SignInLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// SignInLink makes a link that works once, and lets whoever follows it act as this client's token.
func (c *Client) SignInLink(ctx context.Context) (link SignInLink, err error) {
	err = c.api.post(ctx, "session/links", struct{}{}, &link)
	return link, err
}
