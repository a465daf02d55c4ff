package invariant

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
)

// checkUsers verifies the chains of people, and that none who was removed holds a token.
func (c *checker) checkUsers(ctx context.Context) error {
	return each(ctx, c.db.User.Query, everything, func(user *ent.User) error {
		events, err := c.readChain(ctx, user)
		if err != nil {
			return err
		}
		if present := countOf(events, "user.added") > countOf(events, "user.removed"); present != (user.RemovedAt == nil) {
			c.failf(EvidenceHolds, user.ID, "was not added or removed as its chain says")
		}
		if user.RemovedAt == nil {
			return nil
		}
		holds, err := c.db.Token.Query().Where(token.UserID(user.ID), token.RevokedAtIsNil(), token.Or(token.ExpiresAtIsNil(), token.ExpiresAtGT(*user.RemovedAt))).Exist(ctx)
		if holds {
			c.failf(EvidenceHolds, user.ID, "kept a token after being removed")
		}
		return err
	})
}
