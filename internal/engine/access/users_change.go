package access

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// UserChange is a change to a person. What is nil or empty stays as it is, unless its comment says otherwise.
type UserChange struct {
	UserID string
	Name   *string
	Role   domain.Role
	// Groups replaces their groups, even by an empty list.
	Groups       []string
	Factories    []string
	AllFactories bool
	// Email replaces their address, even by "", and undoes their link to the provider.
	Email *string
}

// ChangeUser changes a person, and with them their tokens and open streams.
func (t *Tokens) ChangeUser(ctx context.Context, change UserChange) (*ent.User, error) {
	if change.AllFactories && change.Factories != nil {
		return nil, fault.New(fault.InvalidInput, "give factories or allFactories, not both")
	}
	caller := From(ctx)
	return t.withUser(ctx, change.UserID, func(ctx context.Context, tx *store.Tx, person *ent.User) error {
		before := *person
		person.Name, person.Role = *cmp.Or(change.Name, &person.Name), cmp.Or(change.Role, person.Role)
		if change.Groups != nil {
			person.Groups = change.Groups
		}
		if change.Factories != nil || change.AllFactories {
			person.Factories = change.Factories
		}
		if change.Email != nil {
			if err := caller.setEmail(person, *change.Email); err != nil {
				return err
			}
		}
		if err := caller.requireWithin(person); err != nil {
			return err
		}
		if err := t.changed(ctx, tx, &before, person); err != nil {
			return err
		}
		return requireWayIn(ctx, tx, &before)
	})
}

// changed signs a change to a person, if there was one, and brings their tokens into line.
func (t *Tokens) changed(ctx context.Context, tx *store.Tx, before, person *ent.User) error {
	if err := settle(ctx, tx, person); err != nil {
		return err
	}
	had, has := reach{before.Role, before.Factories}, reach{person.Role, person.Factories}
	relinked := before.Issuer != person.Issuer || before.IssuerSubject != person.IssuerSubject
	if had.equal(has) && !relinked && before.Name == person.Name && before.Email == person.Email && slices.Equal(before.Groups, person.Groups) {
		return nil
	}
	recordUser(tx, person, "user.changed")
	live, err := heldBy(ctx, tx, person)
	if err != nil {
		return err
	}
	for _, row := range live {
		switch shared, ok := reachFor(row, person); {
		case !ok || (relinked && row.SignIn != ""):
			revoke(tx, row, store.Data{"userChanged": person.ID})
		case !shared.equal(reachOf(row)):
			row.Role, row.Factories = shared.role, shared.factories
			tx.Record(row.ID, "token.changed", store.Data{"role": row.Role, "factories": row.Factories})
		}
		tx.Wake(row.ID)
	}
	// A standing grant is an operator's word, which they may no longer be able to give.
	if !has.covers(reach{domain.RoleOperator, had.factories}) {
		return t.endLeftovers(ctx, tx, person)
	}
	return nil
}

// heldBy loads a person's live tokens, less those that the transaction has revoked.
func heldBy(ctx context.Context, tx *store.Tx, person *ent.User) ([]*ent.Token, error) {
	rows, err := store.All(ctx, tx, liveTokens(tx.Client, tx.Now).Where(token.UserID(person.ID)))
	return slices.DeleteFunc(rows, func(row *ent.Token) bool { return !stands(row, tx.Now) }), err
}

// endLeftovers ends what was left behind by any token that a person has had. A standing grant outlasts a sign-in.
func (t *Tokens) endLeftovers(ctx context.Context, tx *store.Tx, person *ent.User) error {
	ids, err := tx.Token.Query().Where(token.UserID(person.ID)).IDs(ctx)
	if err != nil {
		return err
	}
	return t.revoked(ctx, tx, ids)
}

// Removal is a removed person, and the tokens and sign-ins that ended with them, oldest first.
type Removal struct {
	User    *ent.User
	Revoked []*ent.Token
}

// RemoveUser ends a person's sign-ins, tokens, streams and standing grants, and keeps them from signing in.
func (t *Tokens) RemoveUser(ctx context.Context, id string) (done Removal, err error) {
	done.User, err = t.withUser(ctx, id, func(ctx context.Context, tx *store.Tx, person *ent.User) (err error) {
		if person.RemovedAt != nil {
			return fault.New(fault.Conflict, "%s was already removed", person.Name)
		}
		before := *person
		person.RemovedAt = new(tx.Now)
		tx.Record(person.ID, "user.removed", store.Data{"name": person.Name})
		if done.Revoked, err = t.shutOut(ctx, tx, person, store.Data{"userRemoved": person.ID}); err != nil {
			return err
		}
		return requireWayIn(ctx, tx, &before)
	})
	return done, err
}

// shutOut ends all that a person holds.
func (t *Tokens) shutOut(ctx context.Context, tx *store.Tx, person *ent.User, why store.Data) ([]*ent.Token, error) {
	live, err := heldBy(ctx, tx, person)
	if err != nil {
		return nil, err
	}
	for _, row := range live {
		revoke(tx, row, why)
	}
	person.ShutOutAt = new(tx.Now)
	return live, t.endLeftovers(ctx, tx, person)
}

// RestoreUser lets a removed person in again. Nothing that ended with their removal comes back.
func (t *Tokens) RestoreUser(ctx context.Context, id string) (*ent.User, error) {
	return t.withUser(ctx, id, func(_ context.Context, tx *store.Tx, person *ent.User) error {
		if person.RemovedAt == nil {
			return fault.New(fault.Conflict, "%s has not been removed", person.Name)
		}
		// An approval that was under way at their removal may bear a later time than it.
		person.RemovedAt, person.ShutOutAt = nil, new(tx.Now)
		recordUser(tx, person, "user.added")
		return nil
	})
}

// TokensOf lists the tokens and sign-ins that would end with a person, oldest first.
func (t *Tokens) TokensOf(ctx context.Context, person *ent.User) ([]*ent.Token, error) {
	return liveTokens(t.db.Read, t.db.Now()).Where(token.UserID(person.ID)).All(ctx)
}

// requireWayIn refuses a change to an owner of all factories, given as they were before it, that leaves no such owner who can get in.
func requireWayIn(ctx context.Context, tx *store.Tx, before *ent.User) error {
	if before.Role != domain.RoleOwner || before.Factories != nil || From(ctx).UserID != before.ID {
		return nil // Anyone else who may change such an owner is one too.
	}
	// Rows that the transaction holds come back as it has changed them.
	tokens, err := store.All(ctx, tx, liveTokens(tx.Client, tx.Now).Where(token.RoleEQ(domain.RoleOwner)))
	if err != nil {
		return err
	}
	owners, err := store.All(ctx, tx, tx.User.Query().Where(user.RoleEQ(domain.RoleOwner)))
	if err != nil {
		return err
	}
	everything := reach{role: domain.RoleOwner}
	if slices.ContainsFunc(tokens, func(row *ent.Token) bool { return stands(row, tx.Now) && reachOf(row).covers(everything) }) ||
		slices.ContainsFunc(owners, func(owner *ent.User) bool {
			return owner.RemovedAt == nil && owner.IssuerSubject != "" && reach{owner.Role, owner.Factories}.covers(everything)
		}) {
		return nil
	}
	return fault.New(fault.Conflict, "%s is the last owner of all factories who can get in; add another owner first", before.Name)
}
