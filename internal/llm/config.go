package llm

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	defaultTimeout         = 2 * time.Minute
	defaultMaxConcurrent   = 8
	defaultMaxInputTokens  = 32000
	defaultMaxOutputTokens = 4096
)

// API is a wire format.
type API string

// The wire formats that a provider may speak.
const (
	OpenAIResponses API = "openai-responses"
	OpenAIChat      API = "openai-chat"
	Anthropic       API = "anthropic"
)

// Provider says where and how to reach models. A zero field takes its default.
type Provider struct {
	API API
	// APIKeyEnv names the environment variable that holds the key, if one is needed.
	BaseURL, APIKeyEnv string
	// Timeout covers a whole call, to the last byte of its reply.
	Timeout       time.Duration
	Stream        bool
	MaxConcurrent int
}

// Spec is what the operator says about one model. A zero limit takes its default.
type Spec struct {
	MaxInputTokens, MaxOutputTokens int
	// Price is nil for an unpriced model.
	Price *Price
}

// Config is the part of the server's configuration that concerns models.
type Config struct {
	Providers map[string]Provider
	// Models is keyed by PROVIDER/MODEL.
	Models map[string]Spec
}

// ReadConfig reads the "providers" and "models" keys of the server's file, either of which
// may be absent. It records faults in their document.
func ReadConfig(providers, models *document.Value) Config {
	config := Config{Providers: map[string]Provider{}, Models: map[string]Spec{}}
	for _, entry := range providers.Entries() {
		config.Providers[entry.Key()] = readProvider(entry)
	}
	known := withBuiltIn(config.Providers)
	for _, entry := range models.Entries() {
		if _, _, err := lookup(known, entry.Key()); err != nil && !providers.Faulty() {
			entry.KeyFaultf("%v", err)
		}
		config.Models[entry.Key()] = readSpec(entry)
	}
	return config
}

func readProvider(v *document.Value) Provider {
	if definition.CheckName(v.Key()) != nil || strings.Contains(v.Key(), ".") {
		v.KeyFaultf(`a provider's name is 1 to 64 of a-z, A-Z, 0-9, "-" and "_", starting with a letter or a digit`)
	}
	fields := v.Fields("api", "baseUrl", "apiKeyEnv", "timeout", "stream", "maxConcurrent")
	address := fields.Get("baseUrl")
	provider := Provider{
		API:           document.Keyword(fields.Get("api"), "", OpenAIResponses, OpenAIChat, Anthropic),
		BaseURL:       address.Text(),
		APIKeyEnv:     fields.Get("apiKeyEnv").Variable("OPENAI_API_KEY"),
		Timeout:       fields.Get("timeout").Duration(defaultTimeout, time.Millisecond, time.Hour),
		Stream:        fields.Get("stream").Bool(false),
		MaxConcurrent: fields.Get("maxConcurrent").Int(defaultMaxConcurrent, 1, 10_000),
	}
	if _, ok := builtIn()[v.Key()]; !ok {
		fields.Require("api")
		if provider.API == OpenAIChat {
			fields.Require("baseUrl")
		}
	}
	// The URL is not repeated in a fault, since it may hold a key.
	if _, err := parseBaseURL(provider.BaseURL); err != nil && address.Present() {
		address.Faultf("%v", err)
	}
	return provider
}

func parseBaseURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, errors.New("must be an http or https URL, such as http://127.0.0.1:11434/v1")
	case address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("cannot have a query or a fragment; a key belongs in the variable that apiKeyEnv names")
	default:
		return address, nil
	}
}

func readSpec(v *document.Value) Spec {
	fields := v.Fields("maxInputTokens", "maxOutputTokens", "pricePerMillion")
	return Spec{
		MaxInputTokens:  fields.Get("maxInputTokens").Int(defaultMaxInputTokens, 1, maxTokens),
		MaxOutputTokens: fields.Get("maxOutputTokens").Int(defaultMaxOutputTokens, 1, maxTokens),
		Price:           readPrice(fields.Get("pricePerMillion")),
	}
}

func readPrice(v *document.Value) *Price {
	if !v.Present() {
		return nil
	}
	fields := v.Fields("input", "cachedInput", "output")
	input, cached, output := fields.Require("input").Money(), fields.Get("cachedInput").Money(), fields.Require("output").Money()
	if input == nil || output == nil {
		return nil
	}
	return &Price{Input: *input, CachedInput: *cmp.Or(cached, input), Output: *output}
}
