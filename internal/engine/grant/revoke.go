package grant

import (
	"context"

	"github.com/andon/andon/ent"
	entgrant "github.com/andon/andon/ent/grant"
	"github.com/andon/andon/ent/predicate"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/store"
)

// Revoke ends a grant. Once it has returned, the grant gives no permit, and none that it gave can still be claimed.
func Revoke(ctx context.Context, db *store.Store, id string) (g *ent.Grant, err error) {
	err = db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		located, err := tx.Grant.Get(ctx, id)
		if err := access.Visible(ctx, "grant", id, located, err); err != nil {
			return err
		}
		if g, err = Lock(ctx, tx, located.Factory, id); err != nil {
			return err
		}
		if g.RevokedAt != nil {
			return fault.New(fault.Conflict, "the grant was already revoked")
		}
		revoke(ctx, tx, g, "PERSON")
		return nil
	})
	return g, err
}

// RevokeAfterRestore ends a factory's grants, any of which may have been revoked or used up in the stretch that the database has lost.
func RevokeAfterRestore(ctx context.Context, tx *store.Tx, factory string) error {
	return revokeAll(ctx, tx, entgrant.Factory(factory), "RESTORE")
}

// RevokeMadeBy ends the grants of tokens that are being revoked, so that a stolen one leaves nothing behind.
func RevokeMadeBy(ctx context.Context, tx *store.Tx, tokenIDs []string) error {
	return revokeAll(ctx, tx, entgrant.GranterIDIn(tokenIDs...), "TOKEN_REVOKED")
}

// revokeAll includes those that are used up, since a permit that one gave may not have been claimed yet.
func revokeAll(ctx context.Context, tx *store.Tx, which predicate.Grant, cause string) error {
	found, err := tx.Grant.Query().Where(which, entgrant.ExpiresAtGT(tx.Now), entgrant.RevokedAtIsNil()).
		Order(ent.Asc(entgrant.FieldID)).Select(entgrant.FieldFactory).All(ctx)
	for _, located := range found {
		g, err := Lock(ctx, tx, located.Factory, located.ID)
		if err != nil {
			return err
		}
		if g.RevokedAt == nil {
			revoke(ctx, tx, g, cause)
		}
	}
	return err
}

func revoke(ctx context.Context, tx *store.Tx, g *ent.Grant, cause string) {
	g.RevokedAt, g.RevokedBy = new(tx.Now), access.From(ctx).Name
	tx.Record(g.ID, "grant.revoked", store.Data{"cause": cause, "revokedBy": g.RevokedBy, "uses": g.Uses})
}
