//go:build unix

package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

const takenUpWithin = 30 * time.Second

const supervised = `
format: 1
name: shop
model: slow/big
agents: {lead: {instructions: Get it done.}}
workflows:
  docs:
    supervisor: {agent: lead, limitPerPiece: 1}
    intakes: [write]
    stations:
      write: {queue: writer, next: done}
`

// deciding is a cluster whose first replica waits for a model's answer to a decision.
type deciding struct {
	*cluster
	first, heir *replica
	model       *llmtest.Server
	// late holds back the first replica's answer, which is to escalate. Whoever asks next is told to retry.
	late     *llmtest.Barrier
	decision client.Decision
}

func startDeciding(t *testing.T) *deciding {
	t.Helper()
	chooses := func(action string) llmtest.Answer {
		return llmtest.Output(fmt.Sprintf(`{"action":%q,"destination":null,"guidance":null,"reason":"It seems best."}`, action))
	}
	d := &deciding{model: llmtest.Start(t, llm.OpenAIChat), late: llmtest.NewBarrier()}
	d.model.Reply(chooses("ESCALATE").Held(d.late), chooses("RETRY"))
	config := filepath.Join(t.TempDir(), "andon.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "providers: {slow: {api: openai-chat, baseUrl: %q, timeout: 10m}}", d.model.Provider().BaseURL), 0o600))
	d.cluster = newCluster(t, "--config", config)
	d.first = d.addReplica()

	ctx, api := t.Context(), d.first.api
	Must(api.ApplyFactory(ctx, client.FactoryApplyInput{Definition: supervised}))(t)
	items := []client.WorkOrderItemInput{{Key: "page", Title: "Write the page", Intake: "docs/write"}}
	Must(api.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: "shop", Goal: "Ship it", Items: items}))(t)
	lease := Must(api.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "writer"}))(t)
	Must(api.WithToken(lease.Credential).FailRun(ctx, client.RunFailInput{RunID: lease.Run.ID, Code: "RUNTIME_ERROR"}))(t)
	<-d.late.Arrived()
	d.decision = Must(client.Collect(api.Decisions(ctx, client.DecisionFilter{})))(t)[0]
	d.heir = d.addReplica() // Only now, so that it is certain which replica is asking.
	return d
}

func (d *deciding) awaitTakeover(since time.Time) {
	await(d.t, "the decision to be taken up", func() bool {
		return Must(d.heir.api.Decision(d.t.Context(), d.decision.ID))(d.t).Status != client.DecisionStatusPending
	})
	took(d.t, "another replica had decided", since, takenUpWithin)
}

// requireDecidedOnce also shows that the lost job did not count against the supervisor's limit of one.
func (d *deciding) requireDecidedOnce() {
	t, ctx := d.t, d.t.Context()
	require.Len(t, d.model.Calls(), 2)
	d.inspect(func(db *ent.Client) {
		decision := db.Decision.Query().OnlyX(ctx)
		require.Equal(t, domain.ByModel, decision.DecidedBy)
		require.Equal(t, domain.ActionRetry, decision.Action)
		require.Equal(t, 1, db.Run.Query().Where(entrun.StatusEQ(domain.RunQueued)).CountX(ctx))
	})
}

func TestAKilledReplicasDecisionIsTakenUp(t *testing.T) {
	t.Parallel()
	d := startDeciding(t)
	d.first.Kill()
	d.awaitTakeover(time.Now())
	d.requireDecidedOnce()
}
