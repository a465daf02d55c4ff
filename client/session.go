package client

import (
	"context"
	"time"
)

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
