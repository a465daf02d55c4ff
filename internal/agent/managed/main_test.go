package managed_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) {
	agenttest.ServeMCP()
	os.Exit(testenv.Main(m))
}

// office is a server with the factory "payables" and a scripted model, as its owner sees it.
type office struct {
	*client.Client
	t      *testing.T
	model  *llmtest.Server
	config managed.Config
	// cursor is where the feed of stops has been read to.
	cursor string
}

func newOffice(t *testing.T, backend Backend, definition string) *office {
	t.Helper()
	o := &office{t: t, model: llmtest.Start(t, llm.OpenAIChat)}
	deployment := Deploy(t, backend)
	deployment.Config.Settings.Models = llm.Config{Providers: map[string]llm.Provider{"stand-in": o.model.Provider()}}
	server := deployment.Start(t)
	o.Client = Must(client.New(server.URL, server.OwnerToken))(t)
	Must(o.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: definition}))(t)
	o.cursor = Must(o.FeedCursor(t.Context()))(t)
	o.config = managed.Config{API: asWorker(t, o.Client), Factory: "payables", Timeout: time.Minute, MaxSteps: 20, Environ: os.Environ(), Log: log.New(t.Output(), "", 0)}
	return o
}

func asWorker(t *testing.T, owner *client.Client) *client.Client {
	t.Helper()
	return owner.WithToken(Must(owner.CreateToken(t.Context(), client.TokenCreateInput{Name: "clerk", Role: client.TokenRoleWorker}))(t).Secret)
}

// background runs work until the test ends, and returns what waits for its error.
func (o *office) background(work func(context.Context) error) (wait func() error) {
	var running errgroup.Group
	running.Go(func() error { return work(o.t.Context()) })
	o.t.Cleanup(func() { _ = running.Wait() })
	return running.Wait
}

// do starts the agent on a task.
func (o *office) do(policy string) (wait func() (client.Run, error)) {
	var run client.Run
	config := o.config
	ended := o.background(func(ctx context.Context) (err error) {
		run, err = managed.Do(ctx, config, managed.Task{Policy: policy, Text: "Pay invoice 7"})
		return err
	})
	return func() (client.Run, error) {
		err := ended()
		return run, err
	}
}

// stops waits for the next stop, which must be "REASON CERTAINTY", and returns its run.
func (o *office) stops(want string) client.Run {
	o.t.Helper()
	ctx, cancel := context.WithTimeout(o.t.Context(), 3*time.Minute)
	defer cancel()
	for event, err := range o.Watch(ctx, client.WatchOptions{Feeds: []client.Feed{client.FeedStops}, After: o.cursor}) {
		require.NoError(o.t, err, "waiting for %s", want)
		if stop := event.StopContext; event.Change == client.FeedChangeOpened {
			o.cursor = event.Cursor
			require.Equal(o.t, want, fmt.Sprint(stop.ReasonCode, " ", stop.DispatchCertainty), stop.Message)
			return *event.Run
		}
	}
	panic("a feed ends only with an error")
}

func (o *office) latestRun() client.Run {
	o.t.Helper()
	var data struct {
		Runs struct{ Nodes []struct{ ID string } }
	}
	require.NoError(o.t, o.Do(o.t.Context(), `{ runs(last: 1) { nodes { id } } }`, nil, &data))
	return Must(o.Run(o.t.Context(), data.Runs.Nodes[0].ID))(o.t)
}

func (o *office) approve(run client.Run) { agenttest.Approve(o.t, o.Client, run.ID) }

func (o *office) lastBrief() string {
	calls := o.model.Calls()
	return calls[len(calls)-1].Messages[0].Text
}

// proposes takes an action as "NAME [ARGUMENTS]".
func proposes(action string) llmtest.Answer {
	name, arguments, _ := strings.Cut(action, " ")
	return llmtest.Output(fmt.Sprintf(`{"outcome":"PROPOSAL","message":"It is next.","action":%q,"arguments":%q}`, name, arguments))
}

func finishes() llmtest.Answer { return proposes(`finish {"summary":"It is paid."}`) }
