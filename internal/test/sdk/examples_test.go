package sdk_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

const (
	refundsDir = root + "/examples/refunds"
	lastWords  = "The ticket is settled."
)

// example is a refund agent in one framework, beside a twin that has no gate.
type example struct{ name, extension string }

var examples = []example{{"openai-agents", ".py"}, {"langgraph", ".py"}, {"pydantic-ai", ".py"}, {"vercel-ai", ".ts"}}

// refunds are what the model asks for, all at once. The one in the middle needs approval.
var refunds = []invoice{{"small", 20}, {"large", 700}, {"tiny", 5}}

func TestExamplesAddAtMostFiveLinesToTheirTwins(t *testing.T) {
	t.Parallel()
	for _, e := range examples {
		twin := e.lines(t, "ungated")
		require.NotContains(t, strings.ToLower(strings.Join(twin, "\n")), "andon")
		var added []string
		for _, line := range e.lines(t, "agent") {
			if i := slices.Index(twin, line); i >= 0 {
				twin = twin[i+1:]
			} else {
				added = append(added, line)
			}
		}
		require.LessOrEqual(t, len(added), 5, "%s adds %q", e.name, added)
	}
}

func (e example) lines(t *testing.T, program string) []string {
	t.Helper()
	source := string(Must(os.ReadFile(filepath.Join(refundsDir, e.name, program+e.extension)))(t))
	return strings.FieldsFunc(source, func(r rune) bool { return r == '\n' })
}

func TestExamplesPayOnceThoughKilledAfterPaying(t *testing.T) {
	t.Parallel()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			s := openShop(t, e)
			s.bank.moods = map[string]string{"large": "hangs"}
			first := s.start("agent")
			// An approval is refused while a call that came before it has no receipt.
			s.await("only the large refund is under way", func() bool { return s.proxy.waiting && s.proxy.count("receipt") == s.proxy.count("attempts")-1 })
			require.NotContains(t, s.paid(), "large")
			runID := Must(client.Collect(s.w.Runs(t.Context(), client.RunFilter{})))(t)[0].ID
			agenttest.Approve(t, s.w.Client, runID)

			// The other two get their receipts while the bank keeps the large one waiting, so the calls are parallel.
			s.await("all three are paid", func() bool {
				return s.bank.held == 1 && s.proxy.count("receipt") == 2
			})
			require.NoError(t, first.Process.Kill())
			<-s.exited

			second := s.start("agent")
			s.await("the model has its results", func() bool { return s.results != nil })
			require.Contains(t, s.results["small"], "already been done")
			require.Contains(t, s.results["tiny"], "TX-tiny")
			require.Contains(t, s.results["large"], "may already have happened")
			unresolved := Must(s.w.Run(t.Context(), runID))(t).UnresolvedDispatches
			require.Len(t, unresolved, 1)
			Must(s.w.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: runID, PermitID: unresolved[0].ID, Happened: true, Note: "The bank has it."}))(t)

			s.finish(second)
			require.Equal(t, []string{"large", "small", "tiny"}, s.paid())
			require.Equal(t, client.RunStatusCompleted, Must(s.w.Run(t.Context(), runID))(t).Status)
		})
	}
}

func TestExamplesWithoutTheGatePayTwice(t *testing.T) {
	if !*thorough {
		t.Skip("it needs -thorough")
	}
	t.Parallel()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			s := openShop(t, e)
			s.finish(s.start("ungated"))
			s.finish(s.start("ungated"))
			require.Equal(t, []string{"large", "large", "small", "small", "tiny", "tiny"}, s.paid())
		})
	}
}

// shop is all that an example talks to.
type shop struct {
	*monitor
	t       *testing.T
	w       *World
	example example
	proxy   *proxy
	bank    *bank
	// interpreter starts a program, with env.
	interpreter, env []string

	// output and exited are those of the latest process.
	output *testenv.Log
	exited chan struct{}
	// results are what the model was told, by order. It has its last word once it mayFinish.
	results   map[string]string
	mayFinish bool
}

