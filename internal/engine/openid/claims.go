package openid

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/andon/andon/internal/engine/access"
)

// maxSubjectLength is the standard's.
const maxSubjectLength = 255

// claims are what a provider says of someone. One that is absent, or of another type, reads as zero.
type claims map[string]json.RawMessage

func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text)
	return text
}

// texts also reads a single text, as some providers send a list of one.
func (c claims) texts(name string) (texts []string) {
	if one := c.text(name); one != "" {
		return []string{one}
	}
	_ = json.Unmarshal(c[name], &texts)
	return texts
}

// isTrue also reads "true", as some providers write it.
func (c claims) isTrue(name string) bool { return string(c[name]) == "true" || c.text(name) == "true" }

// identify reads who a verified ID token is about. A provider may keep the address or the groups for its UserInfo endpoint.
func (p *Provider) identify(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, idToken *oidc.IDToken) (none access.Identity, err error) {
	var signed, fetched claims
	if err := idToken.Claims(&signed); err != nil {
		return none, refusef("the ID token's claims cannot be read")
	}
	groupsClaim := cmp.Or(p.config.GroupsClaim, defaultGroupsClaim)
	if (signed["email_verified"] == nil || signed[groupsClaim] == nil) && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err == nil {
			err = info.Claims(&fetched)
		}
		if err != nil {
			return none, p.down(ctx, err)
		}
		if info.Subject != idToken.Subject {
			return none, refusef("the provider's UserInfo is about another subject than its ID token")
		}
	}
	from := func(claim string) claims {
		if signed[claim] != nil || fetched == nil {
			return signed
		}
		return fetched
	}

	// An address and the word that it is verified must come from one place.
	address := from("email_verified")
	identity := access.Identity{
		Issuer: idToken.Issuer, Subject: idToken.Subject, Email: address.text("email"), Nonce: idToken.Nonce,
		Aliases:  []string{from("name").text("name"), from("preferred_username").text("preferred_username")},
		Lifetime: cmp.Or(p.config.SignInLifetime, defaultLifetime),
	}
	switch {
	case identity.Email == "":
		return none, refusef("the provider gave no verified address; its operator should allow this client the scope email")
	case !address.isTrue("email_verified"):
		return none, refusef("the provider has not verified the address %.200q; verify it there first", identity.Email)
	}
	p.config.admit(&identity, from(groupsClaim).texts(groupsClaim))
	return identity, nil
}
