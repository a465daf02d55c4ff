package access

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// Authenticate returns the holder of a secret.
func (t *Tokens) Authenticate(ctx context.Context, secret string) (Caller, error) {
	hash := hashOf(secret)
	if runID := credentialRun(secret); runID != "" {
		return t.authenticateRun(ctx, runID, hash)
	}
	return t.holder(ctx, hash)
}

// checkHoldsFor is how long a caller may act on one look at its secret.
const checkHoldsFor = time.Second

// Recheck refuses a caller whose secret was accepted a while ago and has ended since. Call it
// before acting on input whose timing is the caller's: a request's body, or a socket's message.
func (t *Tokens) Recheck(ctx context.Context) error {
	caller := From(ctx)
	if caller.checkedAt.IsZero() || t.db.Now().Sub(caller.checkedAt) < checkHoldsFor {
		return nil
	}
	return t.check(ctx, caller)
}

// check refuses a caller whose token, session or run credential has ended.
func (t *Tokens) check(ctx context.Context, caller Caller) (err error) {
	if caller.RunID != "" {
		_, err = t.authenticateRun(ctx, caller.RunID, caller.hash)
	} else if _, err = t.holder(ctx, caller.hash); err == nil && caller.sessionHash != "" {
		_, err = t.session(ctx, caller.sessionHash, false)
	}
	return err
}

// holder returns who holds the token with this hash.
func (t *Tokens) holder(ctx context.Context, hash string) (Caller, error) {
	if t.local.Holds(hash) {
		return t.local, nil
	}
	row, err := t.usable(ctx, hash)
	if err != nil {
		return Caller{}, err
	}
	return Caller{TokenID: row.ID, Name: row.Name, Role: row.Role, Factories: row.Factories, hash: hash, expiresAt: row.ExpiresAt, checkedAt: t.db.Now()}, nil
}

func (t *Tokens) usable(ctx context.Context, hash string) (*ent.Token, error) {
	row, err := t.db.Read.Token.Query().Where(token.Hash(hash)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, fault.New(fault.Unauthenticated, "this server does not know the token; check it, or ask an owner for one")
	} else if err != nil {
		return nil, err
	}
	return row, requireStanding(row, t.db.Now())
}

func requireStanding(row *ent.Token, now time.Time) error {
	switch {
	case row.RevokedAt != nil:
		return fault.New(fault.Unauthenticated, "the token was revoked; ask an owner for another")
	case domain.Due(row.ExpiresAt, now):
		return fault.New(fault.Unauthenticated, "the token has expired; ask an owner for another")
	}
	return nil
}

func stands(row *ent.Token, now time.Time) bool { return requireStanding(row, now) == nil }

func requireStandingID(ctx context.Context, tx *store.Tx, tokenID string) error {
	if domain.KindOfID(tokenID) != domain.TokenID { // Andon itself and the local owner have no row.
		return nil
	}
	row, err := store.Get(ctx, tx, tokenID, tx.Token.Get)
	if err != nil {
		return err
	}
	return requireStanding(row, tx.Now)
}
