package openid

import (
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	defaultGroupsClaim = "groups"
	defaultLifetime    = 12 * time.Hour
	maxLifetime        = 14 * 24 * time.Hour
)

// Config names an OpenID provider, and says whom of its people to admit. A zero field has its default.
type Config struct {
	Issuer   string
	ClientID string
	// ClientSecretEnv names the variable with the client's secret. A public client has none.
	ClientSecretEnv string
	// Scopes are asked for beside openid, email and profile.
	Scopes         []string
	GroupsClaim    string
	SignInLifetime time.Duration
	Admit          []Admission
}

// Admission is what the members of one of the provider's groups get.
type Admission struct {
	ProviderGroup string
	// Role is "" for an entry that admits nobody, and only adds Groups to those whom another admits.
	Role domain.Role
	// Factories limits Role. Nil means all.
	Factories []string
	Groups    []string
}

// ReadConfig reads the setting "oidc". It returns nil if there is none.
func ReadConfig(v *document.Value) *Config {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("issuer", "clientId", "clientSecretEnv", "scopes", "groupsClaim", "signInLifetime", "admit")
	issuer := fields.Require("issuer")
	config := &Config{
		Issuer:          issuer.Prose(),
		ClientID:        fields.Require("clientId").Prose(),
		ClientSecretEnv: fields.Get("clientSecretEnv").Variable("OIDC_CLIENT_SECRET"),
		Scopes:          fields.Get("scopes").Texts(),
		GroupsClaim:     fields.Get("groupsClaim").Text(),
		SignInLifetime:  fields.Get("signInLifetime").Duration(0, time.Minute, maxLifetime),
	}
	if config.Issuer != "" && !isPrivate(config.Issuer) {
		issuer.Faultf("must be an https URL, such as https://login.example.com; http will do only on this machine")
	}
	for _, item := range fields.Get("admit").Items() {
		config.Admit = append(config.Admit, readAdmission(item))
	}
	return config
}

func readAdmission(v *document.Value) Admission {
	fields := v.Fields("providerGroup", "role", "factories", "groups")
	admission := Admission{
		ProviderGroup: fields.Require("providerGroup").Prose(),
		Role:          document.Keyword(fields.Get("role"), "", access.PersonalRoles()...),
		Factories:     readNames(fields.Get("factories")),
		Groups:        readNames(fields.Get("groups")),
	}
	switch limited := fields.Has("factories") || fields.Get("factories").IsNull(); {
	case limited && !fields.Has("role"):
		fields.Get("factories").KeyFaultf("limits a role, and this entry has none")
	case limited && len(admission.Factories) == 0:
		fields.Get("factories").KeyFaultf("is empty; name at least one, or leave it out for all")
	case !fields.Has("role") && len(admission.Groups) == 0:
		v.Faultf("gives nothing; add a role or groups")
	}
	return admission
}

func readNames(list *document.Value) (names []string) {
	for _, item := range list.Items() {
		names = append(names, definition.ReadName(item))
	}
	return names
}

// isPrivate reports whether nobody on the network can read or change what is sent to a URL.
func isPrivate(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname()) // A name gives an address that is no loopback.
	return parsed.Scheme == "https" || (parsed.Scheme == "http" && (ip.IsLoopback() || parsed.Hostname() == "localhost"))
}

// admit gives an identity the highest role of its groups, in the factories where it has that role.
// A lower role adds no factories, which would raise it there.
func (c Config) admit(identity *access.Identity, providerGroups []string) {
	rank := func(role domain.Role) int { return slices.Index(access.PersonalRoles(), role) }
	for _, entry := range c.Admit {
		if !slices.Contains(providerGroups, entry.ProviderGroup) {
			continue
		}
		identity.Groups = append(identity.Groups, entry.Groups...)
		switch {
		case rank(entry.Role) > rank(identity.Role):
			identity.Role, identity.Factories = entry.Role, entry.Factories
		case entry.Role != identity.Role:
		case entry.Factories == nil || identity.Factories == nil:
			identity.Factories = nil
		default:
			identity.Factories = slices.Concat(identity.Factories, entry.Factories)
		}
	}
}
