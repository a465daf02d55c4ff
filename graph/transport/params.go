package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/andon/andon/internal/base/fault"
)

// CheckJSONDepth refuses, with LIMIT_EXCEEDED, a body whose objects and arrays nest more
// than limit deep. It allocates nothing, and leaves malformed JSON to the decoder.
func CheckJSONDepth(body []byte, limit int) error {
	depth := 0
	eachOutsideStrings(body, func(c byte) bool {
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		return depth <= limit
	})
	if depth > limit {
		return fault.New(fault.LimitExceeded, "the JSON nests deeper than the limit of %d levels; flatten it", limit)
	}
	return nil
}

// eachOutsideStrings visits the bytes of JSON that are in no string, until visit returns false.
func eachOutsideStrings(body []byte, visit func(c byte) bool) {
	for i, inString := 0, false; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case !visit(c):
			return
		}
	}
}

// paramsFromJSON reads a POST's body, or the payload of a subscribe message.
func (h *Handler) paramsFromJSON(body []byte) (*graphql.RawParams, error) {
	params, err := decodeObject[graphql.RawParams]("the request", body, h.config.MaxJSONDepth)
	if err != nil {
		return nil, err
	}
	return &params, requireQuery(&params)
}

// paramsFromURL reads a GET's query string.
func (h *Handler) paramsFromURL(rawQuery string) (*graphql.RawParams, error) {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the query string is not URL-encoded: %v", err)
	}
	params := &graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	if !utf8.ValidString(params.Query) {
		return nil, fault.New(fault.InvalidInput, "the query must be UTF-8")
	}
	object := func(name string) (map[string]any, error) {
		if values.Get(name) == "" {
			return nil, nil
		}
		return decodeObject[map[string]any]("the parameter "+name, []byte(values.Get(name)), h.config.MaxJSONDepth)
	}
	if params.Variables, err = object("variables"); err != nil {
		return nil, err
	}
	if params.Extensions, err = object("extensions"); err != nil {
		return nil, err
	}
	return params, requireQuery(params)
}

func requireQuery(params *graphql.RawParams) error {
	if params.Query == "" {
		return fault.New(fault.InvalidInput, `the request has no "query"; send one, such as "{ __typename }"`)
	}
	return nil
}

// decodeObject reads exactly one JSON object. Numbers stay [json.Number], since a float64
// would round a large integer.
func decodeObject[T any](what string, data []byte, maxDepth int) (object T, err error) {
	if err := CheckJSONDepth(data, maxDepth); err != nil {
		return object, err
	}
	if !utf8.Valid(data) { // The decoder would replace the bad bytes in silence.
		return object, fault.New(fault.InvalidInput, "%s must be UTF-8", what)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return object, fault.New(fault.InvalidInput, "%s must be a JSON object, not a JSON %s", what, mismatch.Value)
		}
		return object, fault.New(fault.InvalidInput, "in %s, %q cannot be a JSON %s", what, mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return object, fault.New(fault.InvalidInput, "%s must be a JSON object: %v", what, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return object, fault.New(fault.InvalidInput, "%s must be one JSON object, with nothing after it", what)
	}
	return object, nil
}
