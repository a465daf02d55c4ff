package testenv

import (
	"context"
	"net"
	"os/exec"
	"syscall"
	"testing"
)

// RedisServer is a Redis server that belongs to one test. Call its methods from that
// test's goroutine.
type RedisServer struct {
	// URL stays the same across Stop and Start.
	URL string

	t               testing.TB
	path, dir, port string
	process         *process
}

// Redis starts a server, which is stopped when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	path, err := exec.LookPath("redis-server")
	if err != nil {
		missing(t, "Redis", `run "apt-get install redis-server" or "brew install redis"`)
	}
	r := &RedisServer{t: t, path: path, dir: t.TempDir()}
	if r.process, r.port, err = startOnFreePort(r.server); err != nil {
		t.Fatalf("starting Redis: %v", err)
	}
	t.Cleanup(r.Stop)
	r.URL = "redis://" + net.JoinHostPort(loopback, r.port)
	return r
}

// Stop kills the server, as a crash would, and its data is lost. It does nothing to a
// server that is stopped.
func (r *RedisServer) Stop() {
	if r.process != nil {
		r.process.stop()
		r.process = nil
	}
}

// Start brings a stopped server back on its port. It does nothing to one that is running.
func (r *RedisServer) Start() {
	r.t.Helper()
	if r.process != nil {
		return
	}
	var err error
	if r.process, err = r.server(r.port).start(); err != nil {
		r.t.Fatalf("restarting Redis: %v", err)
	}
}

func (r *RedisServer) server(port string) service {
	return service{
		cmd: exec.CommandContext(context.Background(), r.path,
			"--bind", loopback, "--port", port, "--dir", r.dir, "--save", "", "--appendonly", "no"),
		readyText:  "Ready to accept connections",
		stopSignal: syscall.SIGKILL,
	}
}
