package sdk

import (
	"context"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
)

func anthropicOptions(to llm.Target, response **http.Response) []option.RequestOption {
	options := []option.RequestOption{
		// The SDK adds the version itself.
		option.WithBaseURL(strings.TrimSuffix(to.BaseURL, "/v1")),
		option.WithHTTPClient(to.Client),
		option.WithMaxRetries(0),
		// Without a timeout, the SDK refuses a high token limit on a reply that is not streamed.
		option.WithRequestTimeout(to.Timeout),
		option.WithResponseBodyInto(response),
	}
	if to.Key != "" {
		options = append(options, option.WithAPIKey(to.Key))
	}
	return options
}

func listAnthropicModels(ctx context.Context, to llm.Target) (response *http.Response, err error) {
	service := anthropic.NewModelService()
	_, err = service.List(ctx, anthropic.ModelListParams{}, anthropicOptions(to, &response)...)
	return response, err
}

func sendMessage(ctx context.Context, to llm.Target, request llm.Request) (response *http.Response, err error) {
	params := anthropic.MessageNewParams{Model: request.Model, MaxTokens: int64(request.MaxOutputTokens)}
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System}}
	}
	for _, message := range request.Messages {
		switch block := anthropic.NewTextBlock(message.Text); {
		case message.Role != llm.Assistant:
			params.Messages = append(params.Messages, anthropic.NewUserMessage(block))
		case !domain.Blank(message.Text): // The API rejects an empty answer that is shown back to it.
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(block))
		}
	}
	service := anthropic.NewMessageService()
	// The SDK's field for a schema is a map, which would lose the order that the model answers in.
	_, err = service.New(ctx, params, append(anthropicOptions(to, &response),
		option.WithJSONSet("output_config.format.type", "json_schema"),
		option.WithJSONSet("output_config.format.schema", request.Schema),
		option.WithJSONSet("stream", to.Stream))...)
	return response, err
}
