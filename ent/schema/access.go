package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"

	"github.com/andon/andon/internal/base/domain"
)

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
	}
}

// Indexes of the Token.
func (Token) Indexes() []ent.Index { return []ent.Index{index.Fields("hash").Unique()} }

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
