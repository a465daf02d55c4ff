// Package cost_test counts what the hot paths ask of the database. It times nothing, so a busy machine gives the same result.
package cost_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/engine"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const definition = `
format: 1
name: shop
agents: {lead: {prefer: [ESCALATE]}}
workflows:
  line:
    supervisor: {agent: lead, limitPerPiece: 1}
    intakes: [plain, gated]
    stations:
      plain: {queue: plain, produces: [text], next: done}
      gated: {queue: gated, policy: records, lease: 1m, next: done}
policies:
  records:
    actions:
      store: {effect: write}
      pay: {effect: transaction, once: arguments.name}
      wipe: {effect: write}
    rules: [{ask: action == "wipe"}, {allow: "true"}]
    budget: {steps: 1000}
    totals:
      stored: {sum: "1", max: 1000, per: 1h}
`

// shop is a world that sends no statement unless the test asks for something.
type shop struct {
	*World
	t *testing.T
}

// Two things run by the real clock: the feeds' hub, and the watch on the token of a request that is slow. Each is held at its first statement.
var (
	feedRead        = regexp.MustCompile(`^SELECT .* FROM .feed_entries`)
	revocationCount = regexp.MustCompile(`^SELECT COUNT.* FROM .tokens`)
)

// openShop shows see each statement.
func openShop(t *testing.T, backend Backend, see func(query string), adjustments ...func(*Deployment)) shop {
	t.Helper()
	var found atomic.Bool
	held := make(chan struct{})
	w := NewWorld(t, backend, definition, append(adjustments, WithEngine(func(config *engine.Config) {
		config.Store.OnStatement = func(ctx context.Context, query string) {
			switch {
			case feedRead.MatchString(query) && !found.Swap(true):
				close(held)
				<-ctx.Done()
			case revocationCount.MatchString(query):
				<-ctx.Done()
			case ctx.Err() == nil:
				see(query)
			}
		}
	}))...)
	<-held
	return shop{w, t}
}

// together has so many callers do the same. More than one are committed in batches.
func (s shop) together(callers int, do func(i int)) {
	if callers == 1 {
		do(0)
		return
	}
	requests := make([]func(), callers)
	for i := range requests {
		requests[i] = func() { do(i) }
	}
	s.Server.Engine().Store.Together(requests...)
}

func (s shop) order(station string, cards int, budget *client.BudgetInput) string {
	input := client.WorkOrderCreateInput{Factory: s.Factory, Goal: "Stock up", Budget: budget, IdempotencyKey: rand.Text()}
	for i := range cards {
		input.Items = append(input.Items, client.WorkOrderItemInput{Key: fmt.Sprint("item", i), Title: "Item", Intake: "line/" + station})
	}
	return Must(s.CreateWorkOrder(s.t.Context(), input))(s.t).ID
}

// claim takes a run as a worker does.
func (s shop) claim(queue string) *client.Executor {
	lease := Must(s.AwaitRun(s.t.Context(), client.AwaitOptions{Factory: s.Factory, Queue: queue, Worker: "clerk"}))(s.t)
	return s.Executor(client.ExecutorConfig{RunID: lease.Run.ID, Credential: lease.Credential})
}

// start begins a run that has no card.
func (s shop) start() *client.Executor {
	started := Must(s.StartRun(s.t.Context(), client.RunStartInput{Factory: s.Factory, Policy: "records", Task: "Keep records"}))(s.t)
	return s.Executor(client.ExecutorConfig{RunID: started.ID, Credential: started.Credential})
}

func (s shop) act(run *client.Executor, name string) {
	action := client.Action{Name: name, Arguments: fmt.Appendf(nil, `{"name":%q}`, rand.Text())}
	Must(run.Do(s.t.Context(), client.ProposalInput{Action: action}, func(context.Context) (json.RawMessage, error) { return json.RawMessage(`{}`), nil }))(s.t)
}

func (s shop) heartbeat(run *client.Executor, beat client.RunHeartbeatInput) {
	beat.RunID = run.RunID()
	Must(run.AsRun().Heartbeat(s.t.Context(), beat))(s.t)
}

func (s shop) complete(run *client.Executor) {
	Must(run.AsRun().CompleteRun(s.t.Context(), client.RunCompleteInput{RunID: run.RunID(), Artifacts: json.RawMessage(`{"text":"Done"}`)}))(s.t)
}
