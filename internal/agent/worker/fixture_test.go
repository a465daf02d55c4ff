//go:build unix

package worker_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/agenttest"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/agent/worker"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) {
	wall.Main()
	os.Exit(testenv.Main(m))
}

const shop = `
format: 1
name: shop
workflows:
  single:
    intakes: [make]
    stations:
      make: {queue: maker, next: done}
  relay:
    intakes: [first]
    stations:
      first: {queue: maker, next: team}
      team: {crew: [maker, checker], next: finish}
      finish: {call: {intakes: [single/make], within: 1h}, next: done}
`

// fixture is a server with one factory, and a folder that programs know as $DIR.
type fixture struct {
	*testing.T
	api    *client.Client
	config worker.Config
	dir    string
	log    *testenv.Log
}

// each runs a test on every store.
func each(t *testing.T, test func(f *fixture)) {
	t.Helper()
	Each(t, func(t *testing.T, backend Backend) {
		server := Start(t, backend)
		api := Must(client.New(server.URL, server.OwnerToken))(t)
		Must(api.ApplyFactory(t.Context(), client.FactoryApplyInput{Definition: shop}))(t)
		test(newFixture(t, api))
	})
}

func newFixture(t *testing.T, api *client.Client) *fixture {
	t.Helper()
	token := Must(api.CreateToken(t.Context(), client.TokenCreateInput{Name: "bench", Role: client.TokenRoleWorker}))(t)

	f := &fixture{T: t, api: api, dir: t.TempDir(), log: new(testenv.Log)}
	f.config = worker.Config{
		ServerURL: api.URL(), Token: token.Secret, Factory: "shop", Queue: "maker", Pace: worker.Pace{Concurrency: 1},
		Environ:        []string{"PATH=" + os.Getenv("PATH"), "DIR=" + f.dir},
		MaxResultBytes: worker.DefaultMaxResultBytes, Log: log.New(f.log, "", 0),
	}
	if runtime.GOOS == "linux" {
		f.raise(false)
	}
	return f
}

// raise has the worker's programs start inside a wall.
func (f *fixture) raise(contain bool) {
	config := agenttest.WallConfig(f, contain)
	config.Paths.Write = []string{f.dir}
	f.config.Wall, f.config.Scratch = Must(wall.Raise(f.Context(), config))(f), config.Scratch
}

// work starts a worker whose program is a shell script. Calling stop shuts it down.
func (f *fixture) work(script string) (stop func()) {
	config := f.config
	config.Command = []string{"sh", "-c", script}
	ctx, cancel := context.WithCancel(f.Context())
	ended := make(chan error, 1)
	go func() { ended <- worker.Run(ctx, config) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(f, <-ended)
	})
	f.Cleanup(stop)
	return stop
}

func (f *fixture) order(intake string) {
	Must(f.api.CreateWorkOrder(f.Context(), client.WorkOrderCreateInput{
		Factory: "shop", Goal: "Stock the shelves",
		Items: []client.WorkOrderItemInput{{Key: "kettle", Title: "Make a kettle", Intake: intake, Input: []byte(`{"litres":2}`)}},
	}))(f)
}

// started waits for the worker's first run, and returns its ID.
func (f *fixture) started() string { return f.log.Await(f, `(run_\w+) started`) }

// ended waits until the worker is done with a run, and returns what the server has of it.
func (f *fixture) ended(id string) client.Run {
	f.log.Await(f, id+` (ended|failed|has moved on|is no longer)`)
	return Must(f.api.Run(f.Context(), id))(f)
}

func (f *fixture) read(name string) string {
	return string(Must(os.ReadFile(filepath.Join(f.dir, name)))(f))
}

// gate makes a named pipe on which a program can wait, with `read x <$DIR/gate`, for open.
func (f *fixture) gate() (open func()) {
	path := filepath.Join(f.dir, "gate")
	require.NoError(f, syscall.Mkfifo(path, 0o600))
	return func() { require.NoError(f, os.WriteFile(path, []byte("\n"), 0o600)) }
}

// exitPipe makes a named pipe for a program to hold, with `exec 3>$DIR/alive`. The function
// returns once every process that held it is gone.
func (f *fixture) exitPipe() (awaitExit func()) {
	path := filepath.Join(f.dir, "alive")
	require.NoError(f, syscall.Mkfifo(path, 0o600))
	released := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		released <- err
	}()
	return func() { require.NoError(f, <-released) }
}
