package view

import (
	"cmp"
	"time"

	"github.com/andon/andon/client"
)

// Changes lists the differences between two definitions.
func Changes(changes []client.DefinitionChange) string {
	if len(changes) == 0 {
		return "No change.\n"
	}
	var p page
	for _, change := range changes {
		switch change.Kind {
		case client.DefinitionChangeKindAdded:
			p.linef("+ %s", joined(": ", change.Path, change.After))
		case client.DefinitionChangeKindRemoved:
			p.linef("- %s", joined(": ", change.Path, change.Before))
		default:
			p.linef("~ %s: %s -> %s", change.Path, change.Before, change.After)
		}
	}
	return p.String()
}

// Tokens lists tokens, each with whether it works now.
func Tokens(tokens []client.Token, now time.Time) string {
	var p page
	p.linef("ID\tNAME\tROLE\tFACTORIES\tMADE BY\tSTATE\tPERSON")
	for _, token := range tokens {
		factories := cmp.Or(joined(",", token.Factories...), "all")
		p.linef("%s\t%s\t%s\t%s\t%s\t%s\t%s", token.ID, tokenName(token), words(token.Role), factories, token.MakerID, tokenState(token, now), token.UserName)
	}
	return p.String()
}

// Revocation names a revoked token, and says what became of each token that came from it.
func Revocation(done client.Revocation) string {
	var p page
	p.linef("Revoked %s, named %s.", done.Token.ID, done.Token.Name)
	list := func(heading string, tokens []client.Token) {
		if len(tokens) > 0 {
			p.section(heading, Count(len(tokens), "token"))
		}
		p.tokens(tokens)
	}
	list("Also revoked %s that came from it:", done.Revoked)
	list("Kept %s that came from it:", done.Kept)
	return p.String()
}

func (p *page) tokens(tokens []client.Token) {
	for _, token := range tokens {
		p.linef("  %s\t%s\t%s", token.ID, tokenName(token), words(token.Role))
	}
}

func tokenName(token client.Token) string {
	if token.IsSignIn {
		return token.Name + " (sign-in)"
	}
	return token.Name
}

func tokenState(token client.Token, now time.Time) string {
	switch {
	case token.RevokedAt != nil:
		return "revoked " + stamp(*token.RevokedAt)
	case token.ExpiresAt == nil:
		return "valid"
	case token.ExpiresAt.After(now):
		return "valid until " + stamp(*token.ExpiresAt)
	default:
		return "expired " + stamp(*token.ExpiresAt)
	}
}
