package llm

import (
	"cmp"
	"encoding/json"
	"net/http"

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
	if status == http.StatusOK {
		status = cmp.Or(int(code.Int()), status)
	}
	failure.quoted = cmp.Or(detail.Get("message").Str, detail.Str, string(body))
	if name := cmp.Or(code.Str, kind); name != "" {
		failure.quoted = name + ": " + failure.quoted
	}
	// OpenRouter keeps the words of the provider behind it here.
	if upstream := detail.Get("metadata.raw").Str; upstream != "" {
		failure.quoted += ": " + upstream
	}
	failure.Class, failure.remedy = classify(status, failure.quoted,
		detail.Get("details.error_code").Str, detail.Get("details.0.reason").Str, detail.Get("innererror.code").Str, code.Str, kind)
	return failure
}
