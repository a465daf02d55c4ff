package llm

import "net/http"

const OpenAIURL, AnthropicURL = openAIURL, anthropicURL

// Transport answers a provider's requests in place of the network.
type Transport func(*http.Request) (*http.Response, error)

func (f Transport) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (c *Catalog) SetTransport(provider string, transport Transport) {
	c.endpoints[provider].client = &http.Client{Transport: transport}
}
