package access

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entsession "github.com/andon/andon/ent/session"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// loginLifetime is how long a browser has to take a pass to the command that waits for it.
const loginLifetime = 2 * time.Minute

// passFor returns the pass of a new sign-in. A command's is bound to its challenge, which is the
// hex SHA-256 of a secret that only the command has, so the pass is worthless to whoever sees it in a URL.
func passFor(ctx context.Context, tx *store.Tx, signIn *ent.Token, challenge string) (Pass, error) {
	pass := Pass{Secret: newSecret(), ExpiresAt: *signIn.ExpiresAt}
	row := &ent.Session{ID: domain.SessionID.New(), Hash: hashOf(pass.Secret), TokenHash: signIn.Hash}
	if challenge != "" {
		pass.ExpiresAt, row.Hash, row.Link = tx.Now.Add(loginLifetime), loginHash(pass.Secret, challenge), true
	}
	row.ExpiresAt = pass.ExpiresAt
	tx.Add(row)
	_, err := tx.Session.Delete(ctx, entsession.ExpiresAtLTE(tx.Now))
	return pass, err
}

// loginHash is the hash of no secret, so a command's pass cannot be followed as a link.
func loginHash(secret, challenge string) string { return "login:" + hashOf(secret+" "+challenge) }

// FinishLogin trades a command's pass, once, for the token of its sign-in.
func (t *Tokens) FinishLogin(ctx context.Context, code, verifier string) (issued Pass, err error) {
	refusal := fault.New(fault.Unauthenticated, "this code has been used, has expired or is another command's; run andon login again")
	pass, err := t.session(ctx, loginHash(code, hashOf(verifier)), true)
	if fault.Is(err, fault.Unauthenticated) {
		return issued, refusal
	} else if err != nil {
		return issued, err
	}
	err = t.db.Update(AsSystem(ctx), func(ctx context.Context, tx *store.Tx) error {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		// Whoever comes second finds no token with the old hash.
		row, err := store.One(ctx, tx, liveTokens(tx.Client, tx.Now).Where(token.Hash(pass.TokenHash)))
		if err != nil {
			return err
		} else if row == nil {
			return refusal
		}
		issued = Pass{Secret: newSecret(), ExpiresAt: *row.ExpiresAt}
		row.Hash = hashOf(issued.Secret)
		_, err = tx.Session.Delete(ctx, entsession.ID(pass.ID))
		return err
	})
	return issued, err
}

// SignOut ends the caller's token if it stands for a sign-in, and does nothing to any other.
// Unlike a revocation, it leaves the tokens and standing grants that the person made.
func (t *Tokens) SignOut(ctx context.Context) error {
	caller := From(ctx)
	if caller.readOnly {
		return errReadOnly("signing out")
	}
	if !caller.signedIn {
		return nil
	}
	return t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		row, err := standing(ctx, tx, caller.TokenID)
		if err == nil {
			revoke(tx, row, store.Data{"signedOut": true})
		}
		return err
	})
}
