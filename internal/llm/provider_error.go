package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// parse reads a body or an event that came with a successful status. It fails if that is
// not a JSON object or reports an error, and in the second case still returns the object.
func parse(data []byte) (gjson.Result, *Failure) {
	if !json.Valid(data) {
		return gjson.Result{}, notAReply(data)
	}
	root := gjson.ParseBytes(data)
	switch {
	case errorIn(root).Exists() || root.Get("type").Str == "error" || root.Get("object").Str == "error":
		return root, providerError(http.StatusOK, data)
	case !root.IsObject():
		return gjson.Result{}, notAReply(data)
	default:
		return root, nil
	}
}

// decode is [parse] that also fills in the fields whose types must be right.
func decode[T any](data []byte) (T, gjson.Result, *Failure) {
	var fields T
	root, failure := parse(data)
	if failure == nil && json.Unmarshal(data, &fields) != nil {
		failure = notAReply(data)
	}
	return fields, root, failure
}

// errorIn looks in each place where some provider puts an error.
func errorIn(root gjson.Result) gjson.Result {
	for _, path := range []string{"error", "0.error", "choices.0.error"} {
		if found := root.Get(path); found.IsObject() || found.Str != "" || found.Type == gjson.True {
			return found
		}
	}
	return gjson.Result{}
}

// providerError reads an error that a provider sent, in any shape and with any status.
func providerError(status int, body []byte) *Failure {
	failure := failf(Retryable, "answered with HTTP %d", status)
	if status == http.StatusOK {
		failure.Message = "reported an error"
	}
	var detail gjson.Result
	if json.Valid(body) {
		detail = gjson.ParseBytes(body)
		if nested := errorIn(detail); nested.Exists() {
			detail = nested
		}
	}
	code, kind := detail.Get("code"), detail.Get("type").Str
	if status == http.StatusOK && code.Type == gjson.Number {
		status = int(code.Int())
	}
	failure.Class, failure.remedy = classify(status, detail.Get("details.error_code").Str, code.Str, kind)

	failure.quoted = cmp.Or(detail.Get("message").Str, detail.Str, string(body))
	if name := cmp.Or(code.Str, kind); name != "" {
		failure.quoted = name + ": " + failure.quoted
	}
	// OpenRouter keeps the words of the provider behind it here.
	if upstream := detail.Get("metadata.raw").Str; upstream != "" {
		failure.quoted += ": " + upstream
	}
	return failure
}

// classify goes by an error's names, the most exact first, and then by its status.
func classify(status int, names ...string) (FailureClass, remedy) {
	invalid := false
	for _, name := range names {
		switch name {
		case "insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded", "billing_error":
			return Misconfigured, checkBilling
		case "invalid_api_key", "authentication_error":
			return Misconfigured, checkKey
		case "permission_error":
			return Misconfigured, checkAccess
		case "model_not_found", "not_found_error":
			return Misconfigured, checkModel
		case "context_length_exceeded", "exceed_context_size_error", "request_too_large":
			return Capability, lowerInputLimit
		case "invalid_request_error", "invalid_prompt":
			invalid = true
		}
		if strings.Contains(name, "_spend_limit_") {
			return Misconfigured, checkBilling
		}
	}
	switch {
	case status == http.StatusUnauthorized:
		return Misconfigured, checkKey
	case status == http.StatusPaymentRequired:
		return Misconfigured, checkBilling
	case status == http.StatusForbidden:
		return Misconfigured, checkAccess
	case status == http.StatusNotFound:
		return Misconfigured, checkModel
	case status == http.StatusMethodNotAllowed, status/100 == 3:
		return Misconfigured, checkURL
	case status == http.StatusRequestEntityTooLarge:
		return Capability, lowerInputLimit
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests, status/100 == 5:
		return Retryable, noRemedy
	case status/100 == 4, invalid:
		return Capability, noRemedy
	default:
		return Retryable, noRemedy
	}
}
