package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

const maxGroups = 100

// UserRequest describes a person to add.
type UserRequest struct {
	Name   string
	Role   domain.Role
	Groups []string
	// Factories limits the person. Nil means all.
	Factories []string
	// Email links the person to the first sign-in at the provider that has this address.
	Email string
	// WithoutToken is for someone who will only sign in at the provider.
	WithoutToken bool
}

// NewUser is a person who has been added, with their first token and its secret, if they got one.
type NewUser struct {
	User   *ent.User
	Token  *ent.Token
	Secret string
}

// AddUser adds a person who reaches no further than the caller.
func (t *Tokens) AddUser(ctx context.Context, request UserRequest) (added NewUser, err error) {
	caller := From(ctx)
	if request.WithoutToken && request.Email == "" {
		return added, fault.New(fault.InvalidInput, "with no token and no address, %.80q would have no way in; give the address that they sign in with", request.Name)
	}
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		person := &ent.User{Name: request.Name, Role: request.Role, Groups: request.Groups, Factories: request.Factories}
		if err := cmp.Or(caller.setEmail(person, request.Email), caller.requireWithin(person)); err != nil {
			return err
		}
		if err := addUser(ctx, tx, person); err != nil {
			return err
		}
		if err := refuseDouble(ctx, tx, person); err != nil {
			return err
		}
		if added = (NewUser{User: person}); !request.WithoutToken {
			added.Token, added.Secret, err = giveToken(ctx, tx, person)
		}
		return err
	})
	return added, err
}

func addUser(ctx context.Context, tx *store.Tx, person *ent.User) error {
	person.ID, person.CreatedAt = domain.UserID.New(), tx.Now
	if err := settle(ctx, tx, person); err != nil {
		return err
	}
	tx.Add(person)
	recordUser(tx, person, "user.added")
	return nil
}

// refuseDouble refuses a person with no address who seems to be someone that signs in already.
func refuseDouble(ctx context.Context, tx *store.Tx, person *ent.User) error {
	if person.Email != "" {
		return nil
	}
	others, err := tx.User.Query().Where(user.EmailNEQ("")).All(ctx)
	for _, other := range others {
		if From(ctx).Oversees(other) && nameKey(mailboxOf(other.Email)) == person.NameKey {
			return fault.New(fault.Conflict, "%q may be %s, who has the address %s; if it is someone else, give their own address or another name", person.Name, other.Name, other.Email)
		}
	}
	return err
}

func mailboxOf(email string) string {
	mailbox, _, _ := strings.Cut(email, "@")
	return mailbox
}

// GiveToken makes a token for a person who has none, or has lost theirs, and returns its secret.
func (t *Tokens) GiveToken(ctx context.Context, userID string) (row *ent.Token, secret string, err error) {
	_, err = t.withUser(ctx, userID, func(ctx context.Context, tx *store.Tx, person *ent.User) (err error) {
		if err := requirePresent(person); err != nil {
			return err
		}
		row, secret, err = giveToken(ctx, tx, person)
		return err
	})
	return row, secret, err
}

// giveToken makes a token that follows the person's role and factories, but only within the
// caller's own, since the caller sees its secret.
func giveToken(ctx context.Context, tx *store.Tx, person *ent.User) (row *ent.Token, secret string, err error) {
	caller := From(ctx)
	request := TokenRequest{Name: person.Name, Role: caller.Role, Factories: caller.Factories, person: person}
	if request.ExpiresAt, err = caller.expiryOf(request, tx.Now); err != nil {
		return nil, "", err
	}
	secret = newSecret()
	row, err = add(ctx, tx, request, secret)
	return row, secret, err
}

// withUser changes a person whom the caller oversees.
func (t *Tokens) withUser(ctx context.Context, id string, change func(context.Context, *store.Tx, *ent.User) error) (person *ent.User, err error) {
	err = t.db.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		if person, err = store.One(ctx, tx, tx.User.Query().Where(user.ID(id))); err != nil {
			return err
		}
		if person == nil || !From(ctx).Oversees(person) {
			return fault.Missing("user", id)
		}
		return change(ctx, tx, person)
	})
	return person, err
}

