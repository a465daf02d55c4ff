package client

import (
	"context"
	"iter"
)

// InboxFilter narrows the inbox. Its zero value matches all.
type InboxFilter struct {
	Factory string      `json:"factory,omitzero"`
	Kind    []InboxKind `json:"kind,omitzero"`
}

// Inbox lists everything that waits for a person, oldest first.
func (c *Client) Inbox(ctx context.Context, filter InboxFilter) iter.Seq2[InboxEntry, error] {
	return largePages(func(first int, after string) ([]InboxEntry, pagePlace, error) {
		reply, err := listInbox(ctx, c.api, filter, first, after)
		return reply.Inbox.Nodes, reply.Inbox.PageInfo, err
	})
}
