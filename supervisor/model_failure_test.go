package supervisor_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const validRetry = `{"action":"RETRY","destination":null,"guidance":null,"reason":"It may pass."}`

func TestWhateverGoesWrongWithAModelAPersonIsAsked(t *testing.T) {
	broken := llmtest.Output(`{"action":"RETRY","reas`)
	rows := []struct {
		name, reasonCode string
		answers          []llmtest.Answer
	}{
		{"a refusal is not repaired", "EXECUTOR_REFUSED", []llmtest.Answer{llmtest.Refusal("I will not.")}},
		{"a stream that closes mid-JSON", "PROVIDER_INCOMPLETE", []llmtest.Answer{llmtest.Cut(`{"action":"RE`)}},
		{"valid JSON with no end marker", "PROVIDER_INCOMPLETE", []llmtest.Answer{llmtest.Cut(validRetry)}},
		{"valid JSON at the token cap", "PROVIDER_INCOMPLETE", []llmtest.Answer{llmtest.Truncated(validRetry)}},
		{"broken JSON gets one repair", "INVALID_OUTPUT", []llmtest.Answer{broken, broken}},
		{"an empty object is no choice", "INVALID_OUTPUT", []llmtest.Answer{llmtest.Output("{}"), llmtest.Output("I cannot help.")}},
		{"an outage", "PROVIDER_UNAVAILABLE", []llmtest.Answer{llmtest.Status(http.StatusBadGateway, "<html>")}},
		{"a wrong key", "PROVIDER_MISCONFIGURED", []llmtest.Answer{llmtest.Status(http.StatusUnauthorized, `{"error":{"code":"invalid_api_key"}}`)}},
	}
	Each(t, func(t *testing.T, backend Backend) {
		m := llmtest.Start(t, llm.OpenAIChat)
		provider := m.Provider()
		provider.Stream = true
		w := NewWorld(t, backend, modelled(), WithModel(provider))
		calls := 0
		for i, row := range rows {
			m.Reply(row.answers...)
			failOne(w)

			calls += len(row.answers)
			require.Len(t, m.Calls(), calls, row.name)
			require.Equal(t, []string{"WORKFLOW lead FAILED SUPERVISOR_FAILED", "PERSON PENDING"}, w.Ladder()[2*i:], row.name)
			require.Equal(t, "a build/implement STUCK", w.Board()[i], row.name)
			run := supervisorRun(t, w, 2*i)
			require.Equal(t, []string{"FAILED", row.reasonCode}, []string{string(run.Status), run.StopContext.ReasonCode}, row.name)
			require.Equal(t, "RECOVERY_NOT_ALLOWED", Code(w.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID})), row.name)
		}
	})
}

func TestARepairedReplyIsObeyed(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(llmtest.Output(`{"action":["RETRY"]}`), llmtest.Output(validRetry))
		failOne(w)
		requireLadder(t, w, "WORKFLOW lead MODEL RETRY")
		require.Contains(t, m.Calls()[1].Messages[2].Text, "action has the wrong type")
	})
}

type preparedInput struct {
	Model, InputHash, Tier, Result string
	InstructionVersion             int
	Memory                         []client.Memory
	Cuts                           []string
	Input                          *string
	Decision                       struct{ ID string }
}

func preparedInputs(t *testing.T, w *World, runID string) []preparedInput {
	t.Helper()
	var reply struct {
		Run struct{ PreparedInputs []preparedInput }
	}
	require.NoError(t, w.Do(t.Context(), `query($id: ID!) { run(id: $id) { preparedInputs {
		model inputHash tier result instructionVersion memory { name version text } cuts input decision { id } } } }`, map[string]string{"id": runID}, &reply))
	return reply.Run.PreparedInputs
}

func TestFallbacksAreTriedInOrderEachWithItsOwnInput(t *testing.T) {
	specs := map[string]llm.Spec{"stand-in/tiny": {MaxInputTokens: 10}, "stand-in/small": {MaxInputTokens: 2000}}
	definition := modelled("model: stand-in/big", "model: [stand-in/big, stand-in/tiny, nowhere/any, stand-in/small]")
	EachModelWorld(t, definition, func(t *testing.T, w *World, m *llmtest.Server) {
		note := strings.Repeat("Never push on Fridays. ", 1000)
		w.Remember("house-rules", note)
		m.Reply(llmtest.Status(http.StatusInternalServerError, "{}"), chooses("RETRY"))
		failOne(w)

		requireLadder(t, w, "WORKFLOW lead MODEL RETRY")
		d := decisions(t, w)[0]
		inputs := preparedInputs(t, w, d.Run.ID)
		var tried []string
		for _, input := range inputs {
			tried = append(tried, input.Model+" "+input.Result)
			require.Equal(t, []string{d.ID, "WORKFLOW"}, []string{input.Decision.ID, input.Tier})
			require.Equal(t, []client.Memory{{Name: "house-rules", Version: 1, Text: note}}, input.Memory)
			require.Equal(t, 1, input.InstructionVersion)
			require.Nil(t, input.Input, "readable evidence is off")
		}
		require.Equal(t, []string{"stand-in/big PROVIDER_FAILURE", "stand-in/tiny PROVIDER_FAILURE", "nowhere/any PROVIDER_FAILURE", "stand-in/small OUTPUT"}, tried)
		require.Empty(t, inputs[0].Cuts)
		require.Equal(t, []string{`shortened: your memory note "house-rules"`}, inputs[3].Cuts)
		require.NotEqual(t, inputs[0].InputHash, inputs[3].InputHash)
		require.Contains(t, m.Calls()[1].Messages[0].Text, "cut to fit")
	}, withSpecs(specs))
}

