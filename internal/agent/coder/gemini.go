package coder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/andon/andon/internal/agent/hook"
)

func gemini() Agent {
	return Agent{
		pkg: "@google/gemini-cli", launch: launchGemini,
		newReader: func(s *Session) reader { return &geminiReader{Session: s} },
		ledger:    &ledger{folder: ".gemini/tmp", read: readGeminiLedger},
		signIn: signIn{
			folder: ".gemini", variables: "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENAI_USE_VERTEXAI GOOGLE_GENAI_USE_GCA",
			files:  map[string]string{"oauth_creds.json": "{", "settings.json": "vertex-ai gateway"},
			advice: "set GEMINI_API_KEY, or start gemini once and sign in",
		},
	}
}

func launchGemini(setting Setting) (Launch, error) {
	// A project's settings outrank all that we can give it, so it is not started if they would leave it ungated.
	if workspace, err := os.OpenRoot(setting.Workspace); err == nil {
		defer func() { _ = workspace.Close() }()
		name := setting.Hook.Host.Settings
		if off := hook.TurnedOffBy(readFrom(workspace, name, 0)); off != "" {
			return Launch{}, fmt.Errorf("%s in the project's %s would turn Andon's hook off; remove that", off, name)
		}
	}
	return Launch{
		Arguments: []string{"--yolo", "--output-format", "stream-json"},
		Environ:   []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, // It runs hooks only in a folder that it trusts.
		Furnish:   hookAtHome(setting.Hook),
	}, nil
}

type geminiEvent struct {
	Type, Role, Content, Message string
	Tool                         string `json:"tool_name"`
	Parameters                   json.RawMessage
	Status, Output               string
	Error                        struct{ Message string }
	// Stats count reasoning only in the total.
	Stats struct {
		Total  int64 `json:"total_tokens"`
		Input  int64 `json:"input_tokens"`
		Cached int64
	}
}

// geminiReader reads `gemini --output-format stream-json`.
type geminiReader struct {
	*Session
	// words are the pieces of a reply that is still coming, and lastWords the reply since the last tool call.
	words     strings.Builder
	lastWords string
	lastError string
}

func (r *geminiReader) flush() {
	r.say(r.words.String())
	r.lastWords += r.words.String()
	r.words.Reset()
}

func (r *geminiReader) read(line []byte) {
	e := decode[geminiEvent](line)
	if e.Type == "message" && e.Role == "assistant" {
		r.words.WriteString(e.Content)
		return
	}
	r.flush()
	switch e.Type {
	case "tool_use":
		r.lastWords = ""
		r.noteCall(e.Tool, subjectOf(e.Parameters))
	case "tool_result":
		r.noteResult(cmp.Or(e.Output, e.Error.Message), strings.TrimPrefix(e.Status, "success"))
	case "error":
		r.lastError = e.Message
		r.say(e.Message)
	case "result":
		r.countTotal(Usage{Input: e.Stats.Input, Cached: e.Stats.Cached, Output: e.Stats.Total - e.Stats.Input})
		if e.Status == "success" {
			r.finish(r.lastWords)
		} else {
			r.outcome.Err = r.failureOf(cmp.Or(e.Error.Message, r.lastError, e.Status), "", time.Time{})
		}
	}
}

// readGeminiLedger reads a message, which is written again whenever one of its tool calls moves on.
func readGeminiLedger(line []byte) (string, Usage) {
	if !bytes.Contains(line, []byte(`"tokens"`)) {
		return "", Usage{}
	}
	message := decode[struct {
		ID     string
		Tokens struct{ Input, Cached, Total int64 }
	}](line)
	return message.ID, Usage{Input: message.Tokens.Input, Cached: message.Tokens.Cached, Output: message.Tokens.Total - message.Tokens.Input}
}
