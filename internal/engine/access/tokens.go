package access

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

const (
	maxNameLength = 200
	// maxFactories leaves a statement room for its other parameters.
	maxFactories = 1000
)

// Tokens makes, checks and revokes tokens.
type Tokens struct {
	// OnRevoke, if set, ends what some tokens have left behind, in the transaction that revokes them.
	OnRevoke func(ctx context.Context, tx *store.Tx, tokenIDs []string) error

	db      *store.Store
	waiters *feed.Waiters
	local   Caller
	logger  *slog.Logger

	revocations revocations
	// origins has those that were last read. They never change.
	origins atomic.Pointer[origins]
	// accepted has the callers of run credentials, by hash.
	accepted *lru.Cache[string, Caller]
}

// NewTokens returns the tokens in db. If localSecret is set, this process alone also accepts
// it as an owner's.
func NewTokens(db *store.Store, waiters *feed.Waiters, localSecret string, logger *slog.Logger) *Tokens {
	accepted, _ := lru.New[string, Caller](recentCredentials) // It refuses only a size below 1.
	t := &Tokens{db: db, waiters: waiters, logger: logger, accepted: accepted}
	if localSecret != "" {
		t.local = Caller{TokenID: "local", Name: "local", Role: domain.RoleOwner, hash: hashOf(localSecret)}
	}
	return t
}

// TokenRequest describes a token to make.
type TokenRequest struct {
	Name      string
	Role      domain.Role
	Factories []string
	// ExpiresAt is the maker's own if it is nil.
	ExpiresAt *time.Time

	// generated marks the owner token that a first start makes up.
	generated bool
}

// Create makes a token that reaches no further and expires no later than the caller's, and returns its secret.
func (t *Tokens) Create(ctx context.Context, request TokenRequest) (row *ent.Token, secret string, err error) {
	if err := request.check(t.db.Now()); err != nil {
		return nil, "", err
	}
	caller := From(ctx)
	if !caller.Encloses(request.Factories) {
		return nil, "", fault.New(fault.Forbidden, "this token is limited to %q, so a token that it makes must be limited to some of those", caller.Factories)
	}
	request.ExpiresAt = cmp.Or(request.ExpiresAt, caller.expiresAt)
	if caller.expiresAt != nil && request.ExpiresAt.After(*caller.expiresAt) {
		return nil, "", fault.New(fault.Forbidden, "this token expires at %s, so a token that it makes cannot last longer; give no expiry to have it end then too",
			caller.expiresAt.UTC().Format(time.RFC3339))
	}
	secret = newSecret()
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		row = add(tx, request, secret)
		return nil
	})
	return row, secret, err
}

// LockTokens puts all changes to tokens in one order, and refuses a caller whose own token has
// ended meanwhile. So a new token or standing grant is either seen by its maker's revocation, or never made.
// Call it before any other lock is taken.
func LockTokens(ctx context.Context, tx *store.Tx) error {
	if err := tx.LockName(ctx, "tokens"); err != nil {
		return err
	}
	return requireStandingID(ctx, tx, Actor(ctx))
}

func (r TokenRequest) check(now time.Time) error {
	switch {
	case domain.Blank(r.Name) || len(r.Name) > maxNameLength:
		return fault.New(fault.InvalidInput, "give the token a name of 1 to %d bytes", maxNameLength)
	case abilitiesByRole[r.Role] == nil:
		return fault.New(fault.InvalidInput, "%q is not a role", r.Role)
	case r.Factories != nil && len(r.Factories) == 0:
		return fault.New(fault.InvalidInput, "factories is empty; name at least one, or leave it out for all")
	case len(r.Factories) > maxFactories:
		return fault.New(fault.InvalidInput, "a token can be limited to at most %d factories; leave factories out for all", maxFactories)
	case domain.Due(r.ExpiresAt, now):
		return fault.New(fault.InvalidInput, "expiresAt is in the past")
	}
	for _, factory := range r.Factories {
		if err := definition.CheckName(factory); err != nil {
			return fault.New(fault.InvalidInput, "factories: %v", err)
		}
	}
	return nil
}

func add(tx *store.Tx, request TokenRequest, secret string) *ent.Token {
	row := &ent.Token{
		ID: domain.TokenID.New(), Name: request.Name, Role: request.Role, Hash: hashOf(secret),
		Factories: request.Factories, ExpiresAt: request.ExpiresAt, CreatedAt: tx.Now,
	}
	tx.Add(row)
	data := store.Data{"name": row.Name, "role": row.Role, "factories": row.Factories}
	if request.generated {
		data[generatedField] = true
	}
	tx.Record(row.ID, "token.created", data)
	return row
}

// Encloses reports whether a token with these limits reaches no further than the caller.
func (c Caller) Encloses(factories []string) bool {
	if factories == nil {
		return c.Can(Identify) && c.Factories == nil
	}
	return !slices.ContainsFunc(factories, func(factory string) bool { return !c.Reaches(factory) })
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
