// Package model holds the types of the GraphQL schema that no service has already.
package model

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/feed"
)

// MarshalInt writes an Int.
func MarshalInt(number int) graphql.Marshaler { return graphql.MarshalInt(number) }

// UnmarshalInt keeps to GraphQL's 32 bits, so that what is stored is an Int to every client.
func UnmarshalInt(value any) (int, error) {
	number, err := graphql.UnmarshalInt32(value)
	if err != nil {
		return 0, fault.New(fault.InvalidInput, "an Int must be a whole number that fits in 32 bits")
	}
	return int(number), nil
}

// MarshalLong writes a Long.
func MarshalLong(number int64) graphql.Marshaler { return graphql.MarshalInt64(number) }

// UnmarshalLong reads a Long.
func UnmarshalLong(value any) (int64, error) {
	number, err := graphql.UnmarshalInt64(value)
	if err != nil {
		return 0, fault.New(fault.InvalidInput, "a Long must be a whole number that fits in 64 bits")
	}
	return number, nil
}

// lastYear is the last that RFC 3339 can write. An offset can carry a time past it in UTC.
const lastYear = 9999

// MarshalTime writes an instant in UTC, whatever zone the database gave it.
func MarshalTime(instant time.Time) graphql.Marshaler { return graphql.MarshalTime(instant.UTC()) }

// UnmarshalTime reads RFC 3339.
func UnmarshalTime(value any) (time.Time, error) {
	text, _ := value.(string)
	instant, err := time.Parse(time.RFC3339Nano, text)
	if year := instant.UTC().Year(); err != nil || year < 0 || year > lastYear {
		return instant, fault.New(fault.InvalidInput, `a time must be in RFC 3339 form, such as "2030-01-31T09:00:00Z"`)
	}
	return instant.UTC().Truncate(time.Microsecond), nil
}

// MarshalJSON writes stored JSON as it is.
func MarshalJSON(raw json.RawMessage) graphql.Marshaler {
	if raw == nil {
		return graphql.Null
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(raw) })
}

// UnmarshalJSON keeps a value as JSON.
func UnmarshalJSON(value any) (json.RawMessage, error) { return json.Marshal(withEmptyLists(value)) }

// withEmptyLists keeps the literal [], which the parser gives as a nil slice, from becoming null.
func withEmptyLists(value any) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = withEmptyLists(element)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for key, member := range value {
			object[key] = withEmptyLists(member)
		}
		return object
	}
	return value
}

// MarshalArtifacts writes artifacts as one object.
func MarshalArtifacts(artifacts domain.Artifacts) graphql.Marshaler {
	return graphql.MarshalAny(artifacts)
}

// UnmarshalArtifacts exists because gqlgen binds scalars in pairs. No input has this type.
func UnmarshalArtifacts(value any) (artifacts domain.Artifacts, err error) {
	raw, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(raw, &artifacts)
	}
	return artifacts, err
}

// MarshalCursor hides that a cursor is the ID of its node.
func MarshalCursor(id string) graphql.Marshaler {
	return graphql.MarshalString(base64.RawURLEncoding.EncodeToString([]byte(id)))
}

// UnmarshalCursor returns the ID behind a cursor.
func UnmarshalCursor(value any) (string, error) {
	text, _ := value.(string)
	id, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || domain.KindOfID(string(id)) == "" {
		return "", fault.New(fault.InvalidInput, "%.40q is not a cursor; use one from pageInfo or from an edge", text)
	}
	return string(id), nil
}

// MarshalFeedCursor writes a place in the feeds.
func MarshalFeedCursor(cursor feed.Cursor) graphql.Marshaler {
	return graphql.MarshalString(cursor.String())
}

// UnmarshalFeedCursor reads a place in the feeds.
func UnmarshalFeedCursor(value any) (feed.Cursor, error) {
	text, _ := value.(string)
	return feed.ParseCursor(text)
}
