// Package access knows who is calling and what they may do.
package access

import (
	"context"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// Ability is something that a caller may do.
type Ability string

// The abilities.
const (
	Identify   Ability = "IDENTIFY"
	Read       Ability = "READ"
	Order      Ability = "ORDER"
	Operate    Ability = "OPERATE"
	Administer Ability = "ADMINISTER"
	Claim      Ability = "CLAIM"
	Act        Ability = "ACT"
	Confirm    Ability = "CONFIRM"
	// OwnTokens comes with no role, but with a token that acts for a user.
	OwnTokens Ability = "OWN_TOKENS"
)

var abilitiesByRole = map[domain.Role][]Ability{
	domain.RoleOwner:    {Identify, Read, Order, Operate, Administer, Claim},
	domain.RoleOperator: {Identify, Read, Order, Operate},
	domain.RoleViewer:   {Identify, Read},
	domain.RoleIntake:   {Identify, Read, Order},
	domain.RoleWorker:   {Identify, Claim},
	domain.RoleService:  {Identify, Confirm},
}

var holdersByAbility = map[Ability]string{
	Identify:   "any token",
	Read:       "an owner, operator, viewer or intake token",
	Order:      "an owner, operator or intake token",
	Operate:    "an owner or operator token",
	Administer: "an owner token",
	Claim:      "a worker token",
	Act:        "the run's credential",
	Confirm:    "a service token",
	OwnTokens:  "a person's token",
}

// Caller is the holder of a token or of a run credential. The zero Caller may do nothing.
type Caller struct {
	// TokenID is the token or, for a run credential, the token that it was issued to.
	TokenID string
	// Name is who the record says acted: the person, if the token acts for one, and else the token or the run.
	Name      string
	TokenName string
	// UserID is the person whose token it is, or "" if it is nobody's. A worker's or a service's
	// token ends with its person, but acts in its own name and has none of their Groups.
	UserID string
	Groups []string
	Role   domain.Role
	// Factories limits the caller. Nil means all.
	Factories []string
	// RunID is set for a run credential, which has no role.
	RunID string
	// Located may have that run's factory, order and piece, which never change, and then saves looking them up.
	Located *ent.Run

	hash string
	// expiresAt is nil for a token that works until it is revoked.
	expiresAt *time.Time
	// sessionHash is set when the caller showed a cookie in place of the token.
	sessionHash string
	readOnly    bool
	// signedIn is set when the token stands for a sign-in at the provider.
	signedIn bool
	// checkedAt is when the secret was accepted. It is zero if there is nothing to check again.
	checkedAt time.Time
}

const (
	// system is the actor of what Andon does by itself.
	system = "system"
	// LocalID stands in for the ID of a token in what is done on the server's own machine.
	LocalID = "local"
)

// LocalOwner returns who acts on the server's own machine. That is the operating system's account
// which runs this process, since no other can read its data folder.
func LocalOwner() Caller {
	account := "uid " + strconv.Itoa(os.Getuid())
	if self, err := user.Current(); err == nil && self.Username != "" {
		account = self.Username
	}
	return Caller{TokenID: LocalID, TokenName: LocalID, Name: account + localMark, Role: domain.RoleOwner}
}

type callerKey struct{}

// With returns a context in which caller acts.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// AsSystem returns a context in which Andon itself acts, as in a job or a sweep.
func AsSystem(ctx context.Context) context.Context {
	return With(ctx, Caller{TokenID: system, Name: system, Role: domain.RoleOwner})
}

// From returns who acts in ctx.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Actor names who acts in ctx, for the evidence.
func Actor(ctx context.Context) (tokenID string, person chain.Person) {
	caller := From(ctx)
	if caller.isUser() || (caller.TokenID == LocalID && caller.RunID == "") {
		person = chain.Person{ID: caller.UserID, Name: caller.Name}
	}
	return caller.TokenID, person
}

// isUser reports whether the caller's token acts for a user.
func (c Caller) isUser() bool { return c.UserID != "" && isPersonal(c.Role) }

// Abilities lists what the caller may do.
func (c Caller) Abilities() []Ability {
	if c.RunID != "" {
		return []Ability{Identify, Act}
	}
	if c.readOnly {
		return []Ability{Identify, Read}
	}
	if c.isUser() {
		return append(slices.Clip(abilitiesByRole[c.Role]), OwnTokens)
	}
	return abilitiesByRole[c.Role]
}

// Can reports whether the caller has any of the abilities.
func (c Caller) Can(anyOf ...Ability) bool {
	return slices.ContainsFunc(c.Abilities(), func(held Ability) bool { return slices.Contains(anyOf, held) })
}

// Require refuses an operation unless the caller has one of the abilities.
func (c Caller) Require(operation string, anyOf ...Ability) error {
	if c.Can(anyOf...) {
		return nil
	}
	if c.readOnly {
		return errReadOnly(operation)
	}
	holders := make([]string, len(anyOf))
	for i, ability := range anyOf {
		holders[i] = holdersByAbility[ability]
	}
	return fault.New(fault.Forbidden, "%s needs %s", operation, strings.Join(holders, ", or "))
}

func errReadOnly(operation string) error {
	return fault.New(fault.Forbidden, "without an Origin header a cookie can only read; for %s, send a bearer token", operation)
}

// Reaches reports whether the factory is within the caller's limits. Treat an object beyond
// them as one that does not exist.
func (c Caller) Reaches(factory string) bool {
	return c.Can(Identify) && (c.Factories == nil || slices.Contains(c.Factories, factory))
}

// RequireFactory refuses a factory that the caller named and does not reach.
func (c Caller) RequireFactory(factory string) error {
	if c.Reaches(factory) {
		return nil
	}
	return fault.New(fault.Forbidden, "this token is limited to %s; use another for the factory %.80q", strings.Join(c.Factories, ", "), factory)
}

// Holds reports whether the caller showed the secret that has this hash.
func (c Caller) Holds(hash string) bool { return hash != "" && c.hash == hash }

// Visible turns the result of reading a row that the caller named into a refusal, if there is no such row within its limits.
func Visible(ctx context.Context, kind, id string, row interface{ FactoryName() string }, err error) error {
	if ent.IsNotFound(err) || (err == nil && !From(ctx).Reaches(row.FactoryName())) {
		return fault.Missing(kind, id)
	}
	return err
}
