package hook

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

// Host is a coding agent that can call a hook.
type Host struct {
	// Name is its name on Andon's command line, and Title its own.
	Name, Title string
	// Settings is where it keeps its hooks, below a project or a home folder.
	Settings string
	// Timeout is how long it gives a hook, unless its settings say otherwise.
	Timeout time.Duration
	// Reminder says what a person must still do once the hook is in the settings. It may be empty.
	Reminder string

	// before and after name its events around a tool call. The first of after is for success.
	before string
	after  []string
	// skillLine comes before a shell line in the text of a skill, and nothing after it. It may be empty.
	skillLine string
	// lulls come when calls have ended that may have had no event of their own. Its transcript then says how.
	lulls []string
	// nesting are its tools whose calls hold other calls, which may need a person before the outer one can end.
	nesting []string
	// omitsAfter is set if some calls that it carries out get no event afterwards.
	omitsAfter bool
	// output reads what a call gave, from the event after it. turn names the model's turn before it, or is empty.
	output func(event, transcriptMark) output
	turn   func(*call) string
	// halts is set if a denial can also end its turn. Codex takes that for a fault of the hook, and makes the call.
	halts bool
	// attended names the variable that it sets to 1 if a person is there to see its prompts, and
	// promptModes the permission modes in which it is known to show a hook's question to them.
	attended    string
	promptModes []string
	// status is what it shows while it waits for the hook's answer, if it can be told.
	status string
	// unit is that of the time-outs in its settings.
	unit time.Duration
	deny func(event, reason string) reply
	// allow lets a call through, and approve also spares it the host's own prompt. Nil is silence.
	allow, approve *reply
}

// The events that have one name in every host.
const (
	sessionStart = "SessionStart"
	sessionEnd   = "SessionEnd"
)

// interrupt is Claude Code's event for a turn that was cut short, as by a refusal at its prompt.
const interrupt = "Interrupt"

// reply is what a hook prints. Codex lets a tool run if it meets a field that it does not know.
type reply struct {
	Decision string     `json:"decision,omitzero"`
	Reason   string     `json:"reason,omitzero"`
	Specific permission `json:"hookSpecificOutput,omitzero"`
	// Continue is false to end the agent's turn, and its user is then shown StopReason.
	Continue   *bool  `json:"continue,omitzero"`
	StopReason string `json:"stopReason,omitzero"`
}

type permission struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitzero"`
	Reason   string `json:"permissionDecisionReason,omitzero"`
	// Context is for the agent to read, after a call.
	Context string `json:"additionalContext,omitzero"`
}

// Hosts returns the coding agents that the hook knows.
func Hosts() []Host {
	const preToolUse = "PreToolUse"
	deny := func(event, reason string) reply {
		return reply{Specific: permission{Event: event, Decision: "deny", Reason: reason}}
	}
	return []Host{
		{
			Name: "claude", Title: "Claude Code", Settings: ".claude/settings.json", Timeout: 10 * time.Minute,
			before: preToolUse, after: []string{"PostToolUse", "PostToolUseFailure"}, unit: time.Second,
			skillLine: "PreSkillShellCommand", lulls: []string{"PostToolBatch", interrupt}, nesting: []string{"Skill", "Agent", "Task"},
			status:   "Asking Andon; a call that stays here waits in `andon inbox`",
			attended: "CLAUDE_CODE_SESSION_ATTENDED", promptModes: []string{"default", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"},
			deny: deny, approve: &reply{Specific: permission{Event: preToolUse, Decision: "allow"}},
			output: claudeOutput, turn: claudeTurn, halts: true,
		},
		{
			Name: "codex", Title: "Codex", Settings: ".codex/hooks.json", Timeout: 10 * time.Minute,
			Reminder: "Codex skips a hook until you have trusted it: start codex and enter /hooks.",
			before:   preToolUse, after: []string{"PostToolUse"}, omitsAfter: true, unit: time.Second, deny: deny,
			output: codexOutput, turn: codexTurn,
		},
		{
			Name: "gemini", Title: "Gemini CLI", Settings: ".gemini/settings.json", Timeout: time.Minute,
			Reminder: "Gemini CLI runs a project's hooks only in a folder that you have trusted.",
			before:   "BeforeTool", after: []string{"AfterTool"}, unit: time.Millisecond,
			// It would take what is on standard error for the answer, if there were none.
			deny: func(_, reason string) reply { return reply{Decision: "deny", Reason: reason} }, allow: &reply{},
			output: geminiOutput, turn: geminiTurn, halts: true,
		},
	}
}

// refuse denies a call for a cause, and ends the agent's turn too if the gate says so.
func (h Host) refuse(cause error) reply {
	denial := h.deny(h.before, explain(cause))
	if rejected, ok := errors.AsType[*client.RejectedError](cause); ok && rejected.EndTurn && h.halts {
		denial.Continue, denial.StopReason = new(false), "Andon stopped the agent, and told it: "+rejected.Reason
	}
	return denial
}

// events lists those that the hook takes.
func (h Host) events() []string {
	return slices.Concat([]string{sessionStart}, h.gates(), h.after, h.lulls, []string{sessionEnd})
}

// gates lists the events whose answer decides whether something runs.
func (h Host) gates() []string {
	if h.skillLine == "" {
		return []string{h.before}
	}
	return []string{h.before, h.skillLine}
}

// Attended reports whether the host that started this process says that a person is there to answer its prompts.
func (h Host) Attended() bool { return h.attended != "" && os.Getenv(h.attended) == "1" }

func (r *reply) write(out io.Writer) error {
	if r == nil {
		return nil
	}
	return json.NewEncoder(out).Encode(r)
}
