//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// busyWorker returns a worker whose one program ends when finish is called.
func busyWorker(t *testing.T, flags ...string) (u user, worker process, finish func()) {
	t.Helper()
	u = newUser(t)
	gate := filepath.Join(u.dir, "gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	for name, text := range map[string]string{
		"factory.yaml": "format: 1\nname: shop\nworkflows: {w: {intakes: [make], stations: {make: {queue: maker, next: done}}}}",
		"order.yaml":   "factory: shop\ngoal: Stock up\nitems: [{key: kettle, title: Make a kettle, intake: w/make}]",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(u.dir, name), []byte(text), 0o600))
	}
	u.start("serve", "--listen", "127.0.0.1:0").log.Await(t, listening)
	u.run("apply", "factory.yaml")
	u.run("order", "order.yaml")
	args := append([]string{"worker", "--factory", "shop", "--queue", "maker", "--uncontained"}, flags...)
	worker = u.start(append(args, "--", "sh", "-c", "echo ready; read x <gate")...)
	worker.log.Await(t, `\| ready`)
	return u, worker, func() { require.NoError(t, os.WriteFile(gate, []byte("\n"), 0o600)) }
}

func TestAWorkerThatIsToldToStopLetsItsRunFinish(t *testing.T) {
	t.Parallel()
	_, worker, finish := busyWorker(t, "--grace", "1h")
	require.NoError(t, syscall.Kill(worker.pid, syscall.SIGTERM))
	worker.log.Await(t, "runs have 1h to finish")
	finish()
	require.NoError(t, worker.Wait())
	require.Contains(t, worker.log.String(), "ended COMPLETED")
}

func TestASecondSignalEndsAWorkersRun(t *testing.T) {
	t.Parallel()
	_, worker, _ := busyWorker(t, "--grace", "1h")
	require.NoError(t, syscall.Kill(worker.pid, syscall.SIGTERM))
	worker.log.Await(t, "a second signal ends them")
	worker.interrupt(t)
	require.Contains(t, worker.log.String(), "failed with WORKER_LOST")
}

func TestTheEndOfTheGracePeriodEndsAWorkersRun(t *testing.T) {
	t.Parallel()
	_, worker, _ := busyWorker(t, "--grace", "1ms")
	worker.interrupt(t)
	require.Contains(t, worker.log.String(), "failed with WORKER_LOST")
}

func TestAMistypedQueueIsNamedAtTheStart(t *testing.T) {
	t.Parallel()
	u, _, finish := busyWorker(t)
	defer finish()
	mistyped := u.start("worker", "--factory", "shop", "--queue", "makr", "--uncontained", "--", "true")
	require.Error(t, mistyped.Wait())
	require.Contains(t, mistyped.log.String(), `no station of factory shop has the queue "makr"; did you mean "maker"?`)
}
