package coder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/andon/andon/internal/agent/wall"
)

// bypassTrust has Codex run a hook that no person has been shown.
const bypassTrust = "--dangerously-bypass-hook-trust"

func codex() Agent {
	keys := signIn{
		folder: ".codex", folderVariable: "CODEX_HOME", variables: "CODEX_API_KEY OPENAI_API_KEY",
		files:  map[string]string{"auth.json": "{", "config.toml": "model_provider"},
		advice: "set CODEX_API_KEY, or run `codex login`",
	}
	return Agent{
		pkg: "@openai/codex", signIn: keys,
		newReader: func(s *Session) reader { return &codexReader{Session: s, begun: map[string]bool{}} },
		ledger:    &ledger{folder: ".codex/sessions", read: readCodexLedger},
		launch: func(setting Setting) (Launch, error) {
			launch := Launch{
				// Each worktree is new to it. Its own sandbox would not let it commit, and its plugins call github.com as it starts.
				Arguments: []string{
					"exec", "--json", "--trust", bypassTrust, "--dangerously-bypass-approvals-and-sandbox", "--enable", "hooks", "--disable", "plugins",
					"--config", "analytics.enabled=false", // The wall's refusal of its reports would stand in each failure's message.
				},
				Furnish: hookAtHome(setting.Hook),
			}
			// It does not read the variable that most people have.
			if key := wall.Lookup(setting.Environ, "OPENAI_API_KEY"); key != "" && wall.Lookup(setting.Environ, "CODEX_API_KEY") == "" && keys.read(setting.Environ, "auth.json") == "" {
				launch.Environ = []string{"CODEX_API_KEY=" + key}
			}
			return launch, nil
		},
	}
}

type codexEvent struct {
	Type, Message string
	Item          codexItem
	Usage         codexUsage
	Error         struct{ Message string }
}

type codexItem struct {
	ID, Type, Status, Text, Message string

	Command  string
	Output   string `json:"aggregated_output"`
	ExitCode int    `json:"exit_code"`
	Changes  []struct{ Path, Kind string }

	Server, Tool, Query string
	Arguments           json.RawMessage
}

type codexUsage struct {
	Input  int64 `json:"input_tokens"`
	Cached int64 `json:"cached_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (u codexUsage) usage() Usage { return Usage{Input: u.Input, Cached: u.Cached, Output: u.Output} }

// codexReader reads `codex exec --json`.
type codexReader struct {
	*Session
	lastWords string
	// begun has the calls that are in the transcript and have not ended.
	begun map[string]bool
}

func (r *codexReader) flush() {}

func (r *codexReader) read(line []byte) {
	switch e := decode[codexEvent](line); e.Type {
	case "item.started":
		r.begun[e.Item.ID] = r.begin(e.Item)
	case "item.completed":
		r.complete(e.Item)
	case "error":
		r.say(e.Message)
	case "turn.completed":
		r.countTotal(e.Usage.usage())
		r.finish(r.lastWords)
	case "turn.failed":
		r.outcome.Err = r.failureOf(e.Error.Message, "", time.Time{})
	}
}

// begin notes an item if it is a tool call, and reports whether it is.
func (r *codexReader) begin(item codexItem) bool {
	switch item.Type {
	case "command_execution":
		r.noteCall("shell", item.Command)
	case "file_change":
		for _, change := range item.Changes {
			r.noteCall(change.Kind, change.Path)
		}
	case "mcp_tool_call", "collab_tool_call", "web_search":
		r.noteCall(strings.TrimSpace(item.Server+" "+cmp.Or(item.Tool, item.Type)), cmp.Or(item.Query, subjectOf(item.Arguments)))
	default:
		return false
	}
	return true
}

func (r *codexReader) complete(item codexItem) {
	isCall := r.begun[item.ID] || r.begin(item)
	delete(r.begun, item.ID)
	switch {
	case isCall && item.ExitCode != 0:
		r.noteResult(item.Output, fmt.Sprint("exit status ", item.ExitCode))
	case isCall:
		r.noteResult(item.Output, strings.TrimPrefix(item.Status, "completed"))
	case item.Type == "agent_message":
		r.lastWords = item.Text
		r.say(item.Text)
	case item.Type == "error" && !strings.Contains(item.Message, bypassTrust):
		r.say(item.Message)
	}
}

func readCodexLedger(line []byte) (string, Usage) {
	const kind = "token_usage_record"
	if !bytes.Contains(line, []byte(kind)) {
		return "", Usage{}
	}
	record := decode[struct {
		Type    string
		Payload struct {
			Thread   string `json:"thread_id"`
			Response string `json:"response_id"`
			Usage    codexUsage
		}
	}](line)
	if record.Type != kind {
		return "", Usage{}
	}
	return record.Payload.Thread + " " + record.Payload.Response, record.Payload.Usage.usage()
}
