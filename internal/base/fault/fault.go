// Package fault holds the one list of error codes that every public interface shares.
//
// An *Error is safe to show to the caller. Any other error is an internal cause: it
// goes to the log, and the caller sees only [Internal].
package fault

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Code is the stable name of a kind of refusal.
type Code string

// Every code that the API can answer with.
const (
	InvalidInput       Code = "INVALID_INPUT"
	CursorExpired      Code = "CURSOR_EXPIRED"
	Unauthenticated    Code = "UNAUTHENTICATED"
	Forbidden          Code = "FORBIDDEN"
	NotFound           Code = "NOT_FOUND"
	Conflict           Code = "CONFLICT"
	RecoveryNotAllowed Code = "RECOVERY_NOT_ALLOWED"
	UnresolvedDispatch Code = "UNRESOLVED_DISPATCH"
	RunNotActive       Code = "RUN_NOT_ACTIVE"
	PermitInvalid      Code = "PERMIT_INVALID"
	NotOffered         Code = "NOT_OFFERED"
	ReplanNotAllowed   Code = "REPLAN_NOT_ALLOWED"
	LimitExceeded      Code = "LIMIT_EXCEEDED"
	RateLimited        Code = "RATE_LIMITED"
	Internal           Code = "INTERNAL"
	Unavailable        Code = "UNAVAILABLE"
)

// Status returns the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case InvalidInput, CursorExpired:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case Conflict, RecoveryNotAllowed, UnresolvedDispatch, RunNotActive, PermitInvalid, NotOffered, ReplanNotAllowed:
		return http.StatusConflict
	case LimitExceeded:
		return http.StatusRequestEntityTooLarge
	case RateLimited:
		return http.StatusTooManyRequests
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Fault is one mistake in a document. Line and Column count from 1, and are 0 for
// input that did not come from a file.
type Fault struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	// Path locates the value, as in "workflows.build.stations.review.next" or "items[2].intake".
	Path    string `json:"path"`
	Message string `json:"message"`
}

func (f Fault) String() string {
	var b strings.Builder
	if f.Line > 0 {
		fmt.Fprintf(&b, "%d:%d: ", f.Line, f.Column)
	}
	if f.Path != "" {
		b.WriteString(f.Path + ": ")
	}
	return b.String() + f.Message
}

// Error is a refusal. Its message says what is wrong and what to do next.
type Error struct {
	Code    Code
	Message string
	Faults  []Fault
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal with a formatted message.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Missing refuses an ID or name that leads to nothing which the caller may see.
func Missing(kind, id string) error {
	return New(NotFound, "there is no %s %.80q", kind, id)
}

// Invalid refuses a whole document, such as "the definition", for its faults.
// It returns nil when there are none.
func Invalid(document string, faults []Fault) error {
	if len(faults) == 0 {
		return nil
	}
	message := fmt.Sprintf("%s has a fault: %s", document, faults[0])
	if len(faults) > 1 {
		message = fmt.Sprintf("%s has %d faults; the first is %s", document, len(faults), faults[0])
	}
	return &Error{Code: InvalidInput, Message: message, Faults: faults}
}

// As returns the refusal in err's chain, or nil if err is an internal cause.
func As(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	return refusal
}

// Is reports whether err is a refusal with this code.
func Is(err error, code Code) bool {
	refusal := As(err)
	return refusal != nil && refusal.Code == code
}
