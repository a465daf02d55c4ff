package access

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// Revocation is a revoked token, and what became of its live descendants: the tokens that it
// made, theirs, and so on. Each list has the oldest first.
type Revocation struct {
	Token         *ent.Token
	Revoked, Kept []*ent.Token
}

// Revoke ends a token and, unless they are to be kept, its [Tokens.Descendants]. Their sessions,
// streams and run credentials end with them. The token itself may have been revoked before.
func (t *Tokens) Revoke(ctx context.Context, id string, keepDescendants bool) (done Revocation, err error) {
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		row, err := store.One(ctx, tx, tx.Token.Query().Where(token.ID(id)))
		if err != nil {
			return err
		}
		if row == nil || !From(ctx).Manages(row) {
			return fault.Missing("token", id)
		}
		live, err := store.All(ctx, tx, liveTokens(tx.Client, tx.Now))
		if err != nil {
			return err
		}
		known, err := t.originsOf(ctx, tx.Client, live...)
		if err != nil {
			return err
		}
		done = Revocation{Token: row}
		if keepDescendants {
			done.Kept = known.descendants(id, live)
		} else {
			done.Revoked, done.Kept = known.reachOfRevocation(id, From(ctx), live)
		}
		kept := len(done.Kept)
		done.Kept = slices.DeleteFunc(done.Kept, func(row *ent.Token) bool { return !From(ctx).Manages(row) })

		if row.RevokedAt == nil {
			revoke(tx, row, store.Data{"descendantsRevoked": len(done.Revoked), "descendantsKept": kept})
		} else if len(done.Revoked) == 0 {
			return fault.New(fault.Conflict, "the token was already revoked")
		}
		ids := []string{id}
		for _, descendant := range done.Revoked {
			revoke(tx, descendant, store.Data{"revokedWith": id})
			ids = append(ids, descendant.ID)
		}
		return t.revoked(ctx, tx, ids)
	})
	return done, err
}

// revoked ends what else depends on some tokens.
func (t *Tokens) revoked(ctx context.Context, tx *store.Tx, ids []string) error {
	if t.OnRevoke == nil {
		return nil
	}
	for some := range slices.Chunk(ids, maxParameters) {
		if err := t.OnRevoke(ctx, tx, some); err != nil {
			return err
		}
	}
	return nil
}

// Descendants lists the live tokens that would end if the caller revoked this one, oldest first.
func (t *Tokens) Descendants(ctx context.Context, row *ent.Token) ([]*ent.Token, error) {
	if row.Role != domain.RoleOwner && row.UserID == "" { // No other makes tokens.
		return nil, nil
	}
	live, err := liveTokens(t.db.Read, t.db.Now()).All(ctx)
	if err != nil {
		return nil, err
	}
	known, err := t.originsOf(ctx, t.db.Read, live...)
	ending, _ := known.reachOfRevocation(row.ID, From(ctx), live)
	return ending, err
}

// reachOfRevocation divides a token's descendants. It spares a revoker that is among them, and all
// that the revoker made, so that an owner who retires an old token with its successor stays in.
// It also spares those that the revoker may not manage, as when their person has since been given more.
func (o origins) reachOfRevocation(id string, revoker Caller, live []*ent.Token) (ending, spared []*ent.Token) {
	all, own := o.descendants(id, live), map[string]bool{}
	if slices.ContainsFunc(all, func(row *ent.Token) bool { return row.ID == revoker.TokenID }) {
		own[revoker.TokenID] = true
		for _, row := range o.descendants(revoker.TokenID, all) {
			own[row.ID] = true
		}
	}
	for _, row := range all {
		if own[row.ID] || !revoker.Manages(row) {
			spared = append(spared, row)
		} else {
			ending = append(ending, row)
		}
	}
	return ending, spared
}

func liveTokens(db *ent.Client, now time.Time) *ent.TokenQuery {
	return db.Token.Query().Where(token.RevokedAtIsNil(), token.Or(token.ExpiresAtIsNil(), token.ExpiresAtGT(now))).Order(ent.Asc(token.FieldID))
}

func revoke(tx *store.Tx, row *ent.Token, why store.Data) {
	row.RevokedAt = new(tx.Now)
	tx.Record(row.ID, "token.revoked", why)
	tx.Wake(row.ID)
}
