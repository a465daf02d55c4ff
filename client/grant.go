package client

import (
	"context"
	"iter"
	"time"
)

// GrantOfferInput asks what standing grant a run's held call would make.
type GrantOfferInput struct {
	RunID string     `json:"runId"`
	Scope GrantScope `json:"scope"`
	// Narrow covers only the call's own arguments or files.
	Narrow bool `json:"narrow,omitzero"`
}

// GrantCreateInput confirms an offer. Its first three fields are as they were for that.
type GrantCreateInput struct {
	RunID  string     `json:"runId"`
	Scope  GrantScope `json:"scope"`
	Narrow bool       `json:"narrow,omitzero"`
	// Code is the offer's.
	Code string `json:"code"`
	// ExpiresAt is a day from now if it is zero.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// MaxUses limits its permits, besides that of the held call. Zero means any number.
	MaxUses int `json:"maxUses,omitzero"`
}

// GrantFilter narrows a list of standing grants.
type GrantFilter struct {
	Factory string `json:"factory,omitzero"`
	// Standing leaves out those that are revoked, used up, expired or ended.
	Standing bool `json:"standing,omitzero"`
}

// OfferGrant proposes a standing grant for calls like the one that a run holds. It changes nothing.
func (c *Client) OfferGrant(ctx context.Context, input GrantOfferInput) (GrantOffer, error) {
	reply, err := getGrantOffer(ctx, c.api, input)
	return reply.GrantOffer, err
}

// CreateGrant approves a run's held call, allows like calls, and resumes the runs that wait with one.
func (c *Client) CreateGrant(ctx context.Context, input GrantCreateInput) (NewGrant, error) {
	reply, err := grantCreate(ctx, c.api, input)
	return reply.GrantCreate, err
}

// Grants lists standing grants, oldest first.
func (c *Client) Grants(ctx context.Context, filter GrantFilter) iter.Seq2[Grant, error] {
	return pages(func(after string) ([]Grant, pagePlace, error) {
		reply, err := listGrants(ctx, c.api, filter, after)
		return reply.Grants.Nodes, reply.Grants.PageInfo, err
	})
}

// RevokeGrant ends a standing grant. Once it returns, the grant gives no permit, and none that it gave can be claimed.
func (c *Client) RevokeGrant(ctx context.Context, id string) (Grant, error) {
	reply, err := grantRevoke(ctx, c.api, id)
	return reply.GrantRevoke.Grant, err
}
