package access

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent/grant"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/storage/store"
)

const (
	day = 24 * time.Hour
	// signInRetention is how long an ended sign-in is still told apart from a token that is unknown.
	signInRetention = 30 * day
)

// PruneSignIns forgets the sign-ins that ended long ago. Their signed events stay.
func (t *Tokens) PruneSignIns(ctx context.Context) error {
	// A whole day's go together, and are looked at once, since the runs have no index of their holders.
	before := t.db.Now().Add(-signInRetention).Truncate(day)
	if t.prunedBefore.Load() == before.Unix() {
		return nil
	}
	err := t.pruneBefore(ctx, before)
	if err == nil {
		t.prunedBefore.Store(before.Unix())
	}
	return err
}

func (t *Tokens) pruneBefore(ctx context.Context, before time.Time) error {
	ended, err := t.db.Read.Token.Query().
		Where(store.NotEmpty(token.FieldSignIn), token.Or(token.RevokedAtLT(before), token.ExpiresAtLT(before))).IDs(ctx)
	if len(ended) == 0 {
		return err
	}
	known, err := t.readOrigins(ctx, t.db.Read)
	if err != nil {
		return err
	}
	// Revoking one that made a token must go on ending that token.
	makers := map[string]bool{}
	for _, origin := range known {
		makers[origin.maker] = true
	}
	for some := range slices.Chunk(slices.DeleteFunc(ended, func(id string) bool { return makers[id] }), maxParameters) {
		if err := t.forget(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// forget deletes ended sign-ins, but for those that something depends on: a person's standing grants
// are found by their tokens, and a run's credential is refused by the row of its holder.
func (t *Tokens) forget(ctx context.Context, ids []string) error {
	granters, err := t.db.Read.Grant.Query().Where(grant.GranterIDIn(ids...)).Unique(true).Select(grant.FieldGranterID).Strings(ctx)
	if err != nil {
		return err
	}
	if ids = without(ids, granters); len(ids) == 0 {
		return nil
	}
	holders, err := t.db.Read.Run.Query().Where(run.HolderIDIn(ids...)).Unique(true).Select(run.FieldHolderID).Strings(ctx)
	if err != nil {
		return err
	}
	return t.db.Update(AsSystem(ctx), func(ctx context.Context, tx *store.Tx) error {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		_, err := tx.Token.Delete(ctx, token.IDIn(ids...), token.IDNotIn(holders...))
		return err
	})
}

func without(ids, kept []string) []string {
	return slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(kept, id) })
}
