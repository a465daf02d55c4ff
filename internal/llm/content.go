package llm

import (
	"encoding/json"
	"strings"
)

// content is what a message holds. Servers of each API give it as a list of parts, or as the text alone.
type content []part

// part is one piece of content, or a delta to one.
type part struct {
	Type, Text, Refusal string
	// Thinking is text at Anthropic, and a list of parts at Mistral.
	Thinking content
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*[]part)(c))
	}
	if text != "" {
		*c = content{{Type: "text", Text: text}}
	}
	return nil
}

// divide separates an answer from the thinking beside it. It fails on a part that is neither.
func (c content) divide() (answer, thinking string, failure *Failure) {
	var answered, thought strings.Builder
	for _, part := range c {
		switch part.Type {
		case "text", "text_delta", "output_text":
			answered.WriteString(part.Text)
		case "thinking", "thinking_delta":
			for _, inner := range part.Thinking {
				thought.WriteString(inner.Text)
			}
		case "redacted_thinking", "signature_delta":
		default:
			failure = unexpectedContent(part.Type)
		}
	}
	return answered.String(), thought.String(), failure
}

// finishedWell reports whether a reason for finishing is one of the servers' words for a whole answer.
func finishedWell(reason string) bool {
	switch strings.ToLower(reason) {
	case "stop", "stop_sequence", "end_turn", "eos", "eos_token":
		return true
	default:
		return false
	}
}
