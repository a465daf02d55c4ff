package llm

import (
	"fmt"
	"strings"
)

// FailureClass says what could make a failed call succeed.
type FailureClass string

// The classes of failure.
const (
	// Retryable may pass by itself: overload, a rate limit, no answer or an unreadable one.
	Retryable FailureClass = "retryable"
	// Incomplete is a reply that began and did not end well, whatever it held by then.
	Incomplete FailureClass = "incomplete"
	// Misconfigured needs the operator: a key, a URL, a model's name, a quota, or a request
	// that was rejected for a reason that is not known here.
	Misconfigured FailureClass = "configuration"
	// Capability means that the model cannot take this input or schema.
	Capability FailureClass = "capability"
)

// Failure is why a call gave neither an output nor a refusal.
type Failure struct {
	Class FailureClass `json:"class"`
	// Message is one line of bounded length, with no credentials.
	Message string `json:"message"`

	// quoted is untrusted text. It and the remedy join Message in [endpoint.describe].
	quoted string
	remedy remedy
}

func (f *Failure) Error() string { return f.Message }

func failf(class FailureClass, format string, args ...any) *Failure {
	return &Failure{Class: class, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) quoting(text string) *Failure {
	f.quoted = text
	return f
}

func (f *Failure) withRemedy(r remedy) *Failure {
	f.remedy = r
	return f
}

func notAReply(body []byte) *Failure {
	return failf(Retryable, "sent something that is not a reply of its API").quoting(string(body)).withRemedy(checkURL)
}

func unfinished() *Failure {
	return failf(Incomplete, "ended its reply without saying that it was finished")
}

// endedEarly is a reply that ended for any reason but that it was finished.
func endedEarly(reason string) *Failure {
	failure := failf(Incomplete, "stopped before its reply was finished").quoting(reason)
	switch strings.ToLower(reason) {
	case "":
		return unfinished()
	case "length", "max_tokens", "max_output_tokens":
		failure.remedy = raiseOutputLimit
	case "model_context_window_exceeded", "model_length":
		failure.remedy = lowerInputLimit
	case "content_filter":
		failure.remedy = checkFilter
	}
	return failure
}

// after returns the failure of a reply that gave a reason for finishing, if any, and then this error.
// A reply that had been cut short is incomplete, whatever a server then makes of its half of an answer.
func (f *Failure) after(reason string) *Failure {
	if reason == "" || reason == "error" || finishedWell(reason) {
		return f
	}
	return endedEarly(reason).quoting(reason + ", and then: " + f.quoted)
}

func unexpectedContent(part string) *Failure {
	return failf(Incomplete, "sent a kind of content that was not asked for").quoting(part)
}

// remedy is what the operator can do about a failure.
type remedy string

const (
	noRemedy         remedy = ""
	checkKey         remedy = "set the provider's apiKeyEnv to the name of a variable that holds its key"
	checkAccess      remedy = "check that the account and its key may use this model"
	checkBilling     remedy = "check the account's credit and spending limits"
	checkModel       remedy = "check the model's name, and the provider's api and baseUrl"
	checkURL         remedy = "check the provider's api and baseUrl"
	checkFilter      remedy = "the provider's content filter stopped it, so check the filter's settings or use another model"
	checkProvider    remedy = "check the account, and that the model takes a JSON Schema and these token limits"
	raiseTimeout     remedy = "if it is only slow, raise the provider's timeout"
	raiseOutputLimit remedy = "raise the model's maxOutputTokens"
	lowerInputLimit  remedy = "lower the model's maxInputTokens"
	lowerBothLimits  remedy = "keep the model's maxInputTokens and maxOutputTokens together within its context"
)
