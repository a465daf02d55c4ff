package codertest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// These follow the recordings in ../testdata, and leave out fields that nothing reads.

type claude struct{ *agent }

func (c claude) start() {
	c.transcript = filepath.Join(c.home, ".claude", "projects", "work", session+".jsonl")
	c.record(object{"type": "user"})
	c.loadHooks(".claude/settings.json")
	c.hook("SessionStart", object{"source": "startup"})
	emit(object{"type": "system", "subtype": "init", "cwd": c.workspace, "session_id": session})
}

// export sends a call's cost where its telemetry is told to go.
func (c claude) export() {
	const logs = `{"resourceLogs": [{"scopeLogs": [{"logRecords": [{"timeUnixNano": "%d", "body": {"stringValue": "claude_code.api_request"},
		"attributes": [{"key": "cost_usd", "value": {"doubleValue": %v}}]}]}]}]}`
	address := os.Getenv("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT")
	if answer, err := http.Post(address, "application/json", strings.NewReader(fmt.Sprintf(logs, c.calls, Cost))); err == nil { //nolint:noctx // It is on loopback.
		_ = answer.Body.Close()
	}
}

func (c claude) reply(block object) {
	defer c.export()
	usage := object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 1}
	message := object{"id": fmt.Sprint("msg_", c.calls), "type": "message", "role": "assistant", "content": []object{}, "usage": usage}
	emit(object{"type": "stream_event", "event": object{"type": "message_start", "message": message}})
	message["content"] = []object{block}
	emit(object{"type": "assistant", "message": message})
	emit(object{"type": "stream_event", "event": object{"type": "message_delta", "usage": object{"output_tokens": OutputTokens}}})
}

func (c claude) call(move Move) {
	id, tool, input := fmt.Sprint("toolu_", c.calls), "Bash", object{"command": move.Command}
	if move.File != "" {
		tool, input = "Write", object{"file_path": filepath.Join(c.workspace, move.File), "content": move.Content + "\n"}
	}
	c.reply(object{"type": "tool_use", "id": id, "name": tool, "input": input})
	call := object{"tool_name": tool, "tool_input": input, "tool_use_id": id, "permission_mode": "default"}
	output, status := c.hook("PreToolUse", call), 1
	if output == "" {
		if output, status = c.carryOut(move); status == 0 {
			c.hook("PostToolUse", call, object{"tool_response": object{"stdout": output, "stderr": "", "interrupted": false}})
		} else {
			output = fmt.Sprintf("Exit code %d\n%s", status, output)
			c.hook("PostToolUseFailure", call, object{"error": output})
		}
	}
	result := object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": status != 0}
	emit(object{"type": "user", "message": object{"role": "user", "content": []object{result}}})
	c.hook("PostToolBatch", object{"tool_calls": []object{call}})
}

func (c claude) finish(words string) {
	c.reply(object{"type": "text", "text": words})
	c.result(object{"is_error": false, "result": words})
}

func (c claude) result(event object) {
	event["type"], event["subtype"], event["total_cost_usd"] = "result", "success", float64(c.calls)*Cost
	if event["modelUsage"] = (object{}); c.calls > 0 {
		event["modelUsage"] = object{"stand-in": object{
			"inputTokens": c.calls * (InputTokens - CachedTokens), "cacheReadInputTokens": c.calls * CachedTokens, "outputTokens": c.calls * OutputTokens,
		}}
	}
	emit(event)
}

func (c claude) refuse(resets time.Time) {
	words, kind, status := "Credit balance is too low", "billing_error", 400
	if !resets.IsZero() {
		words, kind, status = "You've hit your 5-hour limit · resets "+resets.Format("3:04pm (MST)"), "rate_limit", 429
		emit(object{"type": "rate_limit_event", "rate_limit_info": object{"status": "rejected", "resetsAt": resets.Unix(), "rateLimitType": "five_hour"}})
	}
	emit(object{"type": "assistant", "error": kind, "message": object{"id": "synthetic", "type": "message", "content": []object{{"type": "text", "text": words}}}})
	c.result(object{"is_error": true, "result": words, "api_error_status": status})
}

type codex struct{ *agent }

func (c codex) start() {
	c.transcript = filepath.Join(c.home, ".codex", "sessions", time.Now().Format("2006/01/02"), "rollout-"+session+".jsonl")
	c.record(object{"type": "session_meta"})
	c.loadHooks(".codex/hooks.json")
	emit(object{"type": "thread.started", "thread_id": session})
	emit(object{"type": "turn.started"})
	c.hook("SessionStart", object{"source": "startup"})
}

func (codex) usage(calls int) object {
	return object{"input_tokens": calls * InputTokens, "cached_input_tokens": calls * CachedTokens, "output_tokens": calls * OutputTokens}
}

