package transport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/andon/andon/internal/base/fault"
)

// statusError is invalid input for which HTTP has a more exact status than 400.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func withStatus(status int, format string, args ...any) error {
	return statusError{fault.New(fault.InvalidInput, format, args...), status}
}

// recoverInto, when deferred, turns a panic into an internal error.
func recoverInto(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
	}
}

// public returns what the caller may know of err, and logs a cause that it hides.
func (h *Handler) public(ctx context.Context, err error) *fault.Error {
	if refusal := fault.As(err); refusal != nil {
		return refusal
	}
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) {
		return &fault.Error{Code: fault.Unavailable, Message: "the request was cut short; try again"}
	}
	h.config.Logger.ErrorContext(ctx, "serving GraphQL failed", "error", err)
	return &fault.Error{Code: fault.Internal, Message: "the server failed; its log has the cause"}
}

// present turns err into GraphQL errors that each have a code. A [gqlerror.List] is the
// executor's own refusal of an operation, and keeps its messages and locations.
func (h *Handler) present(ctx context.Context, err error) gqlerror.List {
	list, fromExecutor := errors.AsType[gqlerror.List](err)
	if !fromExecutor {
		return gqlerror.List{AsGraphQL(h.public(ctx, err))}
	}
	presented := make(gqlerror.List, len(list))
	for i, e := range list {
		switch code := codeOf(e); {
		case code == "" && e.Err != nil:
			presented[i] = AsGraphQL(h.public(ctx, e.Err))
		case code == "", code == errcode.ParseFailed, code == errcode.ValidationFailed:
			presented[i] = AsGraphQL(&fault.Error{Code: fault.InvalidInput, Message: e.Message})
			presented[i].Path, presented[i].Locations = e.Path, e.Locations
		default:
			presented[i] = e
		}
	}
	return presented
}

// AsGraphQL returns a refusal as a GraphQL error, with its code and its faults as extensions.
func AsGraphQL(refusal *fault.Error) *gqlerror.Error {
	extensions := map[string]any{"code": string(refusal.Code)}
	if len(refusal.Faults) > 0 {
		extensions["faults"] = refusal.Faults
	}
	return &gqlerror.Error{Message: refusal.Message, Extensions: extensions}
}

func codeOf(e *gqlerror.Error) fault.Code {
	code, _ := e.Extensions["code"].(string)
	return fault.Code(code)
}

// refuse answers an HTTP request with errors and no data.
func (h *Handler) refuse(w http.ResponseWriter, r *http.Request, err error) {
	errs := h.present(r.Context(), err)
	mediaType := replyType(r)
	status := codeOf(errs[0]).Status()
	if exact, ok := errors.AsType[statusError](err); ok {
		status = exact.status
	}
	// Clients of the older media type read the body only after a 200, which is therefore
	// the answer to every well-formed request.
	if _, wellFormed := errors.AsType[gqlerror.List](err); wellFormed && mediaType == mediaJSON {
		status = http.StatusOK
	}
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	reply(w, mediaType, status, errorsBody(errs))
}

// errorsBody is the response to an operation that never ran, which must have no "data".
func errorsBody(errs gqlerror.List) []byte {
	return fmt.Appendf(nil, `{"errors":%s}`, encodeErrors(errs))
}

// encodeErrors cannot fail: if an extension has no JSON form, it reports that instead.
func encodeErrors(errs gqlerror.List) []byte {
	encoded, err := json.Marshal(errs)
	if err != nil {
		return encodeErrors(gqlerror.List{AsGraphQL(&fault.Error{Code: fault.Internal, Message: "the server could not encode its error"})})
	}
	return encoded
}
