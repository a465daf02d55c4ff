package llm

import (
	"cmp"
	"iter"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/domain"
)

// anthropicFormat is Anthropic's Messages API.
type anthropicFormat struct{}

type anthropicStop struct {
	StopReason  string                                 `json:"stop_reason"`
	StopDetails struct{ Category, Explanation string } `json:"stop_details"`
}

type anthropicBody struct {
	anthropicStop
	Content content
}

type anthropicEvent struct {
	Type         string
	ContentBlock part `json:"content_block"`
	Delta        struct {
		part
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
		return notAReply(data)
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
			return failure.after(body.StopReason)
		}
		switch event.Type {
		case "message_start":
			reply.ResponseID, reply.Settings.Model = root.Get("message.id").Str, root.Get("message.model").Str
			opening = root.Get("message.usage")
			reply.Usage = anthropicUsage(gjson.Result{}, opening)
		case "content_block_start":
			body.Content = append(body.Content, event.ContentBlock)
		case "content_block_delta":
			body.Content = append(body.Content, event.Delta.part)
		case "message_delta":
			body.anthropicStop = cmp.Or(event.Delta.anthropicStop, body.anthropicStop)
			reply.Usage = anthropicUsage(root.Get("usage"), opening)
		case "message_stop":
			return body.finish(reply)
		}
	}
	return unfinished()
}

func (b anthropicBody) finish(reply *Reply) *Failure {
	if b.StopReason == "refusal" {
		reply.Kind, reply.Text = Refusal, cmp.Or(b.StopDetails.Explanation, b.StopDetails.Category)
		return nil
	}
	if !finishedWell(b.StopReason) {
		return endedEarly(b.StopReason)
	}
	var failure *Failure
	reply.Kind = Output
	reply.Text, reply.Reasoning, failure = b.Content.divide()
	return failure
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
