package coder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/hook"
)

// now is a time at which the sessions run.
var now = time.Date(2030, time.March, 1, 9, 0, 0, 0, time.UTC)

// listener is a session, and all that it has told of its agent.
type listener struct {
	*Session
	transcript strings.Builder
	home       string
	unhooked   bool
	stops      int
}

func listen(t *testing.T, name string) *listener {
	t.Helper()
	l := &listener{home: t.TempDir()}
	home, err := os.OpenRoot(l.home)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, home.Close()) })
	l.Session = For(hook.Host{Name: name, Title: name}).NewSession(SessionConfig{
		Transcript: &l.transcript, Home: home, Mask: strings.NewReplacer("open\nsesame", "[masked]").Replace,
		Hooked: func() bool { return !l.unhooked }, Stop: func() { l.stops++ }, Now: func() time.Time { return now },
	})
	return l
}

// hear takes the pieces of an agent's output, to its end.
func (l *listener) hear(t *testing.T, pieces ...string) Outcome {
	t.Helper()
	for _, piece := range pieces {
		n, err := l.Write([]byte(piece))
		require.NoError(t, err)
		require.Equal(t, len(piece), n)
	}
	require.NoError(t, l.Close())
	return l.Outcome()
}

// speakers have the least that each agent prints of a tool's output, and to end with "Done.".
var speakers = map[string]struct{ result, ending string }{
	"claude": {
		`{"type": "user", "message": {"content": [{"type": "tool_result", "content": %q}]}}` + "\n",
		`{"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}}` + "\n" + `{"type": "result", "subtype": "success", "result": "Done."}` + "\n",
	},
	"codex": {
		`{"type": "item.completed", "item": {"type": "command_execution", "status": "completed", "aggregated_output": %q}}` + "\n",
		`{"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}` + "\n" + `{"type": "turn.completed"}` + "\n",
	},
	"gemini": {
		`{"type": "tool_result", "status": "success", "output": %q}` + "\n",
		`{"type": "message", "role": "assistant", "content": "Done."}` + "\n" + `{"type": "result", "status": "success"}` + "\n",
	},
}

func TestOddStreams(t *testing.T) {
	t.Parallel()
	done := Outcome{Finished: true, Answer: "Done."}
	for name, says := range speakers {
		try := func(behaviour string, check func(*testing.T, *listener)) {
			t.Run(name+"/"+behaviour, func(t *testing.T) {
				t.Parallel()
				check(t, listen(t, name))
			})
		}
		try("events may come a byte at a time, with CRLF", func(t *testing.T, l *listener) {
			require.Equal(t, done, l.hear(t, strings.Split(strings.ReplaceAll(says.ending, "\n", "\r\n"), "")...))
			require.Equal(t, "Done.\n", l.transcript.String())
		})
		try("the last event needs no line break", func(t *testing.T, l *listener) {
			require.Equal(t, done, l.hear(t, strings.TrimSpace(says.ending)))
		})
		try("a last event that is cut is no finish, and is shown", func(t *testing.T, l *listener) {
			require.Zero(t, l.hear(t, says.ending[:len(says.ending)-3]))
			require.Contains(t, l.transcript.String(), `{"type": "`)
		})
		try("no output is no finish", func(t *testing.T, l *listener) {
			require.Zero(t, l.hear(t))
			require.Zero(t, l.Usage())
		})
		try("unknown events and fields of another type are passed over", func(t *testing.T, l *listener) {
			odd := `{"type": "weather", "result": "No.", "usage": {"input_tokens": 9}}` + "\n{}\n" + `{"type": 7}` + "\n"
			changed := strings.ReplaceAll(says.ending, "}\n", `, "error": 7, "usage": "none", "stats": []}`+"\n")
			require.Equal(t, done, l.hear(t, odd, changed, odd))
			require.Equal(t, "Done.\n", l.transcript.String())
			require.Zero(t, l.Usage())
		})
		try("a line that is no event is shown", func(t *testing.T, l *listener) {
			require.Equal(t, done, l.hear(t, "An update is available.\n\n", says.ending))
			require.Equal(t, "An update is available.\nDone.\n", l.transcript.String())
		})
		try("a long output is cut to its start and its end", func(t *testing.T, l *listener) {
			output := "first\n" + strings.Repeat("more\n", 1000) + strings.Repeat("x", 1<<20) + "\nlast"
			require.Equal(t, done, l.hear(t, fmt.Sprintf(says.result, output), says.ending))
			require.Regexp(t, `(?s)  first\n.*  … 983 more lines …\n.*  last\nDone\.\n$`, l.transcript.String())
			require.Less(t, l.transcript.Len(), 1000)
		})
		try("a line over the limit is left out, and the next one read", func(t *testing.T, l *listener) {
			const mebibyte = 1 << 20
			flood := slices.Repeat([]string{strings.Repeat("x", mebibyte)}, maxEventBytes/mebibyte+1)
			require.Equal(t, done, l.hear(t, append(flood, "\n"+says.ending)...))
			require.Equal(t, "[an event of more than 32 MiB is left out]\nDone.\n", l.transcript.String())
		})
		try("a secret is masked before part of it is left out", func(t *testing.T, l *listener) {
			l.hear(t, fmt.Sprintf(says.result, strings.Repeat("\n.", headLines-1)+"\nopen\nsesame"+strings.Repeat("\n.", 100)))
			require.Contains(t, l.transcript.String(), "[masked]")
			require.NotContains(t, l.transcript.String(), "open")
		})
		try("an event within a tool's output is only text", func(t *testing.T, l *listener) {
			require.Zero(t, l.hear(t, fmt.Sprintf(says.result, says.ending)))
		})
		try("a tool that runs without the hook ends the agent", func(t *testing.T, l *listener) {
			l.unhooked = true
			require.Equal(t, Outcome{Err: ErrUnhooked}, l.hear(t, fmt.Sprintf(says.result, "a"), fmt.Sprintf(says.result, "b"), says.ending))
			require.Equal(t, 1, l.stops)
		})
	}
}

