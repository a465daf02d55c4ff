package access

import (
	"context"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// The names of the tokens that stand for sign-ins.
const (
	browserSignIn = "dashboard"
	commandSignIn = "andon login"
)

// Identity is someone whom the OpenID provider has just vouched for.
type Identity struct {
	// Issuer and Subject say who it is. Email has been verified, and only finds a person who is not linked yet.
	Issuer, Subject, Email string
	// Aliases are what else the provider calls them. They admit nobody.
	Aliases []string
	// Nonce tells this sign-in from every other.
	Nonce string

	// Role, Groups and Factories are what the server's settings give them. Role is "" if those do not admit them.
	Role      domain.Role
	Groups    []string
	Factories []string
	// Lifetime is how long the sign-in lasts.
	Lifetime time.Duration
}

// SignIn returns a browser's session for an identity or, given the challenge of a command that
// waits for it, a pass for [Tokens.FinishLogin].
//
// A sign-in is a token that nobody was given, so all that ends or narrows a token does so to it.
func (t *Tokens) SignIn(ctx context.Context, identity Identity, challenge string) (pass Pass, err error) {
	if identity.Email, err = normalEmail(identity.Email); err != nil {
		return pass, err
	}
	var refusal error // It comes after the commit, which ends what the person held.
	err = t.db.Update(AsSystem(ctx), func(ctx context.Context, tx *store.Tx) error {
		refusal = nil
		if err := LockTokens(ctx, tx); err != nil {
			return err
		}
		signIn := hashOf(identity.Nonce)
		if used, err := tx.Token.Query().Where(store.NotEmpty(token.FieldSignIn), token.SignIn(signIn)).Exist(ctx); err != nil {
			return err
		} else if used {
			return fault.New(fault.Unauthenticated, "this sign-in's code has been used already; sign in again")
		}
		person, err := t.admit(ctx, tx, identity)
		if err != nil {
			return err
		} else if person == nil {
			refusal = fault.New(fault.Forbidden, "%s is in no group that this server admits, and no owner has added that address; ask an owner", identity.Email)
			return nil
		}
		person.SignedInAt = new(tx.Now)
		request := TokenRequest{Name: browserSignIn, Role: domain.RoleOwner, ExpiresAt: new(tx.Now.Add(identity.Lifetime)), person: person, signIn: signIn}
		if challenge != "" {
			request.Name = commandSignIn
		}
		row, err := add(ctx, tx, request, newSecret())
		if err != nil {
			return err
		}
		pass, err = passFor(ctx, tx, row, challenge)
		return err
	})
	if err != nil {
		return Pass{}, err
	}
	return pass, refusal
}

// admit adds or changes the person that an identity is. It returns nil for one who is not admitted.
func (t *Tokens) admit(ctx context.Context, tx *store.Tx, identity Identity) (*ent.User, error) {
	person, err := findPerson(ctx, tx, identity)
	switch {
	case err != nil:
		return nil, err
	case person == nil && identity.Role == "":
		return nil, nil
	case person == nil:
		return addFromProvider(ctx, tx, identity)
	case person.RemovedAt != nil:
		return nil, fault.New(fault.Forbidden, "an owner has removed %s from this server, and only an owner can let them in again", person.Name)
	}

	before, dropped := *person, person.FromProvider && identity.Role == ""
	person.Issuer, person.IssuerSubject = identity.Issuer, identity.Subject
	if dropped {
		person.Role, person.Groups = domain.RoleViewer, nil
		if _, err := t.shutOut(ctx, tx, person, store.Data{"userNotAdmitted": person.ID}); err != nil {
			return nil, err
		}
		return nil, t.changed(ctx, tx, &before, person)
	}
	if identity.Role != "" {
		person.Role, person.Groups, person.Factories, person.FromProvider = identity.Role, identity.Groups, identity.Factories, true
	}
	if taken, err := tx.User.Query().Where(user.Email(identity.Email)).Exist(ctx); err != nil {
		return nil, err
	} else if !taken {
		person.Email = identity.Email
	}
	return person, t.changed(ctx, tx, &before, person)
}

// findPerson returns whoever is linked to an identity, or else waits for its address, or nil.
func findPerson(ctx context.Context, tx *store.Tx, identity Identity) (*ent.User, error) {
	person, err := store.One(ctx, tx, tx.User.Query().Where(user.Issuer(identity.Issuer), user.IssuerSubject(identity.Subject)))
	if person != nil || err != nil {
		return person, err
	}
	person, err = store.One(ctx, tx, tx.User.Query().Where(user.Email(identity.Email)))
	if person != nil && person.IssuerSubject != "" {
		return nil, fault.New(fault.Forbidden, "someone signed in as %s before, from another account or provider; "+
			"if that was you, an owner can link you again with: andon user change NAME --email ADDRESS", identity.Email)
	}
	return person, err
}

// addFromProvider names the person by their address, since people choose their other names themselves.
// It refuses one who seems to have been added without an address, and would then count as two.
func addFromProvider(ctx context.Context, tx *store.Tx, identity Identity) (*ent.User, error) {
	var keys []string
	for _, name := range slices.Concat(identity.Aliases, []string{identity.Email, mailboxOf(identity.Email)}) {
		keys = append(keys, nameKey(name))
	}
	if double, err := tx.User.Query().Where(user.NameKeyIn(keys...), user.Email("")).Exist(ctx); err != nil {
		return nil, err
	} else if double {
		return nil, fault.New(fault.Forbidden, "someone with your name was added here without an address; "+
			"an owner must give them the address %s if that is you, and otherwise add you with it", identity.Email)
	}
	person := &ent.User{
		Name: identity.Email, Email: identity.Email, Issuer: identity.Issuer, IssuerSubject: identity.Subject,
		Role: identity.Role, Groups: identity.Groups, Factories: identity.Factories, FromProvider: true,
	}
	err := addUser(ctx, tx, person)
	if fault.Is(err, fault.InvalidInput) || fault.Is(err, fault.Conflict) {
		return nil, fault.New(fault.Forbidden, "you cannot be added with your address as your name (%v); "+
			"an owner can add you under another with: andon user add NAME --role ROLE --email ADDRESS --no-token", err)
	}
	return person, err
}
