package access

import (
	"cmp"
	"context"
	"log/slog"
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
	// maxParameters is the longest list in a statement. It leaves room for the other parameters.
	maxParameters = 1000
	maxFactories  = maxParameters
	// maxTokensOfPerson is how many live tokens one person may have, besides their sign-ins.
	maxTokensOfPerson = 100
	// personalLifetime is the longest that a token lasts which acts for someone who made it from a
	// sign-in. So they must come back to the provider, which may have dropped them.
	personalLifetime = 90 * 24 * time.Hour
)

// Tokens makes, checks and revokes tokens, and keeps the people whose they are.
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
	// prunedBefore is the Unix time up to which ended sign-ins have been pruned.
	prunedBefore atomic.Int64
	// accepted has the callers of run credentials, by hash.
	accepted *lru.Cache[string, Caller]
}

// NewTokens returns the tokens in db. If localSecret is set, this process alone also accepts
// it as an owner's.
func NewTokens(db *store.Store, waiters *feed.Waiters, localSecret string, logger *slog.Logger) *Tokens {
	accepted, _ := lru.New[string, Caller](recentCredentials) // It refuses only a size below 1.
	t := &Tokens{db: db, waiters: waiters, logger: logger, accepted: accepted}
	if localSecret != "" {
		t.local = LocalOwner()
		t.local.hash = hashOf(localSecret)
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
	// person is whose it will be. It then has as much of Role and Factories as they have, from one change of theirs to the next.
	person *ent.User
	// signIn is [ent.Token.SignIn].
	signIn string
}

// Create makes a token that reaches no further and expires no later than the caller's, and returns
// its secret. If the caller's is a person's, so is the new one.
func (t *Tokens) Create(ctx context.Context, request TokenRequest) (row *ent.Token, secret string, err error) {
	if err := request.check(t.db.Now()); err != nil {
		return nil, "", err
	}
	caller := From(ctx)
	if !roleCovers(caller.Role, request.Role) {
		return nil, "", fault.New(fault.Forbidden, "the role %s is beyond this token's, which is %s; ask an owner", request.Role, caller.Role)
	}
	if !caller.Encloses(request.Factories) {
		return nil, "", fault.New(fault.Forbidden, "this token is limited to %q, so a token that it makes must be limited to some of those", caller.Factories)
	}
	if request.ExpiresAt, err = caller.expiryOf(request, t.db.Now()); err != nil {
		return nil, "", err
	}
	secret = newSecret()
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		if caller.UserID != "" {
			if request.person, err = store.Get(ctx, tx, caller.UserID, tx.User.Get); err != nil {
				return err
			}
		}
		row, err = add(ctx, tx, request, secret)
		return err
	})
	return row, secret, err
}

// expiryOf returns when a token that the caller makes is to expire. A sign-in is too short to be the limit.
func (c Caller) expiryOf(request TokenRequest, now time.Time) (*time.Time, error) {
	latest, refusal := c.expiresAt, "this token expires at %s, so a token that it makes cannot last longer; give no expiry to have it end then too"
	if c.signedIn && isPersonal(request.Role) {
		latest, refusal = new(now.Add(personalLifetime)), "a token that acts for someone who signed in can last until %s at most; give no expiry to have it end then"
	} else if c.signedIn {
		latest = nil
	}
	expiry := cmp.Or(request.ExpiresAt, latest)
	if latest != nil && expiry.After(*latest) {
		return nil, fault.New(fault.Forbidden, refusal, latest.UTC().Format(time.RFC3339))
	}
	return expiry, nil
}

// LockTokens puts all changes to tokens and people in one order, and refuses a caller whose own token has ended
// or changed meanwhile. So a new token or standing grant is either seen by its maker's revocation, or never made.
// Call it before any other lock is taken.
func LockTokens(ctx context.Context, tx *store.Tx) error {
	if err := tx.LockName(ctx, "tokens"); err != nil {
		return err
	}
	caller := From(ctx)
	row, err := standing(ctx, tx, caller.TokenID)
	if err == nil && row != nil && caller.UserID != "" && !reachOf(row).equal(caller.reach()) {
		return errAccessChanged()
	}
	return err
}

