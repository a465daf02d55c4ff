package llm

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/andon/andon/internal/base/fault"
)

// format reads the replies of one API. It fills in what it learns of a reply even when it returns a failure.
type format interface {
	readWhole(body []byte, reply *Reply) *Failure
	readStream(events iter.Seq[[]byte], reply *Reply) *Failure
}

// endpoint is a provider made ready for calls.
type endpoint struct {
	Provider
	name    string
	key     string
	address *url.URL
	sdks    SDKs
	format  format
	client  *http.Client
	secrets secrets
	limiter *limiter
	// ask is askProvider, except in a [Scripted] catalog.
	ask func(ctx context.Context, x *exchange, request Request, reply *Reply) *Failure
	// unusable says why no request can be sent, and how to mend that.
	unusable error
}

func newEndpoint(name string, provider Provider, sdks SDKs, client *http.Client, getenv func(string) string) *endpoint {
	provider.Timeout = cmp.Or(provider.Timeout, defaultTimeout)
	provider.MaxConcurrent = cmp.Or(max(provider.MaxConcurrent, 0), defaultMaxConcurrent)
	e := &endpoint{Provider: provider, name: name, sdks: sdks, client: client, ask: askProvider, limiter: newLimiter(name, provider.MaxConcurrent)}
	if provider.APIKeyEnv != "" {
		e.key = strings.TrimSpace(getenv(provider.APIKeyEnv))
	}
	e.unusable = e.prepare()
	return e
}

func (e *endpoint) prepare() error {
	invalid := func(format string, args ...any) error {
		return fault.New(fault.InvalidInput, "the provider %q "+format, append([]any{e.name}, args...)...)
	}
	switch e.API {
	case OpenAIResponses:
		e.format = responsesFormat{}
	case OpenAIChat:
		e.format = chatFormat{}
	case Anthropic:
		e.format = anthropicFormat{}
	default:
		return invalid("needs an api: %s, %s or %s", OpenAIResponses, OpenAIChat, Anthropic)
	}
	var err error
	if e.address, err = parseBaseURL(e.BaseURL); err != nil {
		return invalid("has a baseUrl that %v", err)
	}
	e.secrets = newSecrets(e.key, e.address.User)
	switch {
	case e.APIKeyEnv != "" && e.key == "":
		return invalid("has no key; set %s in Andon's environment", e.APIKeyEnv)
	case strings.ContainsFunc(e.key, func(r rune) bool { return r < ' ' || r > '~' }):
		return invalid("has a key with a line break or another stray character; set %s to the key alone", e.APIKeyEnv)
	default:
		return nil
	}
}
