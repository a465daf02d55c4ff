package llmtest

// ResponseID is the ID of every reply that the server composes.
const ResponseID = "reply_test"

func response(call Call, a Answer) object {
	part := object{"type": "output_text", "text": a.text}
	if a.ending == refused {
		part = object{"type": "refusal", "refusal": a.text}
	}
	status := map[ending]string{finished: "completed", refused: "completed", truncated: "incomplete", cut: "in_progress"}[a.ending]
	body := object{
		"id": ResponseID, "object": "response", "model": call.Model, "status": status, "error": nil,
		"output": []object{{"type": "message", "role": "assistant", "status": status, "content": []object{part}}},
	}
	if a.ending == truncated {
		body["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	if a.usage != nil && a.ending != cut {
		body["usage"] = object{"input_tokens": a.usage.input, "output_tokens": a.usage.output}
	}
	return body
}

func responseEvents(call Call, a Answer) []object {
	events := []object{{"type": "response.created", "response": response(call, Cut(""))}}
	delta, terminal := "response.output_text.delta", "response.completed"
	if a.ending == refused {
		delta = "response.refusal.delta"
	}
	for _, half := range halves(a.text) {
		events = append(events, object{"type": delta, "output_index": 0, "content_index": 0, "delta": half})
	}
	switch a.ending {
	case cut:
		return events
	case truncated:
		terminal = "response.incomplete"
	}
	return append(events, object{"type": terminal, "response": response(call, a)})
}

func completion(call Call, a Answer) object {
	body := object{
		"id": ResponseID, "object": "chat.completion", "model": call.Model,
		"choices": []object{{"index": 0, "message": chatMessage(a, a.text), "finish_reason": finishReason(a)}},
	}
	if a.usage != nil && a.ending != cut {
		body["usage"] = object{"prompt_tokens": a.usage.input, "completion_tokens": a.usage.output, "total_tokens": a.usage.input + a.usage.output}
	}
	return body
}

func chatMessage(a Answer, text string) object {
	if a.ending == refused {
		return object{"role": "assistant", "content": nil, "refusal": text}
	}
	return object{"role": "assistant", "content": text, "refusal": nil}
}

func finishReason(a Answer) *string {
	return map[ending]*string{finished: new("stop"), refused: new("stop"), truncated: new("length")}[a.ending]
}

func completionChunks(call Call, a Answer) []object {
	chunk := func(choices ...object) object {
		return object{"id": ResponseID, "object": "chat.completion.chunk", "model": call.Model, "choices": append([]object{}, choices...)}
	}
	var chunks []object
	for _, half := range halves(a.text) {
		chunks = append(chunks, chunk(object{"index": 0, "delta": chatMessage(a, half), "finish_reason": nil}))
	}
	if a.ending == cut {
		return chunks
	}
	last := chunk()
	last["usage"] = completion(call, a)["usage"]
	return append(chunks, chunk(object{"index": 0, "delta": object{}, "finish_reason": finishReason(a)}), last, nil)
}

func message(call Call, a Answer) object {
	body := object{
		"id": ResponseID, "type": "message", "role": "assistant", "model": call.Model,
		"content":     []object{{"type": "text", "text": a.text}},
		"stop_reason": map[ending]*string{finished: new("end_turn"), refused: new("refusal"), truncated: new("max_tokens")}[a.ending],
	}
	if a.ending == refused {
		body["content"] = []object{}
		body["stop_details"] = object{"type": "refusal", "category": nil, "explanation": a.text}
	}
	if a.usage != nil && a.ending != cut {
		body["usage"] = object{"input_tokens": a.usage.input, "output_tokens": a.usage.output}
	}
	return body
}

func messageEvents(call Call, a Answer) []object {
	opening, whole := message(call, Cut("")), message(call, a)
	opening["content"] = []object{}
	ending := object{"type": "message_delta", "delta": object{"stop_reason": whole["stop_reason"], "stop_details": whole["stop_details"]}}
	if a.usage != nil {
		opening["usage"] = object{"input_tokens": a.usage.input, "output_tokens": 1}
		ending["usage"] = object{"output_tokens": a.usage.output}
	}
	events := []object{{"type": "message_start", "message": opening}, {"type": "ping"}}
	if a.ending != refused {
		events = append(events, object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}})
		for _, half := range halves(a.text) {
			events = append(events, object{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": half}})
		}
		events = append(events, object{"type": "content_block_stop", "index": 0})
	}
	if a.ending == cut {
		return events
	}
	return append(events, ending, object{"type": "message_stop"})
}