func (r TokenRequest) check(now time.Time) error {
	switch {
	case domain.Blank(r.Name) || len(r.Name) > maxNameLength:
		return fault.New(fault.InvalidInput, "give the token a name of 1 to %d bytes", maxNameLength)
	case abilitiesByRole[r.Role] == nil:
		return fault.New(fault.InvalidInput, "%q is not a role", r.Role)
	case domain.Due(r.ExpiresAt, now):
		return fault.New(fault.InvalidInput, "expiresAt is in the past")
	}
	return checkFactories("a token", r.Factories)
}

func checkFactories(whose string, factories []string) error {
	switch {
	case factories != nil && len(factories) == 0:
		return fault.New(fault.InvalidInput, "factories is empty; name at least one, or leave it out for all")
	case len(factories) > maxFactories:
		return fault.New(fault.InvalidInput, "%s can be limited to at most %d factories; leave factories out for all", whose, maxFactories)
	}
	return checkNames("factories", factories)
}

func checkNames(field string, names []string) error {
	for _, name := range names {
		if err := definition.CheckName(name); err != nil {
			return fault.New(fault.InvalidInput, "%s: %v", field, err)
		}
	}
	return nil
}

func add(ctx context.Context, tx *store.Tx, request TokenRequest, secret string) (row *ent.Token, err error) {
	row = &ent.Token{
		ID: domain.TokenID.New(), Name: request.Name, Role: request.Role, Hash: hashOf(secret),
		Factories: request.Factories, ExpiresAt: request.ExpiresAt, SignIn: request.signIn, CreatedAt: tx.Now,
	}
	data := store.Data{"name": row.Name}
	if person := request.person; person != nil {
		if err := request.requireRoom(ctx, tx); err != nil {
			return nil, err
		}
		row.UserID, row.MaxRole, row.MaxFactories, data["userId"] = person.ID, row.Role, row.Factories, person.ID
		shared, _ := reachFor(row, person) // The caller has seen to it that they share something.
		row.Role, row.Factories = shared.role, shared.factories
	} else if row.Namesake, err = isNamesake(ctx, tx, row); err != nil {
		return nil, err
	}
	data["role"], data["factories"] = row.Role, row.Factories
	if request.generated {
		data[generatedField] = true
	}
	if row.SignIn != "" {
		data["signIn"] = true
	}
	tx.Add(row)
	tx.Record(row.ID, "token.created", data)
	return row, nil
}

// requireRoom refuses a token for a person who has as many as they may. It needs [LockTokens].
func (r TokenRequest) requireRoom(ctx context.Context, tx *store.Tx) error {
	if r.signIn != "" {
		return nil
	}
	live, err := liveTokens(tx.Client, tx.Now).Where(token.UserID(r.person.ID), token.SignIn("")).IDs(ctx)
	if len(live) >= maxTokensOfPerson {
		return fault.New(fault.LimitExceeded, "%s has %d live tokens, and a person may have %d; revoke one with andon token revoke", r.person.Name, len(live), maxTokensOfPerson)
	}
	return err
}

// Manages reports whether the caller may see and revoke a token. An owner manages those within
// their factories, and any other person their own that reach no further than the one in use.
func (c Caller) Manages(row *ent.Token) bool {
	return c.reach().covers(reachOf(row)) && (c.Can(Administer) || (c.Can(OwnTokens) && row.UserID == c.UserID))
}

// Managed returns a query of the tokens that the caller manages, without the sign-ins that have ended.
func (t *Tokens) Managed(ctx context.Context) (*ent.TokenQuery, error) {
	caller := From(ctx)
	listed := t.db.Read.Token.Query().Where(token.Or(token.SignIn(""), token.And(token.RevokedAtIsNil(), token.ExpiresAtGT(t.db.Now()))))
	if !caller.Can(Administer) {
		listed.Where(token.UserID(caller.UserID))
	} else if caller.Encloses(nil) {
		return listed, nil
	}
	candidates, err := listed.Clone().All(ctx)
	var ids []string
	for _, row := range candidates {
		if caller.Manages(row) {
			ids = append(ids, row.ID)
		}
	}
	return listed.Where(token.IDIn(ids...)), err
}