func (c codex) reply() {
	c.record(object{"type": "token_usage_record", "payload": object{"thread_id": session, "response_id": fmt.Sprint("resp_", c.calls), "usage": c.usage(1)}})
}

func (c codex) call(move Move) {
	id := fmt.Sprint("call_", c.calls)
	tool, command, item := "Bash", move.Command, object{"type": "command_execution", "command": move.Command}
	if move.File != "" {
		tool, command = "apply_patch", fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", move.File, move.Content)
		item = object{"type": "file_change", "changes": []object{{"path": filepath.Join(c.workspace, move.File), "kind": "add"}}}
	}
	c.record(object{"type": "response_item", "payload": object{"type": "function_call", "call_id": id}, "metadata": object{"sampled_through_sequence": c.calls}})
	c.reply()
	call := object{"tool_name": tool, "tool_input": object{"command": command}, "tool_use_id": id}
	if c.hook("PreToolUse", call) != "" {
		return // It prints nothing of a call that is denied.
	}
	item["id"], item["status"] = fmt.Sprint("item_", c.calls), "in_progress"
	emit(object{"type": "item.started", "item": item})
	output, status := c.carryOut(move)
	if move.File == "" {
		item["aggregated_output"], item["exit_code"] = output, status
	}
	if item["status"] = "completed"; status != 0 {
		item["status"] = "failed"
	}
	c.record(object{"type": "event_msg", "payload": object{"type": "item_completed", "item": object{"id": id, "exit_code": status}}})
	emit(object{"type": "item.completed", "item": item})
	c.hook("PostToolUse", call, object{"tool_response": output})
}

func (c codex) finish(words string) {
	c.reply()
	emit(object{"type": "item.completed", "item": object{"id": fmt.Sprint("item_", c.calls), "type": "agent_message", "text": words}})
	emit(object{"type": "turn.completed", "usage": c.usage(c.calls)})
}

func (codex) refuse(resets time.Time) {
	words := "Quota exceeded. Check your plan and billing details."
	if !resets.IsZero() {
		words = "You’ve hit your usage limit. Try again at " + resets.Local().Format("Jan 2") + "th" + resets.Local().Format(", 2006 3:04 PM.")
	}
	emit(object{"type": "error", "message": words})
	emit(object{"type": "turn.failed", "error": object{"message": words}})
}

type gemini struct{ *agent }

func (g gemini) start() {
	g.transcript = filepath.Join(g.home, ".gemini", "tmp", "work", "chats", "session.jsonl")
	g.record(object{"sessionId": session})
	g.loadHooks(".gemini/settings.json")
	g.hook("SessionStart", object{"source": "startup"})
	emit(object{"type": "init", "session_id": session, "model": "stand-in"})
}

func (g gemini) reply() {
	g.record(object{"id": fmt.Sprint("message-", g.calls), "type": "gemini", "tokens": object{
		"input": InputTokens, "cached": CachedTokens, "output": OutputTokens, "total": InputTokens + OutputTokens,
	}})
}

func (g gemini) call(move Move) {
	tool, input := "run_shell_command", object{"command": move.Command}
	if move.File != "" {
		tool, input = "write_file", object{"file_path": move.File, "content": move.Content + "\n"}
	}
	g.reply()
	id, call := fmt.Sprint(tool, "_", g.calls), object{"tool_name": tool, "tool_input": input}
	emit(object{"type": "tool_use", "tool_name": tool, "tool_id": id, "parameters": input})
	if denial := g.hook("BeforeTool", call); denial != "" {
		emit(object{"type": "tool_result", "tool_id": id, "status": "error", "error": object{"message": denial}})
		return
	}
	output, status := g.carryOut(move)
	told := "Output: " + output
	if status != 0 {
		told += fmt.Sprint("\nExit Code: ", status)
	}
	g.hook("AfterTool", call, object{"tool_response": object{"llmContent": told, "returnDisplay": output}})
	emit(object{"type": "tool_result", "tool_id": id, "status": "success", "output": output})
}

func (g gemini) stats() object {
	return object{
		"total_tokens": g.calls * (InputTokens + OutputTokens), "input_tokens": g.calls * InputTokens, "output_tokens": g.calls * OutputTokens, "cached": g.calls * CachedTokens,
	}
}

func (g gemini) finish(words string) {
	g.reply()
	emit(object{"type": "message", "role": "assistant", "content": words, "delta": true})
	emit(object{"type": "result", "status": "success", "stats": g.stats()})
}

func (g gemini) refuse(resets time.Time) {
	words := "You have exhausted your daily quota on this model."
	if !resets.IsZero() {
		words = fmt.Sprintf("You have exhausted your capacity on this model. Your quota will reset after %v.", max(0, time.Until(resets).Round(time.Second)))
	}
	emit(object{"type": "result", "status": "error", "error": object{"type": "Error", "message": "[API Error: " + words + "]"}, "stats": g.stats()})
}
