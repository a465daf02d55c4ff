package sdk

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/andon/andon/internal/llm"
)

// openAIDomains are where OpenAI and Azure serve OpenAI's own API.
var openAIDomains = []string{"openai.com", "openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com", "api.cognitive.microsoft.com"}

func openAIOptions(to llm.Target, response **http.Response) []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(to.BaseURL),
		option.WithAPIKey(to.Key),
		option.WithHTTPClient(to.Client),
		option.WithMaxRetries(0),
		option.WithResponseBodyInto(response),
	}
}

func listOpenAIModels(ctx context.Context, to llm.Target) (response *http.Response, err error) {
	service := openai.NewModelService()
	_, err = service.List(ctx, openAIOptions(to, &response)...)
	return response, err
}

func sendResponse(ctx context.Context, to llm.Target, request llm.Request) (response *http.Response, err error) {
	params := responses.ResponseNewParams{
		Model:           request.Model,
		MaxOutputTokens: openai.Int(int64(request.MaxOutputTokens)),
		Store:           openai.Bool(false),
	}
	if request.System != "" {
		params.Instructions = openai.String(request.System)
	}
	for _, message := range request.Messages {
		item := responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRole(message.Role))
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, item)
	}
	params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: request.SchemaName, Strict: openai.Bool(true)}
	service := responses.NewResponseService()
	// The SDK's field for a schema is a map, which would lose the order that the model answers in.
	_, err = service.New(ctx, params, append(openAIOptions(to, &response),
		option.WithJSONSet("text.format.schema", request.Schema), option.WithJSONSet("stream", to.Stream))...)
	return response, err
}

func sendChatCompletion(ctx context.Context, to llm.Target, request llm.Request) (response *http.Response, err error) {
	params := openai.ChatCompletionNewParams{Model: request.Model}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		if message.Role == llm.Assistant {
			params.Messages = append(params.Messages, openai.AssistantMessage(message.Text))
		} else {
			params.Messages = append(params.Messages, openai.UserMessage(message.Text))
		}
	}
	params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
		JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: request.SchemaName, Strict: openai.Bool(true), Schema: request.Schema},
	}
	// No one field suits all: Ollama reads only max_tokens, OpenAI's reasoning models reject
	// it, and OpenAI rejects the two together.
	if limit := openai.Int(int64(request.MaxOutputTokens)); isAt(to, openAIDomains...) {
		params.MaxCompletionTokens = limit
	} else {
		params.MaxTokens = limit
	}
	if to.Stream {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	options := append(openAIOptions(to, &response), option.WithJSONSet("stream", to.Stream))
	if isAt(to, "openrouter.ai") {
		// Otherwise it may route to a provider that ignores the schema.
		options = append(options, option.WithJSONSet("provider.require_parameters", true))
	}
	service := openai.NewChatCompletionService()
	_, err = service.New(ctx, params, options...)
	return response, err
}

// isAt reports whether the provider's host is one of the domains, or under one.
func isAt(to llm.Target, domains ...string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix("."+to.Host, "."+domain) })
}
