package llm

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/domain"
)

// streamDone closes a stream, but proves nothing: servers send it after errors too.
const streamDone = "[DONE]"

// chatFormat is Chat Completions, as OpenAI and compatible servers speak it.
type chatFormat struct{}

// chatBody is a whole completion, or one chunk of a stream.
type chatBody struct {
	Choices []struct {
		Index          int
		FinishReason   string `json:"finish_reason"`
		Message, Delta chatMessage
	}
}

type chatMessage struct {
	Content            content
	Refusal, Reasoning string
	ReasoningContent   string `json:"reasoning_content"`
}

func (m chatMessage) empty() bool {
	return len(m.Content) == 0 && m.Refusal == "" && m.Reasoning == "" && m.ReasoningContent == ""
}

// completion gathers the first choice of a reply.
type completion struct {
	content            content
	refusal, reasoning strings.Builder
	finishReason       string
	hasChoice          bool
}

func (c *completion) add(data []byte, reply *Reply) *Failure {
	body, root, failure := decode[chatBody](data)
	reply.ResponseID = cmp.Or(reply.ResponseID, root.Get("id").Str)
	reply.Settings.Model = cmp.Or(reply.Settings.Model, root.Get("model").Str)
	if usage := root.Get("usage"); usage.IsObject() {
		reply.Usage = chatUsage(usage)
	}
	if failure != nil {
		return failure.after(cmp.Or(c.finishReason, root.Get("choices.0.finish_reason").Str))
	}
	for _, choice := range body.Choices {
		if choice.Index != 0 {
			continue
		}
		message := choice.Delta
		if message.empty() {
			message = choice.Message
		}
		c.hasChoice = true
		c.content = append(c.content, message.Content...)
		for _, part := range message.Content {
			c.refusal.WriteString(part.Refusal)
		}
		c.refusal.WriteString(message.Refusal)
		c.reasoning.WriteString(cmp.Or(message.Reasoning, message.ReasoningContent))
		// A bad reason is final. A good one holds only if no more text follows it.
		if c.finishReason == "" || finishedWell(c.finishReason) && (choice.FinishReason != "" || !message.empty()) {
			c.finishReason = choice.FinishReason
		}
	}
	return nil
}

func (c *completion) finish(reply *Reply) *Failure {
	answer, thinking, failure := c.content.divide()
	reply.Reasoning = paragraphs([]string{c.reasoning.String(), thinking})
	switch {
	case !finishedWell(c.finishReason):
		return endedEarly(c.finishReason)
	case c.refusal.Len() > 0:
		reply.Kind, reply.Text = Refusal, c.refusal.String()
		return nil
	default:
		reply.Kind, reply.Text = Output, answer
		return failure
	}
}

func (chatFormat) readWhole(data []byte, reply *Reply) *Failure {
	var c completion
	if failure := c.add(data, reply); failure != nil {
		return failure
	}
	if !c.hasChoice {
		return notAReply(data)
	}
	return c.finish(reply)
}

func (chatFormat) readStream(events iter.Seq[[]byte], reply *Reply) *Failure {
	var c completion
	for data := range events {
		if string(data) == streamDone {
			break
		}
		if failure := c.add(data, reply); failure != nil {
			return failure
		}
	}
	return c.finish(reply)
}

func chatUsage(usage gjson.Result) domain.Usage {
	input, output := tokens(usage.Get("prompt_tokens")), tokens(usage.Get("completion_tokens"))
	// Gemini counts its thinking in the total alone.
	if total := tokens(usage.Get("total_tokens")); total != nil && input != nil && output != nil {
		*output = max(*output, *total-*input)
	}
	return newUsage(input, tokens(usage.Get("prompt_tokens_details.cached_tokens")), output)
}
