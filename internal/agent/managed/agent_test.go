package managed_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const payables = `
format: 1
name: payables
model: stand-in/big
agents: {clerk: {}}
workflows:
  w:
    intakes: [pay]
    stations:
      pay: {queue: clerk, policy: tools, produces: [reference], next: done}
policies:
  tools:
    executor: clerk
    mode: exact
    onDeny: reject
    actions: {echo: {effect: read}, change: {effect: read}, pay: {effect: transaction}, fail: {}, die: {}, finish: {effect: read}}
    rules: [{deny: has(arguments.secret), reason: No secrets.}, {allow: true}]
`

func eachWithTools(t *testing.T, test func(t *testing.T, o *office, tools agenttest.MCPServer)) {
	t.Helper()
	Each(t, func(t *testing.T, backend Backend) {
		o, tools := newOffice(t, backend, payables), agenttest.NewMCPServer(t)
		o.config.Servers = [][]string{tools.Command}
		test(t, o, tools)
	})
}

func TestAnAgentWaitsThroughARefusalAQuestionAndAnApproval(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		o.model.Reply(
			llmtest.Refusal("No."), llmtest.Output(`{"outcome":"CLARIFICATION","message":"Which account?"}`),
			proposes(`echo {"secret":1}`), proposes(`echo {"text":"Hello"}`), proposes(`pay {"amount":10}`), proposes(`pay {"amount":10}`),
			proposes(`finish {"summary":7}`), finishes(),
		)
		wait := o.do("tools")
		run := o.stops("EXECUTOR_REFUSED NOT_DISPATCHED")
		require.Equal(t, "RECOVERY_NOT_ALLOWED", Code(o.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID})))
		Must(o.ClarifyRun(t.Context(), client.RunMessageInput{RunID: run.ID, Message: "It is our own invoice."}))(t)
		require.Equal(t, "Which account?", o.stops("CLARIFICATION_REQUESTED NOT_DISPATCHED").StopContext.Message)
		Must(o.ClarifyRun(t.Context(), client.RunMessageInput{RunID: run.ID, Message: "The main one."}))(t)

		held := o.stops("APPROVAL_REQUIRED NOT_DISPATCHED")
		for _, told := range []string{"The main one.", "No secrets.", `the text that you see: "{\"text\":\"Hello\"}"`} {
			require.Contains(t, o.lastBrief(), told)
		}
		require.NotContains(t, o.lastBrief(), `"hang"`, "a tool that the policy does not list is not offered")
		o.approve(held)
		Must(wait())(t)
		require.Equal(t, []string{`echo {"text":"Hello"}`, `pay {"amount":10}`}, tools.Calls(t))
	})
}

func TestAStepCostsTwoRequestsAndALostOneIsTakenBack(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		token := Must(o.CreateToken(t.Context(), client.TokenCreateInput{Name: "unlucky", Role: client.TokenRoleWorker}))(t).Secret
		var sent []string
		proxy := agenttest.Proxy(t, o.URL(), func(answer *http.Response) error {
			if answer.Request.URL.Path == "/graphql" {
				return nil
			}
			if sent = append(sent, path.Base(answer.Request.URL.Path)); len(sent) != 2 {
				return nil
			}
			// With a new credential, the lost step cannot be asked for again.
			_, _ = o.WithToken(token).AttachRun(t.Context(), client.RunAttachInput{RunID: o.latestRun().ID})
			return io.ErrUnexpectedEOF
		})
		o.config.API = Must(client.New(proxy, token))(t)
		o.model.Reply(proposes("echo"), finishes())
		run := Must(o.do("tools")())(t)
		require.Equal(t, []string{"runs", "steps", "steps", "receipt", "wait", "steps", "receipt"}, sent)
		require.Equal(t, []string{"PERMITTED FAILED", "PERMITTED SUCCEEDED"}, agenttest.Record(t, o.Client, run.ID))
		require.Empty(t, tools.Calls(t))
	})
}

func TestAnAgentThatMustNotOrCannotWorkTakesNoRun(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, _ agenttest.MCPServer) {
		Must(o.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "payables", Goal: "Settle March", Items: []client.WorkOrderItemInput{
			{Key: "a", Title: "Pay Ada", Intake: "w/pay"},
		}}))(t)
		o.config.Browser = filepath.Join(t.TempDir(), "chromium")
		require.ErrorContains(t, managed.Serve(t.Context(), o.config, "clerk", worker.Pace{Concurrency: 1}), "cannot start "+o.config.Browser)

		o.config.API = o.Client
		require.ErrorContains(t, managed.Serve(t.Context(), o.config, "clerk", worker.Pace{Concurrency: 1}), "a worker token and no other")
		_, err := o.do("tools")()
		require.ErrorContains(t, err, "andon token create NAME --role worker --factory")
		require.Equal(t, client.RunStatusQueued, o.latestRun().Status)
	})
}

func TestAResultThatComesAfterARevocationIsNotActedOn(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		barrier := llmtest.NewBarrier()
		o.model.Reply(proposes("echo").Held(barrier))
		wait := o.do("tools")
		<-barrier.Arrived()
		Must(o.RevokeRun(t.Context(), o.latestRun().ID))(t)
		barrier.Release()
		_, err := wait()
		require.ErrorContains(t, err, "REVOKED")
		require.Equal(t, new(int64(100)), o.latestRun().Usage.InputTokens)
		require.Empty(t, tools.Calls(t))
	})
}

