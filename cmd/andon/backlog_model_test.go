//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andon/andon/internal/agent/coder/codertest"
)

var providers = map[string]string{
	"claude": "https://api.anthropic.com", "codex": "https://api.openai.com/v1", "gemini": "https://generativelanguage.googleapis.com",
}

// newRealBacklog has the real agent, and a model at its provider's address that does as each ticket says.
func newRealBacklog(t *testing.T, agent realAgent) *backlog {
	t.Helper()
	net, model := startInternet(t), &ticketModel{realAgent: agent}
	net.model.Store(new(http.HandlerFunc(model.serve)))
	b := startBacklog(t, agent.name)
	b.quota = model
	_, files := agent.configure(providers[agent.name])
	b.writeFiles(b.home, files)
	// Claude Code tells when a quota resets only for a subscription.
	b.become = slices.Concat([]string{"env", "-i", "HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "ANDON_GRACE=0s"},
		[]string{"CLAUDE_CODE_OAUTH_TOKEN=scripted", "GEMINI_API_KEY=scripted"}, net.env)
	if at := slices.Index(agent.command, "--model"); at >= 0 {
		b.arguments = agent.command[at:]
	}
	return b
}

type ticketModel struct {
	realAgent
	// resets is set while the quota is spent.
	resets atomic.Pointer[time.Time]
}

func (m *ticketModel) SpendQuota(resets time.Time) { m.resets.Store(&resets) }
func (m *ticketModel) RenewQuota()                 { m.resets.Store(nil) }

func (m *ticketModel) serve(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	if resets := m.resets.Load(); resets != nil {
		m.refuse(w, *resets)
		return
	}
	body, prompt := string(raw), ""
	for _, text := range regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).FindAllString(body, -1) {
		if prompt == "" && strings.Contains(text, "## The ticket") {
			_ = json.Unmarshal([]byte(text), &prompt) // The request is JSON.
		}
	}
	answered, call := strings.Count(body, m.result), toolCall{}
	switch move := codertest.Next(prompt, answered, body); {
	case prompt == "" || !strings.Contains(body, `"tools"`):
	case move.Hangs:
		<-r.Context().Done()
		return
	case move.File != "":
		call = m.write(move.File, move.Content)
	case move.Command != "":
		call = m.shell(move.Command)
	case move.Delegated != "":
		call = toolCall{"Agent", fmt.Sprintf(`{"description": "Help", "prompt": %q}`, move.Delegated)}
	default:
		call.input = move.Words
	}
	w.Header().Set("Content-Type", "text/event-stream")
	m.answer(w, answered, call)
}

// refuse answers as each provider does when a plan's limit is reached, or with no time, when the credit is used up.
func (m *ticketModel) refuse(w http.ResponseWriter, resets time.Time) {
	status, wait := http.StatusTooManyRequests, max(0, time.Until(resets).Round(time.Second))
	var problem string
	switch timed := !resets.IsZero(); {
	case m.name == "claude" && timed:
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(resets.Unix()))
		problem = `{"type": "rate_limit_error", "message": "The limit is reached."}`
	case m.name == "claude":
		status, problem = http.StatusBadRequest, `{"type": "invalid_request_error", "message": "Your credit balance is too low."}`
	case m.name == "codex" && timed:
		problem = fmt.Sprintf(`{"type": "usage_limit_reached", "message": "The limit is reached.", "plan_type": "plus", "resets_at": %d}`, resets.Unix())
	case m.name == "codex":
		problem = `{"type": "insufficient_quota", "code": "insufficient_quota", "message": "The quota is spent."}`
	case timed:
		problem = fmt.Sprintf(`{"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Your quota will reset after %v.", "details": [
			{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"}]}`, wait)
	default:
		problem = `{"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "The quota is spent.", "details": [
			{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}]}`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type": "error", "error": %s}`, problem)
}