func TestClaudeHasNotFinishedIfItGaveUpOnAHelper(t *testing.T) {
	t.Parallel()
	outcome := listen(t, "claude").hear(t, `{"type": "result", "subtype": "success", "result": "Done.", "subagent_stats": {"killed": {"system": 1}}}`)
	require.ErrorContains(t, outcome.Err, "gave up on a helper")
	require.False(t, outcome.Finished)
}

func TestCostIsCountedOnceThoughItsExportIsSentTwice(t *testing.T) {
	t.Parallel()
	const export = `{"resourceLogs": [{"scopeLogs": [{"logRecords": [{"timeUnixNano": "%d", "body": {"stringValue": "claude_code.api_request"},
		"attributes": [{"key": "cost_usd", "value": {"doubleValue": %v}}]}]}]}]}`
	l := listen(t, "claude")
	for _, each := range []string{fmt.Sprintf(export, 1, 0.1), fmt.Sprintf(export, 1, 0.1), fmt.Sprintf(export, 2, 0.2), fmt.Sprintf(export, 3, -5), "{"} {
		l.ReadTelemetry([]byte(each))
	}
	require.Equal(t, "0.3", l.Usage().Cost.String())
	l.hear(t, `{"type": "result", "subtype": "success", "total_cost_usd": 0.35000000000000003}`)
	require.Equal(t, "0.35", l.Usage().Cost.String(), "its own total has the calls that were not exported")
}

func TestTokensAreCountedAsTheAgentNotesThem(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ folder, entry string }{
		"codex":  {".codex/sessions/2030", `{"type": "token_usage_record", "payload": {"response_id": "%d", "usage": {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5}}}`},
		"gemini": {".gemini/tmp/work/chats", `{"id": "%d", "tokens": {"input": 100, "cached": 60, "output": 3, "thoughts": 2, "total": 105}}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := listen(t, name)
			folder := filepath.Join(l.home, c.folder)
			require.NoError(t, os.MkdirAll(folder, 0o700))
			write := func(file, text string) {
				require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o600))
			}
			calls := func(n int64) Usage { return Usage{Input: n * 100, Cached: n * 60, Output: n * 5} }
			entry := func(id int) string { return fmt.Sprintf(c.entry+"\n", id) }

			write("main.jsonl", entry(1)+entry(2)[:20])
			require.Equal(t, calls(1), l.Usage(), "half a line waits for its end")
			write("main.jsonl", entry(1)+entry(2)+entry(2))
			require.Equal(t, calls(2), l.Usage(), "a call that is noted again counts once")
			write("helper.jsonl", entry(3))
			require.Equal(t, calls(3), l.Usage())
			require.NoError(t, os.RemoveAll(folder))
			require.Equal(t, calls(3), l.Usage(), "what was counted stays so")
		})
	}
}
