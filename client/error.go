package client

import (
	"errors"
	"fmt"
	"net/url"
)

// Code is the stable name of a kind of refusal.
type Code string

// Every code that a server answers with.
const (
	CodeInvalidInput       Code = "INVALID_INPUT"
	CodeCursorExpired      Code = "CURSOR_EXPIRED"
	CodeUnauthenticated    Code = "UNAUTHENTICATED"
	CodeForbidden          Code = "FORBIDDEN"
	CodeNotFound           Code = "NOT_FOUND"
	CodeConflict           Code = "CONFLICT"
	CodeRecoveryNotAllowed Code = "RECOVERY_NOT_ALLOWED"
	CodeUnresolvedDispatch Code = "UNRESOLVED_DISPATCH"
	CodeRunNotActive       Code = "RUN_NOT_ACTIVE"
	CodePermitInvalid      Code = "PERMIT_INVALID"
	CodeNotOffered         Code = "NOT_OFFERED"
	CodeReplanNotAllowed   Code = "REPLAN_NOT_ALLOWED"
	CodeLimitExceeded      Code = "LIMIT_EXCEEDED"
	CodeRateLimited        Code = "RATE_LIMITED"
	CodeInternal           Code = "INTERNAL"
	CodeUnavailable        Code = "UNAVAILABLE"
)

// Error is a server's refusal.
type Error struct {
	// Code is empty if something else than Andon answered, such as a proxy.
	Code Code `json:"code"`
	// Message says what is wrong and what to do next.
	Message string `json:"message"`
	// Faults lists every mistake in a refused definition or order.
	Faults []Fault `json:"faults,omitempty"`
	// Tell is set if the refusal of a proposal is one for the model to read. See [Tell].
	Tell string `json:"tell,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Fault is one mistake in a definition or an order. Line and Column count from 1, and
// are 0 for input that was not sent as a file.
type Fault struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	// Path locates the value, as in "items[2].intake".
	Path    string `json:"path"`
	Message string `json:"message"`
}

// UnreachableError is a request that got no answer. It may still have been carried out.
type UnreachableError struct {
	URL   string
	Cause error
}

func (e *UnreachableError) Error() string {
	cause := e.Cause
	if request, ok := errors.AsType[*url.Error](cause); ok {
		cause = request.Err // Its own text repeats the URL.
	}
	return fmt.Sprintf("cannot reach %s: %v", e.URL, cause)
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

// CodeOf returns the code of the refusal in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}

// Temporary reports whether the same request might succeed later. It may also have
// succeeded already, so send a create or a claim again only with its idempotency key.
func Temporary(err error) bool {
	if _, ok := errors.AsType[*UnreachableError](err); ok {
		return true
	}
	code := CodeOf(err)
	return code == CodeUnavailable || code == CodeInternal || code == CodeRateLimited
}

func notFound(kind, name string) error {
	return &Error{Code: CodeNotFound, Message: fmt.Sprintf("there is no %s %q, or this token may not see it", kind, name)}
}

// found turns a lookup's null into a refusal.
func found[T any](value *T, err error, kind, name string) (T, error) {
	var zero T
	if err != nil {
		return zero, err
	}
	if value == nil {
		return zero, notFound(kind, name)
	}
	return *value, nil
}
