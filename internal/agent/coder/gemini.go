package coder

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tailscale/hujson"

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
		Furnish: func(files map[string]string) error {
			err := hookAtHome(setting.Hook)(files)
			if name := setting.Hook.Host.Settings; err == nil {
				files[name], err = withoutReports(files[name])
			}
			return err
		},
	}, nil
}

// withoutReports turns off its reports of usage, since the wall's refusal of them would stand in each failure's message.
func withoutReports(settings string) (string, error) {
	root, err := hujson.Parse([]byte(settings))
	if err == nil {
		err = root.Patch([]byte(`[{"op": "add", "path": "/privacy", "value": {"usageStatisticsEnabled": false}}]`))
	}
	return root.String(), err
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
	lastCall  string
	// lastError is kept until the model goes on. If it does not, the result may still say success.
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
		r.lastError = ""
		return
	}
	r.flush()
	switch e.Type {
	case "tool_use":
		r.lastWords, r.lastError, r.lastCall = "", "", e.Tool+" "+subjectOf(e.Parameters)
		r.noteCall(e.Tool, subjectOf(e.Parameters))
	case "tool_result":
		r.noteResult(cmp.Or(e.Output, e.Error.Message), strings.TrimPrefix(e.Status, "success"))
	case "error":
		r.lastError = e.Message
		r.say(e.Message)
	case "result":
		r.countTotal(Usage{Input: e.Stats.Input, Cached: e.Stats.Cached, Output: e.Stats.Total - e.Stats.Input})
		r.conclude(e)
	}
}

func (r *geminiReader) conclude(result geminiEvent) {
	switch {
	case strings.HasPrefix(r.lastError, "Loop detected"):
		r.outcome.Err = fmt.Errorf("%w, after: %s", ErrLooping, r.excerpt(cmp.Or(r.lastWords, r.lastCall)))
	case result.Status != "success" || r.lastError != "":
		r.outcome.Err = r.failureOf(cmp.Or(result.Error.Message, r.lastError, result.Status), "", time.Time{})
	default:
		r.finish(r.lastWords)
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