func TestAPermitIsTakenBackIfItsServerDiedWhileTheModelThought(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		pidFile, barrier := filepath.Join(t.TempDir(), "pid"), llmtest.NewBarrier()
		o.config.Servers = [][]string{append([]string{"sh", "-c", `printf $$ >"$0"; exec "$@"`, pidFile}, tools.Command...)}
		o.model.Reply(proposes("echo").Held(barrier))
		wait := o.do("tools")
		<-barrier.Arrived()
		pid := Must(strconv.Atoi(string(Must(os.ReadFile(pidFile))(t))))(t)
		require.NoError(t, Must(os.FindProcess(pid))(t).Kill())
		barrier.Release()
		run, _ := wait()
		require.Equal(t, "UPSTREAM_LOST", run.FailureCode)
		require.Equal(t, []string{"PERMITTED FAILED"}, agenttest.Record(t, o.Client, run.ID))
	})
}

func TestAServerThatDiesOrChangesItsToolsIsATypedStop(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, tools agenttest.MCPServer) {
		failureCode := func(wait func() (client.Run, error)) string {
			run, err := wait()
			require.Error(t, err)
			o.stops("RUN_FAILED CONFIRMED")
			return run.FailureCode
		}
		o.model.Reply(proposes("change"))
		require.Equal(t, "UPSTREAM_CHANGED", failureCode(o.do("tools")))

		// Neither an error nor a lost answer proves that an outside effect did not happen.
		o.model.Reply(proposes("fail"), proposes("die"))
		wait := o.do("tools")
		for range 2 {
			run := o.stops("DISPATCH_UNCONFIRMED UNCONFIRMED")
			Must(o.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: run.UnresolvedDispatches[0].ID, Note: "Nothing came."}))(t)
			Must(o.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID}))(t)
		}
		require.Equal(t, "UPSTREAM_LOST", failureCode(wait))

		o.config.MaxSteps = 1
		o.model.Reply(proposes("echo"))
		require.Equal(t, "STEP_LIMIT", failureCode(o.do("tools")))
		require.Equal(t, []string{"change {}", "fail {}", "die {}", "echo {}"}, tools.Calls(t))

		o.config.Servers = append(o.config.Servers, tools.Command)
		_, err := o.do("tools")()
		require.ErrorContains(t, err, "a rule could not tell them apart")
	})
}

func TestAnAgentServesAQueueAndFailsItsRunWhenShutDown(t *testing.T) {
	eachWithTools(t, func(t *testing.T, o *office, _ agenttest.MCPServer) {
		barrier := llmtest.NewBarrier()
		o.model.Reply(proposes("pay"), proposes("pay"), proposes(`finish {"summary":"Paid.","artifacts":{"reference":"W-1"}}`), finishes().Held(barrier))
		defer barrier.Release()
		Must(o.CreateWorkOrder(t.Context(), client.WorkOrderCreateInput{Factory: "payables", Goal: "Settle March", Items: []client.WorkOrderItemInput{
			{Key: "a", Title: "Pay Ada", Intake: "w/pay"}, {Key: "b", Title: "Pay Bob", Intake: "w/pay"},
		}}))(t)
		serving, shutDown := context.WithCancel(t.Context())
		wait := o.background(func(context.Context) error {
			return managed.Serve(serving, o.config, "clerk", worker.Pace{Concurrency: 1})
		})

		first := o.stops("APPROVAL_REQUIRED NOT_DISPATCHED")
		require.Contains(t, o.lastBrief(), "Settle March")
		o.approve(first)
		<-barrier.Arrived()
		first = Must(o.Run(t.Context(), first.ID))(t)
		require.Equal(t, client.RunStatusCompleted, first.Status)
		require.JSONEq(t, `{"reference":"W-1","summary":"Paid."}`, string(first.Artifacts))

		shutDown()
		require.NoError(t, wait())
		require.Equal(t, "WORKER_LOST", o.stops("RUN_FAILED NOT_DISPATCHED").FailureCode)
	})
}

func TestAnAgentKeepsItsLeaseWhileTheModelThinks(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		const lease = 300 * time.Millisecond
		provider, barrier := llmtest.Start(t, llm.OpenAIChat), llmtest.NewBarrier()
		w := NewWorld(t, backend, strings.Replace(payables, "queue: clerk,", "queue: clerk, lease: "+lease.String()+",", 1), func(d *Deployment) {
			d.Config.Settings.Models = llm.Config{Providers: map[string]llm.Provider{"stand-in": provider.Provider()}}
		})
		o := &office{Client: w.Client, t: t}
		provider.Reply(finishes().Held(barrier))
		defer barrier.Release()
		w.Place("a w/pay")
		config := managed.Config{API: asWorker(t, w.Client), Factory: "payables", MaxSteps: 1, Log: log.New(t.Output(), "", 0)}
		o.background(func(ctx context.Context) error {
			return managed.Serve(ctx, config, "clerk", worker.Pace{Concurrency: 1})
		})
		<-barrier.Arrived()
		for range 3 {
			w.Advance(lease / 2)
			renewed := func() bool { return w.Now().Add(lease).Equal(*o.latestRun().LeaseExpiresAt) }
			require.Eventually(t, renewed, time.Minute, 10*time.Millisecond)
		}
	})
}