func openShop(t *testing.T, e example) *shop {
	t.Helper()
	s := &shop{monitor: new(monitor), t: t, example: e}
	if e.extension == ".py" {
		s.interpreter = []string{testenv.Venv(t, filepath.Join(root, "sdk/python"), "python")}
		dependOn(t, "sdk/python/src")
	} else {
		s.interpreter = []string{testenv.Node(t, filepath.Join(root, "examples")), "--import", "tsx"}
		dependOn(t, "sdk/typescript/src")
	}
	dependOn(t, "examples/refunds")
	s.w = NewWorld(t, SQLite, string(Must(os.ReadFile(filepath.Join(refundsDir, "factory.yaml")))(t)))
	s.proxy, s.bank = startProxy(t, s.monitor, s.w.Server.URL), startBank(t, s.monitor)
	model := http.NewServeMux()
	model.HandleFunc("POST /v1/chat/completions", s.chat)
	s.env = append(os.Environ(),
		"OPENAI_BASE_URL="+serve(t, model)+"/v1", "OPENAI_API_KEY=scripted", "MODEL=scripted", "BANK_URL="+s.bank.url, "TICKET=4711",
		"ANDON_SERVER="+s.proxy.url, "ANDON_TOKEN="+MakeToken(t, s.w.Client, "refunds", client.TokenRoleWorker).Secret)
	return s
}

func (s *shop) start(program string) *exec.Cmd {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*patience) // A framework takes long to import.
	process := exec.CommandContext(ctx, s.interpreter[0], slices.Concat(s.interpreter[1:], []string{program + s.example.extension})...)
	exited := make(chan struct{})
	s.output, s.exited = new(testenv.Log), exited
	process.Dir, process.Env, process.Stdout, process.Stderr = filepath.Join(refundsDir, s.example.name), s.env, s.output, s.output
	require.NoError(s.t, process.Start())
	go func() {
		defer close(exited)
		defer cancel()
		_ = process.Wait()
	}()
	s.t.Cleanup(func() { <-exited })
	return process
}

func (s *shop) await(what string, holds func() bool) {
	s.t.Helper()
	require.True(s.t, s.monitor.await(s.exited, holds), "the agent ended before %s:\n%s", what, s.output)
}

func (s *shop) finish(process *exec.Cmd) {
	s.t.Helper()
	s.update(func() { s.mayFinish = true })
	<-s.exited
	require.True(s.t, process.ProcessState.Success(), s.output.String())
	require.Contains(s.t, s.output.String(), lastWords)
}

func (s *shop) paid() (orders []string) {
	s.update(func() { orders = slices.Sorted(slices.Values(s.bank.paid)) })
	return orders
}

// chat is a model that speaks OpenAI's Chat Completions.
func (s *shop) chat(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	asked := bodyOf(r)
	// A framework builds this from the wrapper's signature.
	if offered := asked.Get(`tools.0.function.[name,parameters.properties.order.type,parameters.properties.amount.type]`).Raw; offered != `["refund","string","integer"]` {
		s.t.Errorf("the model was offered %s", asked.Get("tools"))
	}
	message, finish := object{"role": "assistant", "content": lastWords}, "stop"
	if told := asked.Get(`messages.#(role=="tool")#`).Array(); len(told) > 0 {
		results := map[string]string{}
		for _, result := range told {
			results[result.Get("tool_call_id").Str] = result.Get("content").String()
		}
		s.update(func() { s.results = results })
		s.monitor.await(r.Context().Done(), func() bool { return s.mayFinish })
	} else {
		var calls []object
		for _, refund := range refunds {
			arguments := fmt.Sprintf(`{"order": %q, "amount": %d}`, refund.Invoice, refund.Amount)
			calls = append(calls, object{"id": refund.Invoice, "type": "function", "function": object{"name": "refund", "arguments": arguments}})
		}
		message, finish = object{"role": "assistant", "content": nil, "tool_calls": calls}, "tool_calls"
	}
	writeJSON(w, object{
		"id": "chatcmpl-" + finish, "object": "chat.completion", "created": 1893456000, "model": "scripted",
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": 90, "completion_tokens": 30, "total_tokens": 120},
	})
}
