package access

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entsession "github.com/andon/andon/ent/session"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

const (
	sessionLifetime = 14 * 24 * time.Hour
	linkLifetime    = 30 * time.Minute
)

// Pass is the secret of a session or of a sign-in link. It is no token, and ends when the token
// behind it does.
type Pass struct {
	Secret    string
	ExpiresAt time.Time
}

// StartSession returns a pass with which a browser acts as the caller.
func (t *Tokens) StartSession(ctx context.Context) (Pass, error) { return t.issuePass(ctx, false) }

// NewLink returns a pass that [Tokens.FollowLink] trades for a session, once.
func (t *Tokens) NewLink(ctx context.Context) (Pass, error) { return t.issuePass(ctx, true) }

func (t *Tokens) issuePass(ctx context.Context, link bool) (pass Pass, err error) {
	caller := From(ctx)
	if err := caller.Require("the dashboard", Read); err != nil {
		return pass, err
	}
	if caller.sessionHash != "" {
		return pass, fault.New(fault.Forbidden, "a session cannot make another; send a bearer token")
	}
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		pass = addPass(tx, caller.hash, link)
		_, err := tx.Session.Delete(ctx, entsession.ExpiresAtLTE(tx.Now))
		return err
	})
	return pass, err
}

func addPass(tx *store.Tx, tokenHash string, link bool) Pass {
	pass := Pass{Secret: newSecret(), ExpiresAt: tx.Now.Add(sessionLifetime)}
	if link {
		pass.ExpiresAt = tx.Now.Add(linkLifetime)
	}
	tx.Add(&ent.Session{ID: domain.SessionID.New(), Hash: hashOf(pass.Secret), TokenHash: tokenHash, Link: link, ExpiresAt: pass.ExpiresAt})
	return pass
}

// FollowLink spends a sign-in link's secret on a session.
func (t *Tokens) FollowLink(ctx context.Context, secret string) (pass Pass, err error) {
	link, err := t.session(ctx, hashOf(secret), true)
	if err != nil {
		return pass, err
	}
	if _, err := t.holder(ctx, link.TokenHash); err != nil {
		return pass, err
	}
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		spent, err := tx.Session.Delete(ctx, entsession.ID(link.ID))
		if err == nil && spent == 0 {
			return errNoPass(true)
		}
		pass = addPass(tx, link.TokenHash, false)
		return err
	})
	return pass, err
}

// AuthenticateSession returns the holder of the token behind a session's secret.
func (t *Tokens) AuthenticateSession(ctx context.Context, secret string, readOnly bool) (Caller, error) {
	row, err := t.session(ctx, hashOf(secret), false)
	if err != nil {
		return Caller{}, err
	}
	caller, err := t.holder(ctx, row.TokenHash)
	if err != nil {
		return Caller{}, err
	}
	caller.sessionHash, caller.readOnly, caller.checkedAt = row.Hash, readOnly, t.db.Now()
	return caller, nil
}

// EndSession ends the caller's session, and every stream that it has open.
func (t *Tokens) EndSession(ctx context.Context) error {
	caller := From(ctx)
	if caller.sessionHash == "" || caller.readOnly {
		return fault.New(fault.Forbidden, "only the dashboard can end its session; to end a token, revoke it")
	}
	if caller.signedIn && caller.TokenName == browserSignIn {
		return t.SignOut(ctx)
	}
	return t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		tx.Wake(caller.TokenID)
		_, err := tx.Session.Delete(ctx, entsession.Hash(caller.sessionHash))
		return err
	})
}

func (t *Tokens) session(ctx context.Context, hash string, link bool) (*ent.Session, error) {
	row, err := t.db.Read.Session.Query().Where(entsession.Hash(hash), entsession.Link(link), entsession.ExpiresAtGT(t.db.Now())).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, errNoPass(link)
	}
	return row, err
}

func errNoPass(link bool) error {
	if link {
		return fault.New(fault.Unauthenticated, "this sign-in link has been used or has expired; andon dashboard makes another")
	}
	return fault.New(fault.Unauthenticated, "the session has ended; sign in again")
}