func TestOnlyAProvidersFailureFallsBack(t *testing.T) {
	EachModelWorld(t, modelled("model: stand-in/big", "model: [stand-in/big, rules]"), func(t *testing.T, w *World, m *llmtest.Server) {
		m.Reply(llmtest.Status(http.StatusServiceUnavailable, "{}"), llmtest.Refusal("No."), llmtest.Output("?"), llmtest.Output("?"))
		w.Place("a build/implement", "b build/implement", "c build/implement")
		for _, run := range []*Held{w.Claim("coder"), w.Claim("coder"), w.Claim("coder")} {
			run.FailAlone("RUNTIME_ERROR")
		}
		const failed = "WORKFLOW lead FAILED SUPERVISOR_FAILED"
		requireLadder(t, w, "WORKFLOW lead RULES RETRY", failed, "PERSON PENDING", failed, "PERSON PENDING")
	})
}

func TestASupervisorThatHangsIsNotSupervised(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := llmtest.Start(t, llm.Anthropic)
		provider := m.Provider()
		provider.Timeout = 50 * time.Millisecond
		w := NewWorld(t, backend, modelled(), WithModel(provider))
		m.Always(func(llmtest.Call) llmtest.Answer { return llmtest.Silence() })
		failOne(w)
		requireLadder(t, w, "WORKFLOW lead FAILED SUPERVISOR_FAILED", "PERSON PENDING")
	})
}

func TestAJobWhoseProcessDiedIsBuiltAfreshOnce(t *testing.T) {
	// A reply that comes after its lease has lapsed is what a frozen process sends when it wakes.
	die := func(t *testing.T, w *World, m *llmtest.Server) {
		barrier := llmtest.NewBarrier()
		m.Reply(chooses("HANDOFF hotfix/triage").Held(barrier))
		died := make(chan error, 1)
		go func() {
			var err error
			for asked := len(m.Calls()); err == nil && len(m.Calls()) == asked; {
				err = w.Server.Engine().Store.DoJob(t.Context())
			}
			died <- err
		}()
		<-barrier.Arrived()
		w.Advance(jobPresumedLost)
		barrier.Release()
		require.NoError(t, <-died)
	}
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		id := failOne(w)
		die(t, w, m)
		requireLadder(t, w, "WORKFLOW lead PENDING")
		m.Reply(chooses("RETRY"))
		w.RunJobs()
		requireLadder(t, w, "WORKFLOW lead MODEL RETRY")
		require.EqualValues(t, 200, *w.Order(id).Usage.InputTokens, "the late reply's usage is kept")

		w.Claim("coder").Fail("RUNTIME_ERROR")
		die(t, w, m) // It is asked at all because the first job counted once.
		die(t, w, m)
		require.Equal(t, []string{"WORKFLOW lead FAILED SUPERVISOR_FAILED", "PERSON PENDING"}, w.Ladder()[1:])
		require.Equal(t, []string{"a build/implement STUCK"}, w.Board())
	})
}

func TestAReplyAfterAPersonHasDecidedIsDiscarded(t *testing.T) {
	EachModelWorld(t, modelled(), func(t *testing.T, w *World, m *llmtest.Server) {
		w.HoldJobs = true
		failOne(w)
		release := thinking(t, w, m, chooses("HANDOFF hotfix/triage"))
		w.Decide("RETRY")
		release()

		requireLadder(t, w, "WORKFLOW lead PERSON RETRY")
		require.Equal(t, []string{"a build/implement QUEUED"}, w.Board())
		require.EqualValues(t, 100, *supervisorRun(t, w, 0).Usage.InputTokens)
	})
}

func TestReadableEvidenceKeepsThePrompt(t *testing.T) {
	Each(t, func(t *testing.T, backend Backend) {
		m := llmtest.Start(t, llm.OpenAIResponses)
		m.Reply(chooses("RETRY"))
		w := NewWorld(t, backend, modelled(), WithModel(m.Provider()), func(d *Deployment) { d.Config.Settings.ReadableEvidence = true })
		failOne(w)
		require.Contains(t, *preparedInputs(t, w, decisions(t, w)[0].Run.ID)[0].Input, m.Calls()[0].Messages[0].Text)
	})
}
