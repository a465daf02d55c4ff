package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

// User is a person. The row outlasts their removal, so that their name passes to nobody else.
type User struct{ ent.Schema }

// Mixin of the User.
func (User) Mixin() []ent.Mixin { return []ent.Mixin{subject{}} }

// Fields of the User.
func (User) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("name"),
		key("name_key"), // the same for names that look alike
		enum[domain.Role]("role"),
		document[[]string]("groups"),
		document[[]string]("factories"),

		key("email"), // links them to the first sign-in that has it
		// Once they are linked, these two say who they are at the OpenID provider.
		key("issuer"),
		key("issuer_subject"),
		flag("from_provider"), // each sign-in sets their role, groups and factories
		optionalInstant("signed_in_at"),

		optionalInstant("removed_at"),
		optionalInstant("shut_out_at"), // what they approved until then stays ended, even if they are let in again
		instant("created_at"),
	}
}

// Indexes of the User.
func (User) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("name_key").Unique(),
		index.Fields("email").Unique().Annotations(whereSet("email")),
		index.Fields("issuer", "issuer_subject").Unique().Annotations(whereSet("issuer_subject")),
	}
}

// Token is a named secret with a role.
type Token struct{ ent.Schema }

// Mixin of the Token.
func (Token) Mixin() []ent.Mixin { return []ent.Mixin{subject{}} }

// Fields of the Token.
func (Token) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("name"),
		enum[domain.Role]("role"),
		text("hash"),
		document[[]string]("factories"),
		optionalInstant("expires_at"),
		optionalInstant("revoked_at"),
		instant("created_at"),

		addedKey("user_id"), // the person whose it is
		// Such a token's role and factories are as much of these two as the person has now.
		addedEnum[domain.Role]("max_role"),
		document[[]string]("max_factories"),
		addedKey("sign_in"),   // set if it stands for a sign-in at the provider: a digest of that one's nonce
		addedFlag("namesake"), // it is nobody's, and its name could be taken for a person's
	}
}

// Indexes of the Token.
func (Token) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("hash").Unique(),
		index.Fields("user_id"),
		index.Fields("sign_in").Unique().Annotations(whereSet("sign_in")),
	}
}

// Session lets a browser act as a token.
type Session struct{ ent.Schema }

// Fields of the Session.
func (Session) Fields() []ent.Field {
	return []ent.Field{
		key("id"),
		text("hash"),
		text("token_hash"),
		flag("link"), // its secret is a sign-in link's, which can only be traded for a cookie's
		instant("expires_at"),
	}
}

// Indexes of the Session.
func (Session) Indexes() []ent.Index {
	return []ent.Index{index.Fields("hash").Unique(), index.Fields("expires_at")}
}

// IdempotencyKey remembers what a request made, so that sending it again makes nothing.
type IdempotencyKey struct{ ent.Schema }

// Fields of the IdempotencyKey.
func (IdempotencyKey) Fields() []ent.Field {
	return []ent.Field{
		key("id"), // a digest of the caller, the operation and the key
		text("request_digest"),
		text("result"),
		instant("created_at"),
	}
}
