package access

import (
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// PersonalRoles lists the roles that a person can have. Each may do all that those before it may.
func PersonalRoles() []domain.Role {
	return []domain.Role{domain.RoleViewer, domain.RoleIntake, domain.RoleOperator, domain.RoleOwner}
}

func isPersonal(role domain.Role) bool { return rank(role) >= 0 }

func rank(role domain.Role) int { return slices.Index(PersonalRoles(), role) }

// roleCovers reports whether whoever has one role may hold a token of another.
func roleCovers(role, other domain.Role) bool {
	return role == domain.RoleOwner || role == other || (isPersonal(other) && rank(other) < rank(role))
}

// reach is what someone may do, and where. Nil factories means all.
type reach struct {
	role      domain.Role
	factories []string
}

func reachOf(row *ent.Token) reach { return reach{row.Role, row.Factories} }

func (c Caller) reach() reach { return reach{c.Role, c.Factories} }

func (r reach) covers(other reach) bool {
	return roleCovers(r.role, other.role) && encloses(r.factories, other.factories)
}

func (r reach) equal(other reach) bool { return r.covers(other) && other.covers(r) }

func encloses(outer, inner []string) bool {
	return outer == nil || (inner != nil && !slices.ContainsFunc(inner, func(factory string) bool { return !slices.Contains(outer, factory) }))
}

// Encloses reports whether someone with these limits reaches no factory that the caller does not.
func (c Caller) Encloses(factories []string) bool {
	return c.Can(Identify) && encloses(c.Factories, factories)
}

// reachFor returns as much of what a token was made for as its person has, and whether that is anything.
func reachFor(row *ent.Token, person *ent.User) (shared reach, ok bool) {
	shared = reach{row.MaxRole, row.MaxFactories}
	if !roleCovers(person.Role, shared.role) {
		if !isPersonal(shared.role) {
			return shared, false
		}
		shared.role = person.Role
	}
	if shared.factories == nil {
		shared.factories = person.Factories
	} else if person.Factories != nil {
		shared.factories = slices.DeleteFunc(slices.Clone(shared.factories), func(factory string) bool { return !slices.Contains(person.Factories, factory) })
	}
	return shared, shared.factories == nil || len(shared.factories) > 0
}
