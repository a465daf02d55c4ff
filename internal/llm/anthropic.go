package llm

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/domain"
)

// anthropicFormat is Anthropic's Messages API.
type anthropicFormat struct{}

// options are for a service built alone, which, unlike the SDK's client, reads nothing from
// the environment.
func (anthropicFormat) options(x *exchange, response **http.Response) []option.RequestOption {
	options := []option.RequestOption{
		// The SDK adds the version itself.
		option.WithBaseURL(strings.TrimSuffix(x.baseURL(), "/v1")),
		option.WithHTTPClient(x),
		option.WithMaxRetries(0),
		// Without a timeout, the SDK refuses a high token limit on a reply that is not streamed.
		option.WithRequestTimeout(x.Timeout),
		option.WithResponseBodyInto(response),
	}
	if x.key != "" {
		options = append(options, option.WithAPIKey(x.key))
	}
	return options
}

func (f anthropicFormat) list(ctx context.Context, x *exchange) (response *http.Response, err error) {
	service := anthropic.NewModelService()
	_, err = service.List(ctx, anthropic.ModelListParams{}, f.options(x, &response)...)
	return response, err
}

func (f anthropicFormat) send(ctx context.Context, x *exchange, request Request) (response *http.Response, err error) {
	params := anthropic.MessageNewParams{Model: request.Model, MaxTokens: int64(request.MaxOutputTokens)}
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System}}
	}
	for _, message := range request.Messages {
		switch block := anthropic.NewTextBlock(message.Text); {
		case message.Role != Assistant:
			params.Messages = append(params.Messages, anthropic.NewUserMessage(block))
		case !domain.Blank(message.Text): // The API rejects an empty answer that is shown back to it.
			params.Messages = append(params.Messages, anthropic.NewAssistantMessage(block))
		}
	}
	service := anthropic.NewMessageService()
	// The SDK's field for a schema is a map, which would lose the order that the model answers in.
	_, err = service.New(ctx, params, append(f.options(x, &response),
		option.WithJSONSet("output_config.format.type", "json_schema"),
		option.WithJSONSet("output_config.format.schema", request.Schema),
		option.WithJSONSet("stream", x.Stream))...)
	return response, err
}

// anthropicBlock is a block of content, or a delta to one.
type anthropicBlock struct{ Type, Text, Thinking string }

type anthropicStop struct {
	StopReason  string                                 `json:"stop_reason"`
	StopDetails struct{ Category, Explanation string } `json:"stop_details"`
}

type anthropicBody struct {
	anthropicStop
	Content []anthropicBlock
}

type anthropicEvent struct {
	Type         string
	ContentBlock anthropicBlock `json:"content_block"`
	Delta        struct {
		anthropicBlock
		anthropicStop
	}
}

func (anthropicFormat) readWhole(data []byte, reply *Reply) *Failure {
	body, root, failure := decode[anthropicBody](data)
	reply.ResponseID, reply.Settings.Model = root.Get("id").Str, root.Get("model").Str
	reply.Usage = anthropicUsage(root.Get("usage"), gjson.Result{})
	switch {
	case failure != nil:
		return failure
	case body.StopReason == "" && body.Content == nil:
		return junk(data)
	default:
		return body.finish(reply)
	}
}

func (anthropicFormat) readStream(events iter.Seq[[]byte], reply *Reply) *Failure {
	var body anthropicBody
	var opening gjson.Result
	for data := range events {
		event, root, failure := decode[anthropicEvent](data)
		if failure != nil {
			return failure
		}
		switch event.Type {
		case "message_start":
			reply.ResponseID, reply.Settings.Model = root.Get("message.id").Str, root.Get("message.model").Str
			opening = root.Get("message.usage")
			reply.Usage = anthropicUsage(gjson.Result{}, opening)
		case "content_block_start":
			body.Content = append(body.Content, event.ContentBlock)
		case "content_block_delta":
			body.Content = append(body.Content, event.Delta.anthropicBlock)
		case "message_delta":
			body.anthropicStop = cmp.Or(event.Delta.anthropicStop, body.anthropicStop)
			reply.Usage = anthropicUsage(root.Get("usage"), opening)
		case "message_stop":
			return body.finish(reply)
		}
	}
	return cutShort()
}

func (b anthropicBody) finish(reply *Reply) *Failure {
	if b.StopReason == "refusal" {
		reply.Kind, reply.Text = Refusal, cmp.Or(b.StopDetails.Explanation, b.StopDetails.Category)
		return nil
	}
	if b.StopReason != "end_turn" && b.StopReason != "stop_sequence" {
		return stopped(b.StopReason)
	}
	var answer, thinking strings.Builder
	for _, block := range b.Content {
		switch block.Type {
		case "text", "text_delta":
			answer.WriteString(block.Text)
		case "thinking", "thinking_delta":
			thinking.WriteString(block.Thinking)
		case "redacted_thinking", "signature_delta":
		default:
			return unexpected(block.Type)
		}
	}
	reply.Kind, reply.Text, reply.Reasoning = Output, answer.String(), thinking.String()
	return nil
}

// anthropicUsage adds the cached tokens, which this API counts apart, to the input. What
// opens a stream stands in for input counts that its end leaves out, but never for output.
func anthropicUsage(final, opening gjson.Result) domain.Usage {
	count := func(name string) gjson.Result {
		if found := final.Get(name); found.Type != gjson.Null {
			return found
		}
		return opening.Get(name)
	}
	input, read := tokens(count("input_tokens")), count("cache_read_input_tokens")
	for _, part := range []gjson.Result{read, count("cache_creation_input_tokens")} {
		if n := tokens(part); n != nil && input != nil {
			*input += *n
		} else if part.Type != gjson.Null {
			input = nil
		}
	}
	return newUsage(input, tokens(read), tokens(final.Get("output_tokens")))
}
