package access

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/definition"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
	"github.com/andon/andon/internal/feed"
	"github.com/andon/andon/internal/ids"
	"github.com/andon/andon/internal/store"
)

const (
	minSecretLength = 32
	maxNameLength   = 200
	// maxFactories leaves a statement room for its other parameters.
	maxFactories = 1000
)

// Tokens makes, checks and revokes tokens.
type Tokens struct {
	db    *store.Store
	bells *feed.Bells
	local Caller

	revocations revocations
	// accepted has the callers of run credentials, by hash.
	accepted *lru.Cache[string, Caller]
}

// NewTokens returns the tokens in db. If localSecret is set, this process alone also accepts
// it as an owner's.
func NewTokens(db *store.Store, bells *feed.Bells, localSecret string) *Tokens {
	accepted, _ := lru.New[string, Caller](recentCredentials) // It refuses only a size below 1.
	t := &Tokens{db: db, bells: bells, accepted: accepted}
	if localSecret != "" {
		t.local = Caller{TokenID: "local", Name: "local", Role: domain.RoleOwner, hash: hashOf(localSecret)}
	}
	return t
}

// Grant describes a token to make.
type Grant struct {
	Name      string
	Role      domain.Role
	Factories []string
	// ExpiresAt is the maker's own if it is nil.
	ExpiresAt *time.Time
}

// Create makes a token that reaches no further and expires no later than the caller's, and returns its secret.
func (t *Tokens) Create(ctx context.Context, grant Grant) (row *ent.Token, secret string, err error) {
	if err := grant.check(t.db.Now()); err != nil {
		return nil, "", err
	}
	caller := From(ctx)
	if !caller.Encloses(grant.Factories) {
		return nil, "", fault.New(fault.Forbidden, "this token is limited to %q, so a token that it makes must be limited to some of those", caller.Factories)
	}
	grant.ExpiresAt = cmp.Or(grant.ExpiresAt, caller.expiresAt)
	if caller.expiresAt != nil && grant.ExpiresAt.After(*caller.expiresAt) {
		return nil, "", fault.New(fault.Forbidden, "this token expires at %s, so a token that it makes cannot last longer; give no expiry to have it end then too",
			caller.expiresAt.UTC().Format(time.RFC3339))
	}
	secret = newSecret()
	err = t.db.Update(ctx, func(_ context.Context, tx *store.Tx) error {
		row = add(tx, grant, secret)
		return nil
	})
	return row, secret, err
}

func (g Grant) check(now time.Time) error {
	switch {
	case domain.Blank(g.Name) || len(g.Name) > maxNameLength:
		return fault.New(fault.InvalidInput, "give the token a name of 1 to %d bytes", maxNameLength)
	case abilitiesByRole[g.Role] == nil:
		return fault.New(fault.InvalidInput, "%q is not a role", g.Role)
	case g.Factories != nil && len(g.Factories) == 0:
		return fault.New(fault.InvalidInput, "factories is empty; name at least one, or leave it out for all")
	case len(g.Factories) > maxFactories:
		return fault.New(fault.InvalidInput, "a token can be limited to at most %d factories; leave factories out for all", maxFactories)
	case domain.Due(g.ExpiresAt, now):
		return fault.New(fault.InvalidInput, "expiresAt is in the past")
	}
	for _, factory := range g.Factories {
		if err := definition.CheckName(factory); err != nil {
			return fault.New(fault.InvalidInput, "factories: %v", err)
		}
	}
	return nil
}

func add(tx *store.Tx, grant Grant, secret string) *ent.Token {
	row := &ent.Token{
		ID: ids.Token.New(), Name: grant.Name, Role: grant.Role, Hash: hashOf(secret),
		Factories: grant.Factories, ExpiresAt: grant.ExpiresAt, CreatedAt: tx.Now,
	}
	tx.Add(row)
	tx.Record(row.ID, "token.created", store.Data{"name": row.Name, "role": row.Role, "factories": row.Factories})
	return row
}

// Encloses reports whether a token with these limits reaches no further than the caller.
func (c Caller) Encloses(factories []string) bool {
	if factories == nil {
		return c.Can(Identify) && c.Factories == nil
	}
	return !slices.ContainsFunc(factories, func(factory string) bool { return !c.Reaches(factory) })
}

// Revoke ends a token, and every stream that it has open.
func (t *Tokens) Revoke(ctx context.Context, id string) (row *ent.Token, err error) {
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.LockName(ctx, id); err != nil {
			return err
		}
		if row, err = store.One(ctx, tx, tx.Token.Query().Where(token.ID(id))); err != nil {
			return err
		}
		if row == nil || !From(ctx).Encloses(row.Factories) {
			return fault.Missing("token", id)
		}
		if row.RevokedAt != nil {
			return fault.New(fault.Conflict, "the token was already revoked")
		}
		row.RevokedAt = new(tx.Now)
		tx.Record(id, "token.revoked", nil)
		tx.Ring(id)
		return nil
	})
	return row, err
}

// EnsureOwner sees to it that someone can sign in. It makes a given secret an owner's, unless
// it was revoked. Without one, on a database that has no tokens, it makes one and returns it.
func (t *Tokens) EnsureOwner(ctx context.Context, given string) (made string, err error) {
	// A header cannot carry the white space around a secret, such as a file's last line end.
	trimmed := strings.TrimSpace(given)
	if length := utf8.RuneCountInString(trimmed); given != "" && length < minSecretLength {
		return "", fmt.Errorf("the owner token has %d characters; give it at least %d", length, minSecretLength)
	}
	given = trimmed
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		made = ""
		if err := tx.LockName(ctx, "owner"); err != nil {
			return err
		}
		query := tx.Token.Query()
		if given != "" {
			query.Where(token.Hash(hashOf(given)))
		}
		if exists, err := query.Exist(ctx); exists || err != nil {
			return err
		}
		secret := given
		if secret == "" {
			secret = newSecret()
			made = secret
		}
		add(tx, Grant{Name: "owner", Role: domain.RoleOwner}, secret)
		return nil
	})
	return made, err
}

// Managed lists the IDs of the tokens that reach no further than the caller. Nil means all of them.
func (t *Tokens) Managed(ctx context.Context) ([]string, error) {
	caller := From(ctx)
	if caller.Encloses(nil) {
		return nil, nil
	}
	limited, err := t.db.Read.Token.Query().Where(token.FactoriesNotNil()).All(ctx)
	managed := []string{}
	for _, row := range limited {
		if caller.Encloses(row.Factories) {
			managed = append(managed, row.ID)
		}
	}
	return managed, err
}
