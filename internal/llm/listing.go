package llm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// Listing is the models that a provider lists. Each has its context size in tokens, or 0 if the provider does not say.
type Listing map[string]int

// ContextOf returns the context size of the model with this name at its provider, or 0 if that is not known.
func (l Listing) ContextOf(name string) int {
	if len(l) == 1 { // A server with one model, such as llama.cpp, answers with it under any name.
		return slices.Collect(maps.Values(l))[0]
	}
	return l[name]
}

// Probe reports whether a provider lists its models.
func (c *Catalog) Probe(ctx context.Context, provider string) error {
	_, err := c.List(ctx, provider)
	return err
}

// List asks a provider for its models, which spends no tokens. Its error says how to mend what fails.
func (c *Catalog) List(ctx context.Context, provider string) (Listing, error) {
	e, ok := c.endpoints[provider]
	if !ok {
		return nil, unknownProvider(provider, slices.Sorted(maps.Keys(c.endpoints)))
	}
	if e.unusable != nil {
		return nil, e.unusable
	}
	x, listing := &exchange{endpoint: e}, Listing{}
	failure := x.run(ctx, func(ctx context.Context) *Failure {
		response, err := e.sdks.ListModels(ctx, x.target()) //nolint:bodyclose // run closes it.
		if err != nil {
			return x.sendFailure(ctx, err)
		}
		return x.readAll(ctx, response, listing.read)
	})
	if failure != nil {
		return nil, e.describe(failure)
	}
	return listing, nil
}

// read takes a provider's answer. A server with no models may list null.
func (l Listing) read(body []byte) *Failure {
	list, failure := parse(body)
	if failure != nil {
		return failure
	}
	models := list.Get("data")
	if models.Type != gjson.JSON && list.Get("object").Str != "list" {
		return notAReply(body)
	}
	for _, model := range models.Array() {
		// These are where llama.cpp, vLLM and OpenRouter put it.
		size := cmp.Or(tokens(model.Get("meta.n_ctx")), tokens(model.Get("max_model_len")), tokens(model.Get("context_length")), new(int64))
		l[model.Get("id").Str] = int(*size)
	}
	return nil
}
