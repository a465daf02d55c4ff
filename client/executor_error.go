package client

import (
	"errors"
	"fmt"
	"strings"
)

// ErrPaused is the cause of a [*StoppedError] under [ExecutorConfig.NoWait], when the run waits for a person.
var ErrPaused = errors.New("the run waits for a person")

// Tell returns the server's words for a model whose call ended in err, to be given as the call's result.
// It returns "" for an error that is the program's to handle.
func Tell(err error) string {
	switch err := err.(type) { //nolint:errorlint // An action's own error may wrap one of these, and that action did run.
	case *RejectedError:
		return err.Tell
	case *MessageError:
		return err.Tell
	case *StoppedError:
		return err.Tell
	case *Error:
		return err.Tell
	default:
		return ""
	}
}

// RejectedError is a proposal that got no permit, in a run that goes on. Try something else.
type RejectedError struct {
	Reason string
	// EndTurn is [Answer.EndTurn].
	EndTurn bool
	Tell    string
}

func (e *RejectedError) Error() string { return "the action was rejected: " + e.Reason }

// MessageError is a person's answer that was not an approval: a decline, a clarification or
// a reconciliation. The action was not carried out, and the run goes on. Read it before proposing more.
type MessageError struct {
	// Messages has at least one, oldest first.
	Messages []RunMessage
	Tell     string
}

// Declined reports whether the person declined an action.
func (e *MessageError) Declined() bool { return e.Messages[len(e.Messages)-1].Kind == RecoveryDecline }

func (e *MessageError) Error() string {
	said := make([]string, len(e.Messages))
	for i, message := range e.Messages {
		verb := "says"
		if message.Kind == RecoveryDecline {
			verb = "declined"
		}
		said[i] = fmt.Sprintf("%s %s: %s", message.Author, verb, message.Text)
	}
	return "the action was not carried out; " + strings.Join(said, "; ")
}

// StoppedError is a run in which nothing can be done: it has ended, it is paused for a
// reason that no person can lift, such as a denial, or the context ended during its pause.
type StoppedError struct {
	// Status is empty, and Stop nil, if the run can no longer be read.
	Status RunStatus
	Stop   *StopContext
	// Cause is the context's error, [ErrPaused] or the server's refusal, if there was one.
	Cause error
	Tell  string
}

func (e *StoppedError) Error() string {
	switch status := strings.ToLower(string(e.Status)); {
	case e.Stop != nil && e.Cause != nil:
		return fmt.Sprintf("the run still waits for a person (%s): %s", e.Stop.ReasonCode, e.Stop.Message)
	case e.Stop != nil:
		return fmt.Sprintf("the run is %s (%s): %s", status, e.Stop.ReasonCode, e.Stop.Message)
	case e.Cause != nil:
		return e.Cause.Error()
	case e.Status == RunStatusRunning, e.Status == RunStatusQueued, e.Status == RunStatusPaused:
		return "this worker no longer holds the run; stop working on it"
	default:
		return "the run is " + status
	}
}

// Abandoned reports whether the run had no card, and ended only because nothing was asked in it
// for its policy's abandonAfter. An agent that is still there may start another.
func (e *StoppedError) Abandoned() bool { return e.Stop != nil && e.Stop.ReasonCode == "ABANDONED" }

func (e *StoppedError) Unwrap() error { return e.Cause }

func isAbandoned(err error) bool {
	stopped, ok := errors.AsType[*StoppedError](err)
	return ok && stopped.Abandoned()
}

// ReceiptError is a receipt that the server did not take. The action must not be repeated.
// Pass Claim and Receipt to [Client.Report] later, or a person will be asked what happened.
type ReceiptError struct {
	Claim   Claim
	Receipt ReceiptInput
	Cause   error
}

func (e *ReceiptError) Error() string {
	return fmt.Sprintf("the %s receipt for %s was not recorded: %v", e.Receipt.Status, e.Claim.PermitID, e.Cause)
}

func (e *ReceiptError) Unwrap() error { return e.Cause }

// NotDone marks err as proof that an action did not happen, such as a refusal by the service
// that was asked. A time-out or a broken connection is no proof. NotDone(nil) is nil.
func NotDone(err error) error {
	if err == nil {
		return nil
	}
	return notDoneError{err}
}

type notDoneError struct{ error }

func (e notDoneError) Unwrap() error { return e.error }

// innerError comes from an action within another, so its mark proves nothing about the outer one.
type innerError struct{ error }

func (e innerError) Unwrap() error { return e.error }

// saysNotDone looks along one chain only: among joined errors, one that is marked proves nothing of the rest.
func saysNotDone(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err.(type) { //nolint:errorlint // errors.As would look into joined errors.
		case notDoneError:
			return true
		case innerError:
			return false
		}
	}
	return false
}
