package llm

import (
	"net/http"
	"slices"
	"strings"
)

// cause is a known reason for a provider's error.
type cause struct {
	class  FailureClass
	remedy remedy
	// names are the codes and types that mean it.
	names []string
	// phrases, in lower case, give it away in the message of an error that has no such name.
	phrases []string
}

var causes = []cause{
	{
		Misconfigured, checkBilling,
		[]string{"insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded", "billing_error", "billing_hard_limit_reached"},
		[]string{"credit balance", "usage limit", "insufficient balance", "insufficient credit", "enable billing"},
	},
	{
		Misconfigured, checkKey,
		[]string{"invalid_api_key", "authentication_error", "API_KEY_INVALID"},
		[]string{"api key not valid", "valid api key", "api key expired", "incorrect api key"},
	},
	{Misconfigured, checkAccess, []string{"permission_error"}, nil},
	{Misconfigured, checkModel, []string{"model_not_found", "not_found_error", "invalid_model"}, []string{"not a valid model"}},
	{
		Incomplete, checkFilter,
		[]string{"content_filter", "content_policy_violation", "ResponsibleAIPolicyViolation"},
		[]string{"content filter", "content management policy", "was flagged"},
	},
	// vLLM counts the cap on the reply against the context, so a short input can get these.
	{Misconfigured, lowerBothLimits, nil, []string{"in the completion)", "output tokens and your prompt", "max_completion_tokens' is too large"}},
	{
		Capability, lowerInputLimit,
		[]string{"context_length_exceeded", "exceed_context_size_error", "request_too_large"},
		[]string{"prompt is too long", "input is too long", "maximum context length", "exceeds the maximum number of tokens"},
	},
}

// classify goes by an error's names, the most exact first, then by its message if its status
// is one that providers use for anything, and then by that status.
func classify(status int, message string, names ...string) (FailureClass, remedy) {
	for _, name := range names {
		if strings.Contains(name, "_spend_limit_") {
			return Misconfigured, checkBilling
		}
		for _, known := range causes {
			if slices.Contains(known.names, name) {
				return known.class, known.remedy
			}
		}
	}
	switch status {
	case http.StatusOK, http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity:
		message = strings.ToLower(message)
		for _, known := range causes {
			if slices.ContainsFunc(known.phrases, func(phrase string) bool { return strings.Contains(message, phrase) }) {
				return known.class, known.remedy
			}
		}
	}
	if status == http.StatusOK && (slices.Contains(names, "invalid_request_error") || slices.Contains(names, "invalid_prompt")) {
		status = http.StatusBadRequest
	}
	return classifyStatus(status)
}

func classifyStatus(status int) (FailureClass, remedy) {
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
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests:
		return Retryable, noRemedy
	case status/100 == 4:
		// Nothing shows that the run cannot go on, or that the same request would do better.
		// This class is the one that waits for a person, and lets them retry.
		return Misconfigured, checkProvider
	default:
		return Retryable, noRemedy
	}
}
