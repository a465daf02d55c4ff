package coder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/andon/andon/internal/agent/wall"
)

// keyRetries is how often Claude Code may try a refused key again, as it renews a sign-in. It would go on for minutes.
const keyRetries = 3

func claude() Agent {
	return Agent{
		pkg: "@anthropic-ai/claude-code", ReportsCost: true, launch: launchClaude,
		newReader: func(s *Session) reader { return &claudeReader{Session: s} },
		signIn: signIn{
			folder: ".claude", folderVariable: "CLAUDE_CONFIG_DIR",
			variables: "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_FOUNDRY",
			files:     map[string]string{".credentials.json": "{", "settings.json": "apiKeyHelper ANTHROPIC_A CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_"},
			advice:    "set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints",
		},
	}
}

func launchClaude(setting Setting) (Launch, error) {
	hooks, err := setting.Hook.Merge([]byte(`{"disableAllHooks": false}`)) // These settings outrank the project's.
	launch := Launch{
		// Only the partial messages say how many tokens each reply had.
		Arguments: []string{"--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--settings", string(hooks)},
		// It would give up on helpers in the background after ten minutes, and exit as if they had finished.
		// Waiting for ever is not enough, since it then also waits for a server that it has left running.
		Environ: []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS=0"},
	}
	// Its events have the cost only at the end, and its telemetry after each call. A person's own collector keeps that.
	if wall.Lookup(setting.Environ, "CLAUDE_CODE_ENABLE_TELEMETRY") == "" {
		launch.Environ = append(launch.Environ, "CLAUDE_CODE_ENABLE_TELEMETRY=1", "OTEL_METRICS_EXPORTER=none", "OTEL_LOGS_EXPORTER=otlp",
			"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=http/json", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT="+setting.TelemetryURL, "OTEL_LOGS_EXPORT_INTERVAL=1000")
	}
	return launch, err
}

type claudeEvent struct {
	Type, Subtype string
	// Helper is set in the events of a subagent.
	Helper  string `json:"parent_tool_use_id"`
	Message claudeMessage
	// Event is a piece of a reply.
	Event struct {
		Type    string
		Message claudeMessage
		Usage   claudeUsage
	}
	Limit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// Error names the kind of a failed call, in its reply or in the notice of a retry.
	Error       string
	Attempt     int
	RetryStatus int `json:"error_status"`

	IsError bool `json:"is_error"`
	Status  int  `json:"api_error_status"`
	Result  string
	Errors  []string
	Cost    float64                               `json:"total_cost_usd"`
	Helpers struct{ Killed struct{ System int } } `json:"subagent_stats"`
	// ModelUsage is that of the whole session, helpers included.
	ModelUsage map[string]struct{ InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int64 }
}

type claudeMessage struct {
	ID      string
	Usage   claudeUsage
	Content []claudeBlock
}

type claudeBlock struct {
	Type, Text, Name string
	Input            json.RawMessage
	// Content is a tool's output: a text, or more blocks.
	Content json.RawMessage
	IsError bool `json:"is_error"`
}

// claudeUsage has three kinds of input, none of which includes another.
type claudeUsage struct {
	Fresh   int64 `json:"input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Output  int64 `json:"output_tokens"`
}

func (u claudeUsage) usage() Usage {
	return Usage{Input: u.Fresh + u.Written + u.Read, Cached: u.Read, Output: u.Output}
}

// claudeReader reads `claude --print --output-format stream-json`.
type claudeReader struct {
	*Session
	// streaming is the ID of the reply whose pieces are coming.
	streaming string
	// errorKind is that of the last reply, and resets is when a limit that was hit ends.
	errorKind string
	resets    time.Time
}

func (r *claudeReader) flush() {}

func (r *claudeReader) read(line []byte) {
	switch e := decode[claudeEvent](line); {
	case e.Type == "stream_event" && e.Event.Type == "message_start":
		r.streaming = e.Event.Message.ID
		r.countCall(r.streaming, e.Event.Message.Usage.usage())
	case e.Type == "stream_event" && e.Event.Type == "message_delta":
		r.countCall(r.streaming, e.Event.Usage.usage())
	case e.Type == "assistant":
		r.errorKind = e.Error
		r.countCall(e.Message.ID, e.Message.Usage.usage())
		r.readBlocks(e)
	case e.Type == "user":
		r.readBlocks(e)
	case e.Type == "rate_limit_event":
		if r.resets = (time.Time{}); e.Limit.Status == "rejected" && e.Limit.ResetsAt > 0 {
			r.resets = time.Unix(e.Limit.ResetsAt, 0)
		}
	case e.Subtype == "api_retry":
		cause := fmt.Sprintf("The model's provider answered %d: %s.", e.RetryStatus, e.Error)
		if e.RetryStatus == 0 {
			cause = "The model's provider did not answer."
		}
		if r.say(cause); e.Error == "authentication_failed" && e.Attempt > keyRetries {
			r.stop(r.failureOf(cause, "", time.Time{}))
		}
	case e.Type == "result":
		r.readResult(e)
	}
}

func (r *claudeReader) readBlocks(e claudeEvent) {
	var by string
	if e.Helper != "" {
		by = "(helper) "
	}
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text" && e.Type == "assistant":
			r.say(by + block.Text)
		case block.Type == "tool_use":
			r.noteCall(by+block.Name, subjectOf(block.Input))
		case block.Type == "tool_result" && block.IsError:
			r.noteResult(block.output(), "failed")
		case block.Type == "tool_result":
			r.noteResult(block.output(), "")
		}
	}
}

func (b claudeBlock) output() string {
	texts := []string{decode[string](b.Content)}
	for _, block := range decode[[]claudeBlock](b.Content) {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "\n")
}

// readResult may be called again, when a helper's end starts another turn.
func (r *claudeReader) readResult(e claudeEvent) {
	total := Usage{Cost: dollars(e.Cost)}
	for _, used := range e.ModelUsage {
		total = total.Plus(claudeUsage{used.InputTokens, used.CacheCreationInputTokens, used.CacheReadInputTokens, used.OutputTokens}.usage())
	}
	r.countTotal(total)
	switch {
	case e.IsError || e.Subtype != "success":
		r.outcome.Err = r.failureOf(cmp.Or(e.Result, strings.Join(e.Errors, "\n"), e.Subtype), fmt.Sprint(r.errorKind, " ", e.Status), r.resets)
	case e.Helpers.Killed.System > 0:
		r.outcome.Err = errors.New("it gave up on a helper that was still working")
	default:
		r.finish(e.Result)
	}
}

// ReadTelemetry takes one of Claude Code's exports of OpenTelemetry logs, in JSON, for the cost of its
// calls. Any goroutine may call it.
func (s *Session) ReadTelemetry(export []byte) {
	type record struct {
		TimeUnixNano string
		Body         struct{ StringValue string }
		Attributes   []struct {
			Key   string
			Value struct{ DoubleValue, IntValue json.Number }
		}
	}
	type logs struct {
		ResourceLogs []struct {
			ScopeLogs []struct{ LogRecords []record }
		}
	}
	for _, resource := range decode[logs](export).ResourceLogs {
		for _, scope := range resource.ScopeLogs {
			for _, record := range scope.LogRecords {
				for _, attribute := range record.Attributes {
					if record.Body.StringValue == "claude_code.api_request" && attribute.Key == "cost_usd" {
						cost, _ := cmp.Or(attribute.Value.DoubleValue, attribute.Value.IntValue).Float64()
						s.countCall(fmt.Sprint(record.TimeUnixNano, " ", cost), Usage{Cost: dollars(cost)}) // An export may be sent twice.
					}
				}
			}
		}
	}
}
