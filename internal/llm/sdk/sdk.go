// Package sdk writes requests with the providers' official SDKs, and is the only one that imports them.
//
// Each service is built alone, since an SDK's client would read keys and URLs from the environment.
package sdk

import (
	"context"
	"io"
	"iter"
	"net/http"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/andon/andon/internal/llm"
)

// Official implements [llm.SDKs].
type Official struct{}

// Send implements [llm.SDKs].
func (Official) Send(ctx context.Context, to llm.Target, request llm.Request) (*http.Response, error) {
	switch to.API {
	case llm.Anthropic:
		return sendMessage(ctx, to, request)
	case llm.OpenAIResponses:
		return sendResponse(ctx, to, request)
	default:
		return sendChatCompletion(ctx, to, request)
	}
}

// ListModels implements [llm.SDKs].
func (Official) ListModels(ctx context.Context, to llm.Target) (*http.Response, error) {
	if to.API == llm.Anthropic {
		return listAnthropicModels(ctx, to)
	}
	return listOpenAIModels(ctx, to)
}

// Events implements [llm.SDKs].
func (Official) Events(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		decoder := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(stream)})
		for decoder.Next() {
			if !yield(decoder.Event().Data, nil) {
				return
			}
		}
		if err := decoder.Err(); err != nil {
			yield(nil, err)
		}
	}
}
