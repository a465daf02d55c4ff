package access

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
)

// Authenticate returns the holder of a secret.
func (t *Tokens) Authenticate(ctx context.Context, secret string) (Caller, error) {
	hash := hashOf(secret)
	if runID := credentialRun(secret); runID != "" {
		return t.authenticateRun(ctx, runID, hash)
	}
	return t.holder(ctx, hash)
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
	return Caller{TokenID: row.ID, Name: row.Name, Role: row.Role, Factories: row.Factories, hash: hash, expiresAt: row.ExpiresAt}, nil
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
