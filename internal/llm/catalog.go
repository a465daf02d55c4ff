package llm

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	openAIURL    = "https://api.openai.com/v1"
	anthropicURL = "https://api.anthropic.com"
)

// Catalog is the providers and models that one server can call. It is safe for concurrent use.
type Catalog struct {
	endpoints map[string]*endpoint
	listed    []string
	specs     map[string]Spec
}

// NewCatalog holds the configured providers and the built-in ones, "openai" and "anthropic".
// It reads their keys through getenv, once.
func NewCatalog(config Config, sdks SDKs, getenv func(string) string) *Catalog {
	client := &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: defaultMaxConcurrent,
			IdleConnTimeout:     30 * time.Second,
		},
		// A redirect would take the key and the prompt where the operator did not send them.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	catalog := &Catalog{endpoints: map[string]*endpoint{}, specs: maps.Clone(config.Models)}
	for name, provider := range withBuiltIn(config.Providers) {
		e := newEndpoint(name, provider, sdks, client, getenv)
		catalog.endpoints[name] = e
		if _, configured := config.Providers[name]; configured || e.key != "" {
			catalog.listed = append(catalog.listed, name)
		}
	}
	slices.Sort(catalog.listed)
	return catalog
}

func builtIn() map[string]Provider {
	return map[string]Provider{
		"openai":    {API: OpenAIResponses, BaseURL: openAIURL, APIKeyEnv: "OPENAI_API_KEY"},
		"anthropic": {API: Anthropic, BaseURL: anthropicURL, APIKeyEnv: "ANTHROPIC_API_KEY"},
	}
}

// withBuiltIn lays the configured providers over the built-in ones. A built-in key is
// inherited only together with its URL.
func withBuiltIn(configured map[string]Provider) map[string]Provider {
	providers := builtIn()
	for name, provider := range configured {
		base := providers[name]
		provider.API = cmp.Or(provider.API, base.API)
		provider.BaseURL = cmp.Or(provider.BaseURL, base.BaseURL, defaultURL(provider.API))
		if strings.TrimRight(provider.BaseURL, "/") == base.BaseURL {
			provider.APIKeyEnv = cmp.Or(provider.APIKeyEnv, base.APIKeyEnv)
		}
		providers[name] = provider
	}
	return providers
}

// defaultURL has none for Chat Completions, where a forgotten URL would send another
// vendor's key to OpenAI.
func defaultURL(api API) string {
	switch api {
	case OpenAIResponses:
		return openAIURL
	case Anthropic:
		return anthropicURL
	default:
		return ""
	}
}

// lookup returns the provider of a model, and the model's name there.
func lookup[P Provider | *endpoint](providers map[string]P, model string) (provider P, name string, err error) {
	if model == definition.RulesModel {
		return provider, "", fault.New(fault.InvalidInput, "the model %q has no provider; write PROVIDER/MODEL", model)
	}
	if err := definition.CheckModel(model); err != nil {
		return provider, "", err
	}
	prefix, name, _ := strings.Cut(model, "/")
	provider, ok := providers[prefix]
	if !ok {
		return provider, "", unknownProvider(prefix, slices.Sorted(maps.Keys(providers)))
	}
	return provider, name, nil
}

func unknownProvider(name string, known []string) error {
	return fault.New(fault.InvalidInput, `there is no provider %.80q; add it under "providers" in the server's --config file, or use one of: %s`,
		name, strings.Join(known, ", "))
}

// Spec returns the limits and price of a model, with defaults where none are configured.
func (c *Catalog) Spec(model string) Spec {
	spec := c.specs[model]
	spec.MaxInputTokens = cmp.Or(spec.MaxInputTokens, defaultMaxInputTokens)
	spec.MaxOutputTokens = cmp.Or(spec.MaxOutputTokens, defaultMaxOutputTokens)
	return spec
}

// CheckModel says, without I/O, why PROVIDER/MODEL cannot be called and how to mend that.
func (c *Catalog) CheckModel(model string) error {
	e, _, err := lookup(c.endpoints, model)
	if err != nil {
		return err
	}
	return e.unusable
}

// CheckProvider says why no provider goes by the name in PROVIDER/MODEL. One that only lacks its key passes.
func (c *Catalog) CheckProvider(model string) error {
	_, _, err := lookup(c.endpoints, model)
	return err
}

// Known returns, sorted, the name of every provider, with its key or without.
func (c *Catalog) Known() []string { return slices.Sorted(maps.Keys(c.endpoints)) }

// Providers returns, sorted, the configured providers and the built-in ones whose key is set.
func (c *Catalog) Providers() []string { return slices.Clone(c.listed) }
