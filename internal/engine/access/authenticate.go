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

// check refuses a caller whose token, session or run credential has ended, or whose person has been changed.
func (t *Tokens) check(ctx context.Context, caller Caller) error {
	if caller.RunID != "" {
		_, err := t.authenticateRun(ctx, caller.RunID, caller.hash)
		return err
	}
	current, err := t.holder(ctx, caller.hash)
	if err == nil && caller.sessionHash != "" {
		_, err = t.session(ctx, caller.sessionHash, false)
	}
	if err == nil && (!current.reach().equal(caller.reach()) || current.Name != caller.Name || !slices.Equal(current.Groups, caller.Groups)) {
		return errAccessChanged()
	}
	return err
}

// errAccessChanged has a code that makes clients come back, and they then act as the person is now.
func errAccessChanged() error {
	return fault.New(fault.Unavailable, "your access has just been changed; send the request again, on a new connection")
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
	var person *ent.User
	if row.UserID != "" && isPersonal(row.Role) {
		if person, err = t.db.Read.User.Get(ctx, row.UserID); err != nil {
			return Caller{}, err
		}
	}
	return callerOf(row, person, t.db.Now()), nil
}

// callerOf takes the person that a token acts for, or nil.
func callerOf(row *ent.Token, person *ent.User, now time.Time) Caller {
	caller := Caller{
		TokenID: row.ID, TokenName: row.Name, Name: row.Name, UserID: row.UserID, Role: row.Role, Factories: row.Factories,
		hash: row.Hash, expiresAt: row.ExpiresAt, signedIn: row.SignIn != "", checkedAt: now,
	}
	if person != nil {
		caller.Name, caller.Groups = person.Name, person.Groups
	} else if row.Namesake {
		caller.Name += tokenMark
	}
	return caller
}

func (t *Tokens) usable(ctx context.Context, hash string) (*ent.Token, error) {
	row, err := t.db.Lookup.Token.Query().Where(token.Hash(hash)).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, fault.New(fault.Unauthenticated, "this server does not know the token; check it, or ask an owner for one")
	} else if err != nil {
		return nil, err
	}
	return row, requireStanding(row, t.db.Now())
}

func requireStanding(row *ent.Token, now time.Time) error {
	switch {
	case row.SignIn != "" && (row.RevokedAt != nil || domain.Due(row.ExpiresAt, now)):
		return fault.New(fault.Unauthenticated, "the sign-in has ended; sign in again, in the dashboard or with andon login")
	case row.RevokedAt != nil:
		return fault.New(fault.Unauthenticated, "the token was revoked; ask an owner for another")
	case domain.Due(row.ExpiresAt, now):
		return fault.New(fault.Unauthenticated, "the token has expired; ask an owner for another")
	}
	return nil
}

func stands(row *ent.Token, now time.Time) bool { return requireStanding(row, now) == nil }

// standing loads a token that has not ended. Andon itself and the local owner have no row, and get nil.
func standing(ctx context.Context, tx *store.Tx, tokenID string) (*ent.Token, error) {
	if domain.KindOfID(tokenID) != domain.TokenID {
		return nil, nil
	}
	row, err := store.Get(ctx, tx, tokenID, tx.Token.Get)
	if err != nil {
		return nil, err
	}
	return row, requireStanding(row, tx.Now)
}
