package llm

import (
	"cmp"
	"encoding/json"
	"iter"
	"strings"
)

// responsesFormat is OpenAI's Responses API.
type responsesFormat struct{}

type responseBody struct {
	Status            string
	IncompleteDetails struct{ Reason string } `json:"incomplete_details"`
	Output            []responseItem
}

type responseItem struct {
	Type, Status, Phase string
	Content, Summary    content
}

func (responsesFormat) readWhole(data []byte, reply *Reply) *Failure {
	body, root, failure := decode[responseBody](data)
	usage := root.Get("usage")
	reply.ResponseID, reply.Settings.Model = root.Get("id").Str, root.Get("model").Str
	reply.Usage = newUsage(tokens(usage.Get("input_tokens")), tokens(usage.Get("input_tokens_details.cached_tokens")), tokens(usage.Get("output_tokens")))
	switch {
	case failure != nil:
		return failure.after(root.Get("incomplete_details.reason").Str)
	case body.Status == "" && body.Output == nil:
		return notAReply(data)
	case body.Status != "completed":
		return endedEarly(cmp.Or(body.IncompleteDetails.Reason, body.Status))
	default:
		return readResponseItems(body.Output, reply)
	}
}

func readResponseItems(items []responseItem, reply *Reply) (failure *Failure) {
	var answer strings.Builder
	var refusals, thoughts []string
	for _, item := range items {
		switch {
		case item.Status != "" && item.Status != "completed":
			return endedEarly(item.Status)
		case item.Type == "reasoning":
			for _, part := range item.Summary {
				thoughts = append(thoughts, part.Text)
			}
			continue
		case item.Type != "message":
			failure = unexpectedContent(item.Type)
		}
		for _, part := range item.Content {
			switch {
			case part.Type == "refusal":
				refusals = append(refusals, part.Refusal)
			case part.Type != "output_text" && part.Type != "text":
				failure = unexpectedContent(part.Type)
			case item.Phase == "" || item.Phase == "final_answer":
				answer.WriteString(part.Text)
			case item.Phase != "commentary":
				failure = unexpectedContent(item.Phase)
			}
		}
	}
	reply.Reasoning = paragraphs(thoughts)
	if refusals != nil {
		reply.Kind, reply.Text = Refusal, paragraphs(refusals)
		return nil
	}
	reply.Kind, reply.Text = Output, answer.String()
	return failure
}

type responseEvent struct {
	Type     string
	Response json.RawMessage
}

// readStream passes over the deltas, since the terminal event holds the whole response.
func (f responsesFormat) readStream(events iter.Seq[[]byte], reply *Reply) *Failure {
	for data := range events {
		if string(data) == streamDone {
			break
		}
		event, root, failure := decode[responseEvent](data)
		if failure != nil {
			return failure
		}
		switch event.Type {
		case "response.created":
			reply.ResponseID, reply.Settings.Model = root.Get("response.id").Str, root.Get("response.model").Str
		case "response.completed":
			return f.readWhole(event.Response, reply)
		case "response.incomplete", "response.failed":
			return cmp.Or(f.readWhole(event.Response, reply), endedEarly(event.Type))
		}
	}
	return unfinished()
}
