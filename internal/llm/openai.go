package llm

import (
	"context"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// openAIFormat is what Responses and Chat Completions share.
type openAIFormat struct{}

// options are for a service built alone, which, unlike the SDK's client, reads nothing from
// the environment.
func (openAIFormat) options(x *exchange, response **http.Response) []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(x.baseURL()),
		option.WithAPIKey(x.key),
		option.WithHTTPClient(x),
		option.WithMaxRetries(0),
		option.WithResponseBodyInto(response),
	}
}

func (f openAIFormat) list(ctx context.Context, x *exchange) (response *http.Response, err error) {
	service := openai.NewModelService()
	_, err = service.List(ctx, f.options(x, &response)...)
	return response, err
}
