package view

import (
	"cmp"
	"slices"

	"github.com/andon/andon/client"
)

// Users lists people, each with how they get in.
func Users(users []client.User) string {
	if len(users) == 0 {
		return "Nobody has been added. Add someone with: andon user add NAME --role ROLE\n"
	}
	var p page
	p.linef("ID\tNAME\tROLE\tGROUPS\tFACTORIES\tADDRESS\tSTATE")
	for _, user := range users {
		p.linef("%s\t%s\t%s\t%s\t%s\t%s\t%s", user.ID, user.Name, words(user.Role), cmp.Or(joined(",", user.Groups...), "-"),
			cmp.Or(joined(",", user.Factories...), "all"), cmp.Or(user.Email, "-"), userState(user))
	}
	unlinked := func(user client.User) bool { return user.RemovedAt == nil && user.Email == "" }
	if slices.ContainsFunc(users, unlinked) && slices.ContainsFunc(users, func(user client.User) bool { return user.Linked }) {
		p.section("Someone with no address who also signs in at the provider is listed twice, and counts as two people.")
	}
	return p.String()
}

func userState(user client.User) string {
	switch {
	case user.RemovedAt != nil:
		return "removed " + stamp(*user.RemovedAt)
	case user.Linked && user.SignedInAt != nil:
		return "signed in " + stamp(*user.SignedInAt)
	case user.Email != "":
		return "has not signed in"
	default:
		return "uses tokens"
	}
}

// RemovalPlan says what would end with a person.
func RemovalPlan(user client.User, tokens []client.Token) string {
	var p page
	p.linef("Removing %s ends their feeds, standing grants and unused approvals, and %s.", user.Name, Count(len(tokens), "token"))
	p.tokens(tokens)
	if slices.ContainsFunc(tokens, func(token client.Token) bool {
		return token.Role == client.TokenRoleWorker || token.Role == client.TokenRoleService
	}) {
		p.section("The workers and services that hold these will stop. To keep them going, first give them tokens that someone else has made.")
	}
	return p.String()
}

// Removal names a removed person, and the tokens that ended.
func Removal(done client.Removal) string {
	var p page
	p.linef("Removed %s, and revoked %s.", done.User.Name, Count(len(done.Revoked), "token"))
	p.tokens(done.Revoked)
	return p.String()
}