func requirePresent(person *ent.User) error {
	if person.RemovedAt != nil {
		return fault.New(fault.Conflict, "%s has been removed; andon user restore lets them in again", person.Name)
	}
	return nil
}

// settle puts a new or changed person into the form that is stored, and refuses one that is invalid or clashes with another.
func settle(ctx context.Context, tx *store.Tx, person *ent.User) error {
	switch {
	case !isPersonal(person.Role):
		return fault.New(fault.InvalidInput, "%q is not a person's role; use OWNER, OPERATOR, INTAKE or VIEWER", person.Role)
	case len(person.Groups) > maxGroups:
		return fault.New(fault.InvalidInput, "a person can be in at most %d groups", maxGroups)
	}
	if err := cmp.Or(checkUserName(person.Name), checkNames("groups", person.Groups), checkFactories("a person", person.Factories)); err != nil {
		return err
	}
	person.NameKey, person.Groups, person.Factories = nameKey(person.Name), sortedSet(person.Groups), sortedSet(person.Factories)

	clash := user.NameKey(person.NameKey)
	if person.Email != "" {
		clash = user.Or(clash, user.Email(person.Email))
	}
	switch other, err := tx.User.Query().Where(clash, user.IDNEQ(person.ID)).First(ctx); {
	case ent.IsNotFound(err):
		return markNamesakes(ctx, tx, person)
	case err != nil:
		return err
	case other.NameKey != person.NameKey:
		return fault.New(fault.Conflict, "%s has the address %s already", other.Name, other.Email)
	case other.RemovedAt != nil:
		return fault.New(fault.Conflict, "someone named %q was removed; andon user restore lets them in again, and anyone else needs another name", other.Name)
	default:
		return fault.New(fault.Conflict, "someone is named %q already; choose a name that cannot be taken for theirs", other.Name)
	}
}

// sortedSet returns nil for an empty list.
func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func recordUser(tx *store.Tx, person *ent.User, eventType string) {
	data := store.Data{"name": person.Name, "role": person.Role, "groups": person.Groups, "factories": person.Factories}
	if person.Email != "" {
		data["emailDigest"] = evidence.Digest(person.Email)
	}
	if person.IssuerSubject != "" {
		data["issuer"], data["subjectDigest"] = person.Issuer, evidence.Digest(person.IssuerSubject)
	}
	tx.Record(person.ID, eventType, data)
}

// setEmail gives a person an address, or none, and has their next sign-in link them afresh.
func (c Caller) setEmail(person *ent.User, address string) (err error) {
	if address == "" && person.Email == "" {
		return nil
	}
	// The provider may give that address any factory.
	if !c.Encloses(nil) {
		return fault.New(fault.Forbidden, "only an owner of all factories can say which address is whose")
	}
	person.Issuer, person.IssuerSubject = "", ""
	if address == "" {
		person.Email, person.FromProvider = "", false
		return nil
	}
	person.Email, err = normalEmail(address)
	return err
}

func (c Caller) requireWithin(person *ent.User) error {
	if !c.Oversees(person) {
		return fault.New(fault.Forbidden, "this token is limited to %q, so a person that it adds or changes must be limited to some of those", c.Factories)
	}
	return nil
}

// Oversees reports whether the caller may see, change and remove a person.
func (c Caller) Oversees(person *ent.User) bool {
	return c.Can(Administer) && c.Encloses(person.Factories)
}

// Overseen returns a query of the people that the caller oversees, removed ones included.
func (t *Tokens) Overseen(ctx context.Context) (*ent.UserQuery, error) {
	caller, listed := From(ctx), t.db.Read.User.Query()
	if caller.Can(Administer) && caller.Encloses(nil) {
		return listed, nil
	}
	limited, err := listed.Clone().Where(user.FactoriesNotNil()).All(ctx)
	var ids []string
	for _, person := range limited {
		if caller.Oversees(person) {
			ids = append(ids, person.ID)
		}
	}
	return listed.Where(user.IDIn(ids...)), err
}
